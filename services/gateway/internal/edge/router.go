// Package edge applies what every HTTP request must pass: the checks on host, origin,
// token and size, and an account for its memory. What a token may do is decided later, by the API.
package edge

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc/metadata"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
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
}

// Router is the gateway's http.Handler.
type Router struct {
	auth    *auth.Authenticator
	origins []string
	gate    *admission.Gate
	mux     *http.ServeMux
	routes  []Route
	// Site, if it is set, gets every request for one of its hosts, whatever the path. The API is never served there.
	Site Site
}

// Site serves hosts other than the API's, and decides by itself who may use them.
type Site interface {
	http.Handler
	Serves(host string) bool
}

// NewRouter returns a router with no routes.
func NewRouter(authenticator *auth.Authenticator, corsOrigins []string, gate *admission.Gate) *Router {
	return &Router{auth: authenticator, origins: corsOrigins, gate: gate, mux: http.NewServeMux()}
}

// Routes lists all that were added.
func (rt *Router) Routes() []Route { return rt.routes }

// Admit is for a WebSocket, which gets its token after the request. It returns the context
// of the socket's calls to the API, and their account, which the caller must close.
func (rt *Router) Admit(ctx context.Context, token string) (context.Context, *admission.Account, error) {
	header := "Bearer " + token
	caller, err := rt.auth.Authenticate(header)
	if err != nil {
		return nil, nil, err
	}
	account, err := rt.gate.Open(caller.Subject, LocalAddr(ctx))
	if err != nil {
		return nil, nil, err
	}
	if rt.auth.Mode != auth.None {
		ctx = metadata.NewOutgoingContext(ctx, metadata.Pairs("authorization", header))
	}
	return admission.With(ctx, account), account, nil
}

// Add registers a route. Its handler's context carries the caller's token, trace and account to the API.
func (rt *Router) Add(route Route) {
	rt.routes = append(rt.routes, route)
	// A public route gets no span: it is a probe, or a WebSocket that may start any number of runs.
	if !route.Public {
		route.Handler = telemetry.Traced(route.Handler)
	}
	rt.mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) { rt.serve(route, w, r) })
}

func (rt *Router) serve(route Route, w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	header := r.Header.Get("Authorization")
	caller, err := rt.auth.Authenticate(header)
	if err != nil && !route.Public {
		route.Refuse(w, r, err)
		return
	}
	if err == nil && rt.auth.Mode != auth.None {
		ctx = metadata.NewOutgoingContext(ctx, metadata.Pairs("authorization", header))
	}
	if err := checkShape(r); err != nil {
		route.Refuse(w, r, err)
		return
	}
	account := rt.gate.Uncounted()
	if !route.Public {
		account, err = rt.gate.Open(caller.Subject, LocalAddr(ctx))
		if err != nil {
			// Connections are as scarce as calls now.
			w.Header().Set("Connection", "close")
			route.Refuse(w, r, err)
			return
		}
	}
	defer account.Close()
	r = telemetry.Continued(r.WithContext(context.WithValue(ctx, hostKey{}, r.Host)))
	if err := ServeWithin(account, caller.Allows, route.Handler, w, r); err != nil {
		route.Refuse(w, r, err)
	}
}

// ServeWithin serves a request with its head counted against an account, and cuts off a client that stalls.
// authorize is for ReadBody. It returns an error, and has written nothing, if there is no room for the head.
func ServeWithin(account *admission.Account, authorize func(method string) error, handler http.Handler, w http.ResponseWriter, r *http.Request) error {
	if err := holdHead(r, account); err != nil {
		return err
	}
	guarded := &body{ReadCloser: r.Body, account: account, control: http.NewResponseController(w), authorize: authorize}
	r = r.WithContext(context.WithValue(admission.With(r.Context(), account), bodyKey{}, guarded))
	r.Body = guarded
	handler.ServeHTTP(guardedWriter{w, account}, r)
	return nil
}

type hostKey struct{}

// Host returns the host, with any port, by which the caller of an HTTP route or a gRPC method has named the gateway.
func Host(ctx context.Context) string {
	if host, ok := ctx.Value(hostKey{}).(string); ok {
		return host
	}
	return strings.Join(metadata.ValueFromIncomingContext(ctx, ":authority"), "")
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

func (rt *Router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The web server ends the answer, and reads what is left of the body, after the handler has returned.
	defer rt.limitRest(w, r)
	if rt.Site != nil && rt.Site.Serves(r.Host) {
		rt.Site.ServeHTTP(w, r)
		return
	}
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
		if host := strings.ToLower(r.Host); !listed && (origin != "" && origin != "http://"+host && origin != "https://"+host || rt.isForeignLoad(r)) {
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

// isForeignLoad reports whether another site's page loads something in a way that sends no Origin, such as an image or a frame.
// A link that a person follows is none, and neither is a load by a page whose origin is listed.
func (rt *Router) isForeignLoad(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site != "cross-site" && site != "same-site" || r.Header.Get("Sec-Fetch-Dest") == "document" {
		return false
	}
	page, err := url.Parse(strings.ToLower(r.Referer()))
	return err != nil || !slices.Contains(rt.origins, page.Scheme+"://"+page.Host)
}

func (rt *Router) limitRest(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	deadline := time.Now().Add(rt.gate.StallLimit)
	_ = control.SetWriteDeadline(deadline)
	if r.ContentLength != 0 {
		_ = control.SetReadDeadline(time.Now().Add(refusalDrain))
	}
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
