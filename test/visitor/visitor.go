// Package visitor opens previews as a browser would, for tests that need no real one.
package visitor

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"
)

// FileServer is a command that serves the workspace's files on $PORT, with nothing but what every Debian image has.
const FileServer = `perl -MIO::Socket::INET -e '$server = IO::Socket::INET->new(LocalPort => $ENV{PORT}, Listen => 16, ReuseAddr => 1); $SIG{PIPE} = "IGNORE"; ` +
	`while ($client = $server->accept) { ($path) = <$client> =~ m{ /(\S*)}; 1 while <$client> =~ /\S/; ` +
	`print $client "HTTP/1.0 200 OK\r\n\r\n", open(FILE, "<", $path || "index.html") ? <FILE> : (); close $client }'`

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

// Visitor has the cookie of one preview.
type Visitor struct {
	tb testing.TB
	// Client follows no redirect.
	Client *http.Client
	// Origin is the preview's, with no slash at its end.
	Origin string
}

// Answer is a response that has been read.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// New opens a preview's URL at the port of this machine that it names.
func New(tb testing.TB, link string) *Visitor {
	tb.Helper()
	parsed, err := url.Parse(link)
	if err != nil {
		tb.Fatal(err)
	}
	return Through(tb, link, "127.0.0.1:"+parsed.Port())
}

// Through opens a preview's URL at a gateway's address, whatever its host would resolve to.
func Through(tb testing.TB, link, gateway string) *Visitor {
	tb.Helper()
	origin, query, _ := strings.Cut(link, "/?")
	v := Stranger(tb, origin, gateway)
	if opened := v.Get("/?" + query); opened.Status != http.StatusFound {
		tb.Fatalf("open %s: %+v", link, opened)
	}
	return v
}

// Stranger returns a visitor that has no cookie.
func Stranger(tb testing.TB, origin, gateway string) *Visitor {
	jar, _ := cookiejar.New(nil)
	transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, gateway)
	}}
	tb.Cleanup(transport.CloseIdleConnections)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Visitor{tb: tb, Origin: origin, Client: &http.Client{Jar: jar, Transport: transport, CheckRedirect: stay}}
}

// Try makes a request with these headers, given as names and values in turn.
func (v *Visitor) Try(method, path, body string, headers ...string) (Answer, error) {
	ctx, cancel := context.WithTimeout(v.tb.Context(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, v.Origin+path, strings.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.Client.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, string(content)}, err
}

// Do is Try for a request that must be answered.
func (v *Visitor) Do(method, path, body string, headers ...string) Answer {
	v.tb.Helper()
	answer, err := v.Try(method, path, body, headers...)
	if err != nil {
		v.tb.Fatalf("%s %s: %v", method, path, err)
	}
	return answer
}

// Get is Do with no body.
func (v *Visitor) Get(path string, headers ...string) Answer {
	v.tb.Helper()
	return v.Do(http.MethodGet, path, "", headers...)
}

// Await asks for a path until the preview's server answers with a body that holds want, and returns that.
func (v *Visitor) Await(path, want string) string {
	v.tb.Helper()
	return v.AwaitStatus(path, http.StatusOK, want)
}

// AwaitStatus is Await for any status.
func (v *Visitor) AwaitStatus(path string, status int, want string) string {
	v.tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		answer, err := v.Try(http.MethodGet, path, "")
		if err == nil && answer.Status == status && strings.Contains(answer.Body, want) {
			return answer.Body
		}
		if time.Now().After(deadline) {
			v.tb.Fatalf("%s never gave %d with %q; last: %+v, %v", path, status, want, answer, err)
		}
	}
}
