package visits

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/duplex"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

const (
	// dialPatience lets a request outlast the restart of a server or of a sandboxd, and the loss of the computer.
	dialPatience = 10 * time.Second
	dialPause    = 100 * time.Millisecond
)

// unsafeHeaders would let an answer act beyond its own origin, or on a proxy in front of the gateway.
// With NEL, a browser reports the URLs that it opens, and one of those has the token.
var unsafeHeaders = []string{"Access-Control-Allow-Origin", "Alt-Svc", "Clear-Site-Data", "Nel", "X-Accel-Redirect"}

// reportHeaders and reportDirective have a browser send reports to an address of the server's choice, which no policy restricts.
var (
	reportHeaders   = []string{"Content-Security-Policy-Report-Only", "Report-To", "Reporting-Endpoints"}
	reportDirective = regexp.MustCompile(`(?i)report-uri[^;,]*`)
)

// quiet keeps a sandbox from writing to the gateway's log.
var quiet = log.New(io.Discard, "", 0)

// visit is what a request's context tells the dial that it may cause.
type visit struct {
	found  Found
	isPage bool
}

type visitKey struct{}

// newTransport keeps a pool of connections for each preview, whose id is the host of its requests' URLs.
func (s *Site) newTransport() *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return s.dial(ctx, ctx.Value(visitKey{}).(visit))
		},
		// A connection that is idle takes memory of sandboxd too.
		MaxConnsPerHost: 64, MaxIdleConnsPerHost: 8, MaxIdleConns: 64, IdleConnTimeout: 10 * time.Second,
		MaxResponseHeaderBytes: 64 << 10, DisableCompression: true,
	}
}

// dial follows the preview to another computer if it gets one meanwhile. A page does not wait for that, and gets a notice.
func (s *Site) dial(ctx context.Context, v visit) (net.Conn, error) {
	found := v.found
	ctx, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	for {
		if found.IsReady() {
			conn, err := duplex.Dial(ctx, found.Program, found.Fence())
			if err == nil {
				return conn, nil
			} else if failure.Is(err, failure.Overloaded) {
				return nil, err
			}
			s.directory.Forget(found.UID)
		}
		if found.Shown.GetFailure() != nil || v.isPage && !found.IsReady() || !background.Sleep(ctx, dialPause) {
			return nil, errNoAnswer
		}
		var err error
		found, err = s.directory.Use(ctx, found.UID)
		if err != nil {
			return nil, err
		}
	}
}

func (s *Site) forward(w http.ResponseWriter, r *http.Request, found Found) {
	proxy := &httputil.ReverseProxy{
		Transport: s.transport,
		ErrorLog:  quiet,
		Rewrite:   func(request *httputil.ProxyRequest) { s.rewriteRequest(request, found) },
		ModifyResponse: func(answer *http.Response) error {
			s.rewriteAnswer(answer.Header, found)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			s.explain(r.Context(), found, err).write(w, r)
		},
	}
	proxy.ServeHTTP(finalOnly{w}, r.WithContext(context.WithValue(r.Context(), visitKey{}, visit{found, wantsPage(r)})))
}

// finalOnly drops interim answers, such as 103 Early Hints. ReverseProxy would pass their headers on without rewriteAnswer.
type finalOnly struct{ http.ResponseWriter }

func (w finalOnly) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.ResponseWriter.WriteHeader(status)
	}
}

// Unwrap lets the proxy flush, and take the connection over for a WebSocket.
func (w finalOnly) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// explain says why a server gave no answer.
func (s *Site) explain(ctx context.Context, found Found, err error) notice {
	if failure.Is(err, failure.Overloaded) {
		return noticeOfError(err)
	}
	now, err := s.directory.Peek(ctx, found.UID)
	switch {
	case err != nil:
		return noticeOfError(err)
	case !now.IsReady():
		return noticeOfStatus(now.Shown)
	}
	return noAnswer
}

// rewriteRequest takes out all that opens a preview or the API. Unless the preview keeps its
// host, the request then looks as if the browser were on the server's own machine, which dev servers insist on.
func (s *Site) rewriteRequest(request *httputil.ProxyRequest, found Found) {
	in, out := request.In, request.Out
	out.URL.Scheme = "http"
	out.URL.Host = found.UID.String()
	out.URL.RawQuery = withoutToken(in.URL.RawQuery)
	removeOurCookies(out.Header)
	if _, err := s.auth.Authenticate(in.Header.Get("Authorization")); err == nil && s.auth.Mode != auth.None {
		out.Header.Del("Authorization")
	}
	if found.Server().GetKeepHost() {
		out.Header.Set("X-Forwarded-Host", in.Host)
		out.Header.Set("X-Forwarded-Proto", s.origins.domain.Scheme)
		return
	}
	out.Host = "localhost:" + portOf(found)
	for _, name := range []string{"Origin", "Referer"} {
		if page, err := url.Parse(in.Header.Get(name)); err == nil && hostname(page.Host) == hostname(in.Host) {
			page.Scheme = "http"
			page.Host = out.Host
			out.Header.Set(name, page.String())
		}
	}
}

func portOf(found Found) string { return strconv.Itoa(int(found.Server().GetPort())) }

// removeOurCookies leaves the others as they were written, even those that net/http could not parse.
func removeOurCookies(header http.Header) {
	var kept []string
	for pair := range strings.SplitSeq(strings.Join(header.Values("Cookie"), ";"), ";") {
		pair = strings.TrimSpace(pair)
		if pair != "" && !isOurCookie(cookieName(pair)) {
			kept = append(kept, pair)
		}
	}
	header.Del("Cookie")
	if len(kept) > 0 {
		header.Set("Cookie", strings.Join(kept, "; "))
	}
}

func cookieName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return strings.TrimSpace(name)
}

func (s *Site) rewriteAnswer(header http.Header, found Found) {
	for _, name := range unsafeHeaders {
		header.Del(name)
	}
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	// A cache in front of the gateway would give the answer to anyone.
	header.Add("Cache-Control", "private")
	if policy := s.settings.GetContentSecurityPolicy(); policy != "" {
		removeReports(header)
		// A browser enforces each policy that it gets, so the server's own cannot loosen this one.
		header.Add("Content-Security-Policy", policy)
	}
	cookies := slices.DeleteFunc(header["Set-Cookie"], func(line string) bool { return isOurCookie(cookieName(line)) })
	for i, line := range cookies {
		cookies[i] = withoutDomain(line)
	}
	header["Set-Cookie"] = cookies
	if to, err := url.Parse(header.Get("Location")); err == nil && rpc.IsLoopback(to.Host) && to.Port() == portOf(found) {
		header.Set("Location", (&url.URL{Path: "/" + strings.TrimLeft(to.Path, "/"), RawQuery: to.RawQuery, Fragment: to.Fragment}).String())
	}
}

func removeReports(header http.Header) {
	for _, name := range reportHeaders {
		header.Del(name)
	}
	policies := header.Values("Content-Security-Policy")
	for i, policy := range policies {
		policies[i] = reportDirective.ReplaceAllString(policy, "")
	}
}

// withoutDomain makes a Set-Cookie line one for the preview's own host.
func withoutDomain(line string) string {
	parts := strings.Split(line, ";")
	attributes := slices.DeleteFunc(parts[1:], func(attribute string) bool { return strings.EqualFold(cookieName(attribute), "domain") })
	return strings.Join(parts[:1+len(attributes)], ";")
}
