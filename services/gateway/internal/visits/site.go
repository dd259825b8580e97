package visits

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

const (
	tokenParameter = "turnstead_token"
	// A browser takes the first cookie over HTTPS or below localhost, also within another site's frame. The second is for plain HTTP.
	secureCookie = "__Host-turnstead-preview"
	plainCookie  = "turnstead-preview"

	// pageWait spares a page that is nearly ready the notice that it is starting. Any other request waits for requestWait.
	pageWait    = 500 * time.Millisecond
	requestWait = 45 * time.Second
)

// Site serves the previews' hosts.
type Site struct {
	settings  *configv1.Previews
	origins   Origins
	directory *Directory
	auth      *auth.Authenticator
	gate      *admission.Gate
	transport *http.Transport
}

// NewSite returns a site with no connection yet.
func NewSite(settings *configv1.Previews, origins Origins, directory *Directory, authenticator *auth.Authenticator, gate *admission.Gate) *Site {
	s := &Site{settings: settings, origins: origins, directory: directory, auth: authenticator, gate: gate}
	s.transport = s.newTransport()
	return s
}

// URL returns the address that opens a preview until a time.
func URL(origin url.URL, token string) string {
	origin.Path = "/"
	origin.RawQuery = tokenParameter + "=" + token
	return origin.String()
}

// Serves reports whether a host is a preview's.
func (s *Site) Serves(host string) bool {
	_, ok := s.origins.previewAt(host)
	return ok
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	uid, _ := s.origins.previewAt(r.Host)
	switch {
	case isFromAnotherOrigin(r):
		notice{Status: http.StatusForbidden, Title: "This preview answers only its own pages", Text: "Open it in a tab or a frame."}.write(w, r)
	case r.Header.Get("Service-Worker") != "":
		// A worker would see the next URL that opens this preview, with its token.
		notice{Status: http.StatusForbidden, Title: "A preview cannot have a service worker", Text: "Turn it off in development."}.write(w, r)
	case r.Method == http.MethodGet && r.URL.Query().Has(tokenParameter):
		s.admit(w, r, uid)
	case !s.hasCookie(r, uid):
		expired.write(w, r)
	default:
		s.serveVisitor(w, r, uid)
	}
}

// isFromAnotherOrigin reports whether a page of another origin makes the request, other than by navigating here.
// Previews below one domain are one site to a browser, which would send this one's cookie along with another's requests.
func isFromAnotherOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		isNavigation := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
		return site != "same-origin" && site != "none" && !isNavigation
	}
	// A browser sends only Origin with a WebSocket, and over plain HTTP.
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin != "" && (err != nil || hostname(parsed.Host) != hostname(r.Host))
}

func (s *Site) hasCookie(r *http.Request, uid uuid.UUID) bool {
	return slices.ContainsFunc(r.Cookies(), func(cookie *http.Cookie) bool {
		return isOurCookie(cookie.Name) && s.auth.AcceptsPass(auth.CookiePass, uid, cookie.Value)
	})
}

func isOurCookie(name string) bool { return name == secureCookie || name == plainCookie }

// admit exchanges the URL's token for a cookie, and sends the browser to the same address without it. No page ever sees either.
func (s *Site) admit(w http.ResponseWriter, r *http.Request, uid uuid.UUID) {
	if s.auth.AcceptsPass(auth.URLPass, uid, r.URL.Query().Get(tokenParameter)) {
		life := config.Seconds(s.settings.GetVisitSeconds())
		cookie := http.Cookie{Value: s.auth.IssuePass(auth.CookiePass, uid, time.Now().Add(life)), Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true}
		secure := cookie
		secure.Name = secureCookie
		secure.Secure = true
		secure.Partitioned = true
		secure.SameSite = http.SameSiteNoneMode
		http.SetCookie(w, &secure)
		if s.origins.domain.Scheme == "http" {
			cookie.Name = plainCookie
			cookie.SameSite = http.SameSiteLaxMode
			http.SetCookie(w, &cookie)
		}
	} else if !s.hasCookie(r, uid) {
		expired.write(w, r)
		return
	}
	// A path that began with two slashes would name another host.
	next := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: withoutToken(r.URL.RawQuery)}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", next.String())
	w.WriteHeader(http.StatusFound)
}

// withoutToken leaves the rest of a query as it was written, since a server may tell ?raw from ?raw=.
func withoutToken(query string) string {
	isToken := func(pair string) bool { return strings.HasPrefix(pair+"=", tokenParameter+"=") }
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isToken), "&")
}

func (s *Site) serveVisitor(w http.ResponseWriter, r *http.Request, uid uuid.UUID) {
	found, err := s.directory.Use(r.Context(), uid)
	if err != nil {
		noticeOfError(err).write(w, r)
		return
	}
	account, err := s.gate.OpenVisit(found.UserID, edge.LocalAddr(r.Context()))
	if err == nil {
		defer account.Close()
		err = edge.ServeWithin(account, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serveWhenReady(w, r, found) }), w, r)
	}
	if err != nil {
		noticeOfError(err).write(w, r)
	}
}

func (s *Site) serveWhenReady(w http.ResponseWriter, r *http.Request, found Found) {
	if !found.IsReady() {
		wait := requestWait
		if wantsPage(r) {
			wait = pageWait
		}
		ctx, cancel := context.WithTimeout(r.Context(), wait)
		defer cancel()
		later, err := s.directory.Await(ctx, found.UID, Found.IsReadyOrFailed)
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			noticeOfError(err).write(w, r)
			return
		}
		if later.Preview != nil {
			found = later
		}
	}
	if !found.IsReady() {
		noticeOfStatus(found.Shown).write(w, r)
		return
	}
	defer s.directory.KeepAwake(r.Context(), found)()
	s.forward(w, r, found)
}

// wantsPage reports whether a person is likely to be looking at the answer.
func wantsPage(r *http.Request) bool {
	return r.Method == http.MethodGet && (strings.Contains(r.Header.Get("Accept"), "text/html") || r.URL.Path == "/")
}
