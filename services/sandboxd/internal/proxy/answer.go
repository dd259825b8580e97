package proxy

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/turnstead/turnstead/services/sandboxd/internal/redact"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// minEncoded is the length below which a piece of base64 is likelier to occur by chance than as a secret.
const minEncoded = 8

// redactorOf masks these secrets in the forms in which a host commonly repeats a value, and these further texts.
func redactorOf(found []vault.Secret, texts []string) redact.Redactor {
	for _, secret := range found {
		value := secret.Value
		// A string always has a JSON form.
		quoted, _ := json.Marshal(value)
		inJSON := string(quoted[1 : len(quoted)-1])
		texts = append(texts, value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), strings.ReplaceAll(inJSON, "=", `\u003d`),
			url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value))
		texts = append(texts, base64Cores(value)...)
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return redact.Redactor{Secrets: slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })}
}

// base64Cores returns the characters that depend on the value alone, for each of the three
// places that it can have in a longer text, such as Basic credentials with any user name.
func base64Cores(value string) (cores []string) {
	for before := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, before), value...))
		// A character stands for 6 bits.
		first, beyond := (8*before+5)/6, 8*(before+len(value))/6
		if beyond-first >= minEncoded {
			cores = append(cores, encoded[first:beyond])
		}
	}
	return cores
}

// askForReadableAnswer leaves the host no encoding in which a secret could not be found.
func askForReadableAnswer(header http.Header) {
	encoding := "identity"
	if strings.Contains(header.Get("Accept-Encoding"), "gzip") {
		encoding = "gzip"
	}
	header.Set("Accept-Encoding", encoding)
}

// answer is a host's response. Its headers are masked, and its body is not yet.
type answer struct {
	*http.Response
	// plain is the body without its encoding.
	plain    io.Reader
	redactor redact.Redactor
}

// newAnswer closes a response that it refuses.
func newAnswer(response *http.Response, redactor redact.Redactor) (_ *answer, refused *refusal) {
	a := &answer{Response: response, plain: response.Body, redactor: redactor}
	if len(redactor.Secrets) > 0 && response.Body != http.NoBody {
		refused = a.decode()
	}
	if response.StatusCode < http.StatusOK {
		refused = refuse(http.StatusBadGateway, "the host has switched to another protocol, which cannot be checked for secrets")
	}
	if refused != nil {
		_ = response.Body.Close()
		return nil, refused
	}
	for _, name := range hopHeaders {
		response.Header.Del(name)
	}
	for name, values := range response.Header {
		for i, value := range values {
			values[i] = redactor.Text(value)
		}
		// A name has lost its letter case by now.
		if slices.ContainsFunc(redactor.Secrets, func(text string) bool {
			return len(text) >= minEncoded && strings.Contains(strings.ToLower(name), strings.ToLower(text))
		}) {
			delete(response.Header, name)
		}
	}
	return a, nil
}

func (a *answer) decode() *refusal {
	switch strings.ToLower(strings.Join(a.Header.Values("Content-Encoding"), ",")) {
	case "", "identity":
		return nil
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(a.Body)
		if err != nil {
			return refuse(http.StatusBadGateway, "the host's answer is not the gzip that it claims to be")
		}
		a.plain = unzipped
		a.Header.Del("Content-Encoding")
		a.Header.Del("Content-Length")
		return nil
	}
	return refuse(http.StatusBadGateway, "the host's answer has an encoding that was not asked for, so it cannot be checked for secrets")
}

// write passes on the answer as it comes. Trailers are dropped.
func (a *answer) write(w http.ResponseWriter) error {
	// Without an entry, the server would guess a type.
	w.Header()["Content-Type"] = nil
	for name, values := range a.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(a.StatusCode)
	if a.Body == http.NoBody {
		return nil
	}
	// A stream of events may be silent at first, and its client waits for the headers.
	if err := http.NewResponseController(w).Flush(); err != nil {
		return err
	}
	return a.redactor.Stream(w, a.plain)
}
