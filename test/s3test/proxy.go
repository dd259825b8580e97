package s3test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Proxy stands before a Server, on loopback. It counts requests, and can delay, hold or answer them.
type Proxy struct {
	address string
	forward *httputil.ReverseProxy
	delay   atomic.Int64
	hook    atomic.Pointer[Hook]

	mu      sync.Mutex
	traffic Traffic
	open    int
}

// Hook sees each request first, and may wait. The request goes on to the Server unless the hook has answered it.
type Hook func(w http.ResponseWriter, req *http.Request) (answered bool)

// Traffic is what a Proxy has seen.
type Traffic struct {
	Requests int
	// RangeBytes is the sum of the ranges that were asked for.
	RangeBytes int64
	// MostAtOnce is the largest number of requests that had no answer yet.
	MostAtOnce int
}

// Proxy starts a Proxy, which runs until the test ends.
func (s *Server) Proxy(tb testing.TB) *Proxy {
	transport := &http.Transport{MaxIdleConnsPerHost: 128}
	p := &Proxy{forward: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Address})}
	p.forward.Transport = transport
	// Clients hang up on purpose, and hear of any other error themselves.
	p.forward.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	tb.Cleanup(func() {
		server.Close()
		transport.CloseIdleConnections()
	})
	p.address = strings.TrimPrefix(server.URL, "http://")
	return p
}

// URL is Server.URL through the Proxy.
func (p *Proxy) URL(prefix string) string { return (&Server{Address: p.address}).URL(prefix) }

// SetDelay has each later request wait so long before it goes on.
func (p *Proxy) SetDelay(delay time.Duration) { p.delay.Store(int64(delay)) }

// SetHook replaces the Hook, or with nil removes it.
func (p *Proxy) SetHook(hook Hook) { p.hook.Store(&hook) }

// TakeTraffic returns the Traffic since it was last called.
func (p *Proxy) TakeTraffic() Traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	traffic := p.traffic
	p.traffic = Traffic{}
	return traffic
}

// Range returns the bytes that a request asks for. size is 0 if it names no range.
func Range(req *http.Request) (first, size int64) {
	var last int64
	if _, err := fmt.Sscanf(req.Header.Get("Range"), "bytes=%d-%d", &first, &last); err != nil {
		return 0, 0
	}
	return first, last - first + 1
}

func (p *Proxy) serve(w http.ResponseWriter, req *http.Request) {
	answer := &answerWriter{ResponseWriter: w, begins: p.count(req)}
	defer answer.begins()
	if hook := p.hook.Load(); hook != nil && *hook != nil && (*hook)(answer, req) {
		return
	}
	time.Sleep(time.Duration(p.delay.Load()))
	p.forward.ServeHTTP(answer, req)
}

// count adds a request to the Traffic. It is open until answered is first called.
func (p *Proxy) count(req *http.Request) (answered func()) {
	_, size := Range(req)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open++
	p.traffic.Requests++
	p.traffic.RangeBytes += size
	p.traffic.MostAtOnce = max(p.traffic.MostAtOnce, p.open)
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open--
	})
}

// answerWriter tells when an answer begins. By its end, a client that works in series may have sent its next request.
type answerWriter struct {
	http.ResponseWriter
	begins func()
}

func (w *answerWriter) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.begins()
	}
	w.ResponseWriter.WriteHeader(status)
}
