// Package modelcalls is the hop between the harnesses and the relay. It repeats a
// model call that fails in a way that may pass, knows when a harness is waiting
// for its model, and reads the tokens that a harness would report late.
//
// The hop is in the guest because there it outlasts a restart of sandboxd, and can
// write to the turn's log. It enforces nothing: the workload can reach the relay
// directly, and the relay checks every request.
package modelcalls

import (
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/semaphore"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxConnections is as many as the relay serves for one computer. More stay in the kernel's backlog.
	maxConnections = 16
	// readTimeout is how long a request's head, and then its body, may take to arrive.
	readTimeout = 5 * time.Minute
)

// Calls is the http.Handler at the harnesses' base URL. Outside a turn it passes each call on once.
type Calls struct {
	relayAddress string
	transport    *http.Transport
	requestBytes *semaphore.Weighted
	turn         atomic.Pointer[Turn]
}

// New returns a hop to the relay that listens at this host and port.
func New(relayAddress string) *Calls {
	return &Calls{
		relayAddress: relayAddress,
		// A kept connection could break unnoticed while the computer is frozen. This transport uses no proxy.
		transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true},
		// Requests are kept in memory to be repeated. There is room for the largest of each API at once.
		requestBytes: semaphore.NewWeighted(harnesses.OpenAIResponses.MaxRequestBytes + harnesses.AnthropicMessages.MaxRequestBytes),
	}
}

// Serve answers the listener's connections until it is closed.
func (c *Calls) Serve(listener net.Listener) {
	defer panics.Log()
	server := &http.Server{
		Handler: c, ReadHeaderTimeout: readTimeout, MaxHeaderBytes: 32 << 10,
		// The workload must not be able to write to the guest's log.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(netutil.LimitListener(listener, maxConnections))
}

func (c *Calls) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	turn := c.turn.Load()
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	if turn != nil {
		defer context.AfterFunc(turn.ctx, cancel)()
	}
	if err := c.answer(ctx, turn, w, req); err != nil {
		// Aborting breaks the connection, so the harness cannot take a cut answer for a whole one.
		panic(http.ErrAbortHandler)
	}
}

// answer returns an error if the harness's connection must be broken. The turn may be nil.
func (c *Calls) answer(ctx context.Context, turn *Turn, w http.ResponseWriter, req *http.Request) error {
	control := http.NewResponseController(w)
	// A suspended harness neither reads nor writes, so only a deadline ends a wait for it.
	_ = control.SetReadDeadline(time.Now().Add(readTimeout))
	defer context.AfterFunc(ctx, func() {
		_ = control.SetReadDeadline(time.Now())
		_ = control.SetWriteDeadline(time.Now())
	})()
	to := &recipient{w: w, turn: turn}
	member, path := splitTarget(req.RequestURI)
	api := apiOf(path)
	if refusal := refusalOf(req, api); refusal != nil {
		// A caller that is still sending would see a broken connection, and not the refusal.
		_, _ = io.Copy(io.Discard, req.Body)
		return to.giveWhole(ctx, forHarness(api, complaintOf(refusal.status, refusal.body).refusal(refusal.status), refusal))
	}
	if err := c.requestBytes.Acquire(ctx, req.ContentLength); err != nil {
		return err
	}
	defer c.requestBytes.Release(req.ContentLength)
	body := make([]byte, req.ContentLength)
	if _, err := io.ReadFull(req.Body, body); err != nil {
		return err
	}
	_ = control.SetReadDeadline(time.Time{})

	send := func(ctx context.Context) (*http.Response, error) { return c.send(ctx, req, body) }
	finalStatus, isModelCall := finalStatusOf(path)
	if turn == nil || turn.agents[member] == nil || !isModelCall || req.Method != http.MethodPost {
		return passOnce(ctx, send, to)
	}
	// A call begins only when all of it is here, since a hold may suspend its sender.
	to.step = turn.beginStep()
	defer turn.endStep(to.step)
	call := &call{send: send, to: to, turn: turn, agent: turn.agents[member], api: api, finalStatus: finalStatus}
	return call.run(ctx)
}

// refusalOf returns the answer to a request that cannot be kept and sent again as it
// came, or nil. The relay would refuse each of them in the same way.
func refusalOf(req *http.Request, api *harnesses.API) *wholeAnswer {
	switch {
	case strings.HasPrefix(req.RequestURI, "//"):
		return errorAnswer(http.StatusNotFound, "only the harness's own model calls are relayed")
	case req.ContentLength < 0:
		return errorAnswer(http.StatusLengthRequired, "a model call needs a Content-Length")
	case req.ContentLength > api.MaxRequestBytes:
		return errorAnswer(http.StatusRequestEntityTooLarge, "a model call may have at most %d MiB", api.MaxRequestBytes>>20)
	}
	return nil
}

// splitTarget returns the member that makes a call, if any, and the path within the model's API.
func splitTarget(target string) (member, path string) {
	path, _, _ = strings.Cut(target, "?")
	rest, isMember := strings.CutPrefix(path, layout.MemberPath)
	if !isMember {
		return "", path
	}
	member, path, _ = strings.Cut(rest, "/")
	return member, "/" + path
}

// send gives the relay a copy of the request.
func (c *Calls) send(ctx context.Context, req *http.Request, body []byte) (*http.Response, error) {
	out, err := http.NewRequestWithContext(ctx, req.Method, "", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// The relay compares the target byte for byte, and an opaque one is sent as it is.
	out.URL = &url.URL{Scheme: "http", Host: c.relayAddress, Opaque: req.RequestURI}
	out.Header = req.Header.Clone()
	out.Header.Del("Connection")
	out.Header.Del("Expect")
	return c.transport.RoundTrip(out)
}

// passOnce serves a request that is not a model call of a turn, such as a count of tokens.
func passOnce(ctx context.Context, send sender, to *recipient) error {
	response, err := send(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	buffer := make([]byte, readSize)
	for {
		n, readErr := response.Body.Read(buffer)
		if err := to.give(ctx, response.StatusCode, response.Header, buffer[:n], talking); err != nil {
			return err
		}
		if readErr == io.EOF {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}
