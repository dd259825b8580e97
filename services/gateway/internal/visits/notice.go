package visits

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

//go:embed notice.html
var noticeHTML string

var noticePage = template.Must(template.New("notice").Parse(noticeHTML))

// notice is what the gateway itself answers at a preview's address.
type notice struct {
	Status              int
	Title, Text, Output string
	// Refresh is the number of seconds after which a browser asks again, or 0 for never.
	Refresh int
}

var (
	errNoAnswer = errors.New("the server does not answer")

	expired = notice{
		Status: http.StatusUnauthorized, Title: "This link has expired",
		Text: "Get a new one where you got this, or with `turnstead preview SESSION`. The browser must also take cookies.",
	}
	noAnswer = notice{
		Status: http.StatusBadGateway, Title: "The preview does not answer", Refresh: 2,
		Text: "Its command is running, but its server has given no answer. `turnstead previews log SESSION` shows what it has printed.",
	}
)

func noticeOfStatus(p *apiv1.Preview) notice {
	switch {
	case p.GetFailure() != nil:
		// A change to its files starts it again.
		return notice{Status: http.StatusBadGateway, Title: "The preview has failed", Text: p.GetFailure().GetMessage(), Output: p.GetLastOutput(), Refresh: 5}
	case p.GetWaitingFor() != "":
		return notice{Status: http.StatusServiceUnavailable, Title: "The preview is waiting", Text: p.GetWaitingFor(), Refresh: 2}
	}
	return notice{Status: http.StatusServiceUnavailable, Title: "The preview is starting", Text: "It appears here as soon as its server listens.", Refresh: 1}
}

func noticeOfError(err error) notice {
	cause, isMeantForUsers := failure.From(err)
	switch {
	case !isMeantForUsers:
		return notice{Status: http.StatusServiceUnavailable, Title: "The preview cannot be reached", Text: "The gateway cannot reach its database.", Refresh: 2}
	case cause.Reason == failure.PreviewNotFound:
		return notice{Status: http.StatusNotFound, Title: "This preview is gone", Text: "It was deleted, or its session was."}
	}
	return notice{Status: http.StatusServiceUnavailable, Title: "The preview cannot be reached", Text: cause.Message, Refresh: 2}
}

func (n notice) write(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	if n.Refresh > 0 {
		header.Set("Retry-After", strconv.Itoa(n.Refresh))
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		header.Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(n.Status)
		_, _ = fmt.Fprintf(w, "%s\n%s\n%s", n.Title, n.Text, n.Output)
		return
	}
	header.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(n.Status)
	_ = noticePage.Execute(w, n)
}
