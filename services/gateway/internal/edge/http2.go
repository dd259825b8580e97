package edge

import (
	"net/http"

	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

const (
	// streamWindow is how much of a body a client may send before any is read. It bounds an upload to this much in each round trip.
	streamWindow = 256 << 10
	maxStreams   = 128
)

// AllowHTTP2 lets a web server take the connections that Split finds to be browsers'. They reach it with their TLS taken off.
func AllowHTTP2(server *http.Server, gate *admission.Gate) {
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	server.HTTP2 = &http.HTTP2Config{
		MaxConcurrentStreams: maxStreams, MaxReadFrameSize: 16 << 10, WriteByteTimeout: gate.StallLimit,
		MaxReceiveBufferPerStream: streamWindow, MaxReceiveBufferPerConnection: 4 * streamWindow,
	}
}

// holdStream takes room for the head of an HTTP/2 request, and for the part of its body that may arrive unasked.
func holdStream(r *http.Request, account *admission.Account) error {
	bytes, fields := len(r.RequestURI), len(r.URL.Query())
	for name, values := range r.Header {
		for _, value := range values {
			bytes += len(name) + len(value)
			fields++
		}
	}
	unasked := int64(streamWindow)
	if r.ContentLength >= 0 {
		unasked = min(r.ContentLength, streamWindow)
	}
	return account.HoldHeadAndBuffer(bytes, fields, unasked)
}
