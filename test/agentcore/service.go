package agentcore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"
)

const (
	sessionHeader = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"
	// maxPayload bounds a request and a response, and maxChunk one line of a stream.
	maxPayload = 100_000_000
	maxChunk   = 10_000_000
)

var (
	route     = regexp.MustCompile(`^/runtimes/([^/]+)/(invocations|stopruntimesession)$`)
	sessionID = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{32,99}$`)
)

// refusal is an error of the service's own.
type refusal struct {
	status        int
	kind, message string
}

var errInProgress = &refusal{http.StatusConflict, "RetryableConflictException", "Session operation in progress, please retry"}

func fromRuntime(status int) *refusal {
	return &refusal{http.StatusFailedDependency, "RuntimeClientError", fmt.Sprintf("Received error (%d) from runtime", status)}
}

func (e *Emulator) serve(w http.ResponseWriter, req *http.Request) {
	if refused := e.answer(w, req); refused != nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Amzn-ErrorType", refused.kind)
		w.WriteHeader(refused.status)
		_ = json.NewEncoder(w).Encode(map[string]string{"message": refused.message})
	}
}

func (e *Emulator) answer(w http.ResponseWriter, req *http.Request) *refusal {
	call, refused := admit(req)
	if refused != nil {
		return refused
	}
	fault := None
	e.mu.Lock()
	if e.fault != nil {
		fault = e.fault(call)
	}
	e.mu.Unlock()
	switch {
	case fault == Throttle:
		return &refusal{http.StatusTooManyRequests, "ThrottlingException", "Rate exceeded"}
	case fault == Conflict:
		return errInProgress
	case fault == LoseRequest:
		panic(http.ErrAbortHandler)
	case call.Stop:
		refused := e.stop(call.Session)
		if fault == LoseResponse || fault == CutResponse {
			panic(http.ErrAbortHandler)
		} else if fault == Repeat {
			refused = e.stop(call.Session)
		}
		if refused == nil {
			w.Header().Set(sessionHeader, call.Session)
		}
		return refused
	case fault == BadGateway:
		return fromRuntime(http.StatusBadGateway)
	}
	return e.invoke(w, req, call, fault)
}

func admit(req *http.Request) (Call, *refusal) {
	match := route.FindStringSubmatch(req.URL.EscapedPath())
	if match == nil || req.Method != http.MethodPost {
		return Call{}, &refusal{http.StatusNotFound, "UnknownOperationException", "Unknown operation"}
	}
	body, err := io.ReadAll(io.LimitReader(req.Body, maxPayload+1))
	call := Call{Session: req.Header.Get(sessionHeader), Stop: match[2] != "invocations", Body: body}
	arn, _ := url.PathUnescape(match[1])
	switch qualifier := req.URL.Query().Get("qualifier"); {
	case err != nil || len(body) > maxPayload:
		return call, &refusal{http.StatusBadRequest, "ValidationException", "The payload is incomplete or too large"}
	case !signed(req, body):
		return call, &refusal{http.StatusForbidden, "AccessDeniedException", "The request's signature is not valid"}
	case !sessionID.MatchString(call.Session):
		return call, &refusal{http.StatusBadRequest, "ValidationException", "The runtimeSessionId is not valid"}
	case arn != RuntimeARN || qualifier != "" && qualifier != "DEFAULT":
		return call, &refusal{http.StatusNotFound, "ResourceNotFoundException", "No such runtime or endpoint"}
	}
	return call, nil
}

// stop answers before the teardown is over.
func (e *Emulator) stop(session string) *refusal {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch vm := e.sessions[session]; {
	case vm == nil:
		return &refusal{http.StatusNotFound, "ResourceNotFoundException", "No such session"}
	case !vm.running():
		return errInProgress
	default:
		vm.end()
		return nil
	}
}

// microVM returns the session's, which it silently starts if there is none.
func (e *Emulator) microVM(session string) (*microVM, *refusal) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch vm := e.sessions[session]; {
	case vm == nil && len(e.sessions) >= e.options.MaxSessions:
		return nil, &refusal{http.StatusPaymentRequired, "ServiceQuotaExceededException", "maxVms limit exceeded"}
	case vm == nil && e.ctx.Err() == nil:
		return e.launch(session), nil
	case vm == nil || !vm.running():
		return nil, errInProgress
	default:
		return vm, nil
	}
}

func (e *Emulator) invoke(w http.ResponseWriter, req *http.Request, call Call, fault Fault) *refusal {
	vm, refused := e.microVM(call.Session)
	if refused != nil {
		return refused
	}
	select {
	case <-vm.ready:
	case <-vm.ctx.Done():
		return fromRuntime(http.StatusForbidden)
	}
	vm.active.Store(time.Now().UnixNano())
	ctx, cancel := context.WithTimeout(vm.ctx, e.options.MaxStream)
	defer cancel()
	defer context.AfterFunc(req.Context(), cancel)()

	if fault == Repeat {
		if first, err := deliver(ctx, vm, req, call); err == nil {
			defer first.Body.Close()
			go func() { _, _ = io.Copy(io.Discard, first.Body) }()
		}
	}
	response, err := deliver(ctx, vm, req, call)
	if err != nil {
		return fromRuntime(http.StatusBadGateway)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fromRuntime(response.StatusCode)
	}
	if fault == LoseResponse {
		_, _ = response.Body.Read(make([]byte, 1))
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.Header().Set(sessionHeader, call.Session)
	if !e.stream(w, response.Body, fault == CutResponse) {
		panic(http.ErrAbortHandler)
	}
	return nil
}

// deliver passes on none of the caller's own headers.
func deliver(ctx context.Context, vm *microVM, from *http.Request, call Call) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://microvm:8080/invocations", bytes.NewReader(call.Body))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{sessionHeader, "Content-Type", "Accept"} {
		req.Header.Set(name, from.Header.Get(name))
	}
	return vm.transport.RoundTrip(req)
}

// stream copies an answer as it comes, and reports whether all of it passed. One
// that breaks a size limit also fails the test, since a caller might hide that by retrying.
func (e *Emulator) stream(w http.ResponseWriter, body io.Reader, cut bool) bool {
	control, buffer := http.NewResponseController(w), make([]byte, 256<<10)
	for total, line := 0, 0; ; {
		n, err := body.Read(buffer)
		if cut {
			n /= 2
		}
		for piece := range bytes.Lines(buffer[:n]) {
			total, line = total+len(piece), line+len(piece)
			if total > maxPayload || line > maxChunk {
				e.t.Errorf("AgentCore emulator: an answer of %d bytes, with a chunk of %d, is over a limit", total, line)
				return false
			}
			if piece[len(piece)-1] == '\n' {
				line = 0
			}
		}
		if _, err := w.Write(buffer[:n]); err != nil || control.Flush() != nil || cut {
			return false
		}
		if err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
