package relay

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/services/sandboxd/internal/redact"
)

// answer passes on a model's response, less the secrets.
func answer(w http.ResponseWriter, response *http.Response, api api, secrets []string) *refusal {
	defer response.Body.Close()
	status := response.StatusCode
	var complaint []byte
	switch {
	case status == http.StatusUnauthorized:
		// These bodies often quote a part of the key.
		return refuse(status, "the model's API refused the key")
	case status >= http.StatusBadRequest:
		// A body that is cut short could end in the middle of a secret, which masking would miss.
		var err error
		complaint, err = io.ReadAll(io.LimitReader(response.Body, maxError))
		if err != nil || len(complaint) == maxError {
			complaint = []byte(http.StatusText(status))
		}
	case status != http.StatusOK:
		return refuse(http.StatusMisdirectedRequest, "the base URL answered with HTTP %d, and redirects are not followed", status)
	}
	long := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return len(secret) < minSecret })
	for _, name := range slices.Concat(api.responseHeaders, retryHeaders) {
		value := response.Header.Get(name)
		holdsSecret := slices.ContainsFunc(long, func(secret string) bool { return strings.Contains(value, secret) })
		if value != "" && !holdsSecret {
			w.Header().Set(name, value)
		}
	}
	w.WriteHeader(status)
	if status != http.StatusOK {
		_, _ = io.WriteString(w, maskError(string(complaint), secrets))
		return nil
	}
	redactor := redact.Redactor{Secrets: long, Mask: mask}
	if err := redactor.Stream(w, http.MaxBytesReader(nil, response.Body, maxResponse)); err != nil {
		// Aborting breaks the connection, so the harness cannot take a cut stream for a whole one.
		panic(http.ErrAbortHandler)
	}
	return nil
}
