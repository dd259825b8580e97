// Package edge applies what every HTTP request must pass: the checks on host,
// origin, token and size. What a token may do is decided later, by the gRPC server.
package edge

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/metadata"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

// ErrorWriter answers with an error in one protocol's shape.
type ErrorWriter func(http.ResponseWriter, *http.Request, error)

// Route is one pattern of http.ServeMux.
type Route struct {
	Pattern string
	Handler http.Handler
	Refuse  ErrorWriter
	// Public routes ask for no token before their handler runs.
	Public bool
	// Unbounded routes stream their body to a service that limits it.
	Unbounded bool
}

// Router is the gateway's http.Handler.
type Router struct {
	auth    *auth.Authenticator
	origins []string
	maxBody int64
	mux     *http.ServeMux
	routes  []Route
}

// NewRouter returns a router with no routes.
func NewRouter(authenticator *auth.Authenticator, corsOrigins []string, maxBody int64) *Router {
	return &Router{auth: authenticator, origins: corsOrigins, maxBody: maxBody, mux: http.NewServeMux()}
}

// Routes lists all that were added.
func (rt *Router) Routes() []Route { return rt.routes }

// Add registers a route. Its handler's context carries the caller's token and trace to gRPC calls.
func (rt *Router) Add(route Route) {
	rt.routes = append(rt.routes, route)
	// A public route gets no span: it is a probe, or a WebSocket that may start any number of runs.
	handler := route.Handler
	if !route.Public {
		handler = telemetry.Traced(handler)
	}
	rt.mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) {
		header := r.Header.Get("Authorization")
		_, err := rt.auth.Authenticate(header)
		if err == nil && rt.auth.Mode != auth.None {
			r = r.WithContext(metadata.NewOutgoingContext(r.Context(), metadata.Pairs("authorization", header)))
		}
		if route.Public {
			err = nil
		}
		if err == nil {
			err = checkShape(r)
		}
		if err == nil && !route.Unbounded && r.ContentLength > rt.maxBody {
			err = BodyError(&http.MaxBytesError{Limit: rt.maxBody})
		}
		if err != nil {
			route.Refuse(w, r, err)
			return
		}
		if !route.Unbounded {
			r.Body = http.MaxBytesReader(w, r.Body, rt.maxBody)
		}
		handler.ServeHTTP(w, telemetry.Continued(r))
	})
}

func checkShape(r *http.Request) error {
	query, err := url.QueryUnescape(r.URL.RawQuery)
	if err != nil || !utf8.ValidString(query) || !utf8.ValidString(r.URL.Path) {
		return failure.New(failure.InvalidArgument, "the URL is not valid percent-encoded UTF-8: encode its ids and values")
	}
	if !utf8.ValidString(r.Header.Get("Idempotency-Key")) {
		return failure.Invalid("idempotency_key", "is not UTF-8: use a UUID, for example")
	}
	return nil
}

// BodyError explains a failure to read or parse a request's body.
func BodyError(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return failure.New(failure.TooLarge, "the request is over the limit of %s: send less, or raise the limits under `gateway`", config.FormatBytes(tooLarge.Limit))
	}
	return failure.New(failure.InvalidArgument, "the request's body cannot be read (%v): check its encoding and Content-Type", err)
}

func (rt *Router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Add("Vary", "Origin")
	origin := strings.ToLower(r.Header.Get("Origin"))
	listed := slices.Contains(rt.origins, origin)

	// With no token to ask for, only these two checks keep a web page from
	// driving the server: directly, or through a name that it points at loopback.
	if rt.auth.Mode == auth.None {
		if !rpc.IsLoopback(r.Host) {
			forbid(w, "this server has no auth, so it answers only to localhost: use that name, or set up auth")
			return
		}
		if host := strings.ToLower(r.Host); origin != "" && !listed && origin != "http://"+host && origin != "https://"+host {
			forbid(w, "this server has no auth, so it refuses other sites' pages: add the origin to gateway.cors_origins")
			return
		}
	}
	if listed {
		header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		header.Set("Access-Control-Expose-Headers", "Retry-After, X-Run-Id, X-Session-Id")
		if r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != "" {
			header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
			header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			header.Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	if _, pattern := rt.mux.Handler(r); pattern == "" {
		w = unrouted{w}
	}
	rt.mux.ServeHTTP(w, r)
}

// unrouted turns the mux's own 404 and 405 into JSON.
type unrouted struct{ http.ResponseWriter }

func (u unrouted) WriteHeader(code int) {
	WriteJSON(u.ResponseWriter, code, map[string]string{"detail": http.StatusText(code)})
}

func (unrouted) Write(text []byte) (int, error) { return len(text), nil }

func forbid(w http.ResponseWriter, why string) {
	WriteJSON(w, http.StatusForbidden, map[string]string{"detail": why})
}

// WriteJSON answers with one JSON value. A caller that has gone away is no error.
func WriteJSON(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
}
