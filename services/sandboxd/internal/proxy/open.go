package proxy

// The proxy opens a connection, which is to say that it reads and judges each request on
// it, if its host is in git_hosts or among those of a secret that the turn may use. For
// HTTPS it then answers with a certificate of the computer's own authority, and makes its
// own TLS connection to the host. Any other connection is only passed through.

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
)

const (
	// tlsHandshake is the first byte that a TLS client sends.
	tlsHandshake = 0x16
	// idleTimeout frees the place of a connection that a client keeps and does not use.
	idleTimeout = 30 * time.Second
)

// quiet is the log of servers that a sandbox talks to. It must not be able to write to ours.
var quiet = log.New(io.Discard, "", 0)

// opened is a connection whose requests the proxy reads.
type opened struct {
	*Proxy
	computer  string
	execution execution.Execution
	// target is the host and port that were checked. Whether it is secure shows only with the first byte.
	target hosts.Origin
	// gitOnly is set for a host that allow_hosts does not have.
	gitOnly   bool
	transport *http.Transport
}

// transportTo returns one that connects only to these checked addresses, whatever a request names.
func (p *Proxy) transportTo(addresses []netip.Addr, port uint16) *http.Transport {
	return &http.Transport{
		DialContext:            func(ctx context.Context, _, _ string) (net.Conn, error) { return p.dialAny(ctx, addresses, port) },
		TLSClientConfig:        &tls.Config{RootCAs: p.Authorities, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    2 * dialTimeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 64 << 10,
	}
}

// serveConnect accepts a CONNECT, and serves the requests that follow it until either side closes or ctx ends.
func (o *opened) serveConnect(ctx context.Context, w http.ResponseWriter) {
	local, err := acceptConnect(ctx, w)
	if err != nil {
		return
	}
	defer local.Close()
	// The guest forwards a loopback port with CONNECT, so what follows may be plain HTTP too.
	_ = local.SetReadDeadline(time.Now().Add(idleTimeout))
	first, err := local.reader.Peek(1)
	if err != nil {
		return
	}
	conn := net.Conn(local)
	o.target.Secure = first[0] == tlsHandshake
	if o.target.Secure {
		conn = tls.Server(conn, &tls.Config{GetCertificate: o.certificate, NextProtos: []string{"http/1.1"}, MinVersion: tls.VersionTLS12})
	}
	ctx, closed := context.WithCancel(ctx)
	defer closed()
	server := &http.Server{
		Handler:     o,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				closed()
			}
		},
		ReadHeaderTimeout: idleTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 32 << 10, ErrorLog: quiet, DisableGeneralOptionsHandler: true,
	}
	_ = server.Serve(&singleListener{conn: conn, done: ctx.Done()})
}

func (o *opened) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	own, err := authority.Of(o.execution.Secret)
	if err != nil {
		return nil, err
	}
	if o.target.Host == "127.0.0.1" {
		return own.Issue(o.target.Host, "localhost")
	}
	return own.Issue(o.target.Host)
}

// ServeHTTP answers one request. Its refusals are plain text, which git and curl show.
func (o *opened) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var answerErr error
	err := panics.Catch(func() error {
		answer, refused := o.send(req)
		if refused != nil {
			refused.writeBody(w)
			return nil
		}
		defer answer.Body.Close()
		answerErr = answer.write(w)
		return nil
	})
	if err != nil || answerErr != nil {
		// Aborting breaks the connection, so the client cannot take a cut answer for a whole one.
		panic(http.ErrAbortHandler)
	}
}

// send looks up the turn and its secrets anew, so that a change to either holds from the next request on.
func (o *opened) send(req *http.Request) (*answer, *refusal) {
	ctx := req.Context()
	e, refused := o.live(ctx, o.computer)
	if refused != nil {
		return nil, refused
	}
	if e.Run != o.execution.Run {
		return nil, refuse(http.StatusForbidden, "%v", execution.ErrNotLive)
	}
	out, refused := o.outgoing(req)
	if refused != nil {
		return nil, refused
	}
	usable, refused := o.secretsOf(ctx, e)
	if refused != nil {
		return nil, refused
	}
	login, refused := judgeGit(out, e, o.target, o.gitOnly)
	if refused != nil {
		return nil, refused
	}
	return usable.exchange(o.transport, out, o.target, login)
}

// hopHeaders concern only one connection.
var hopHeaders = []string{"Connection", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

// outgoing returns the request as it goes to the target, still without any secret.
func (o *opened) outgoing(req *http.Request) (*http.Request, *refusal) {
	address := &url.URL{Scheme: "http", Host: req.Host, Path: req.URL.Path, RawPath: req.URL.RawPath, RawQuery: req.URL.RawQuery}
	if o.target.Secure {
		address.Scheme = "https"
	}
	named, ok := hosts.OriginOf(address)
	switch {
	case !ok || !named.Equal(o.target):
		// One address may serve many sites, of which only this one may get the secret.
		return nil, refuse(http.StatusMisdirectedRequest, "the connection is for %s, and the request names another host", o.target.Address())
	case req.Method == http.MethodConnect || strings.EqualFold(req.Header.Get("Upgrade"), "websocket"):
		return nil, refuse(http.StatusNotImplemented, "only plain requests reach a host that has a secret or is in git_hosts, since nothing else can be checked")
	}
	out := req.Clone(req.Context())
	out.URL = address
	out.RequestURI = ""
	out.Close = false
	out.Trailer = nil
	if req.ContentLength == 0 {
		out.Body = nil
	}
	for _, name := range hopHeaders {
		out.Header.Del(name)
	}
	return out, nil
}

// unreachable explains a failed exchange. It repeats neither the host's addresses nor anything that the host has sent.
func unreachable(target hosts.Origin, err error) *refusal {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return refuse(http.StatusBadGateway, "sandboxd does not accept the certificate of %s: if a private authority signed it, the operator must set proxy.ca_file", target.Address())
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		return refuse(http.StatusBadGateway, "%s does not serve TLS: write http://", target.Address())
	}
	return refuse(http.StatusBadGateway, "sandboxd got no answer from %s", target.Address())
}

// readAheadConn reads through a buffer that may hold the connection's first bytes.
type readAheadConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c readAheadConn) Read(p []byte) (int, error) {
	if c.reader.Buffered() > 0 {
		return c.reader.Read(p)
	}
	return c.Conn.Read(p)
}

// singleListener accepts one connection, and then waits until that is done with.
type singleListener struct {
	conn     net.Conn
	accepted bool
	done     <-chan struct{}
}

func (l *singleListener) Accept() (net.Conn, error) {
	if l.accepted {
		<-l.done
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *singleListener) Close() error   { return nil }
func (l *singleListener) Addr() net.Addr { return l.conn.LocalAddr() }
