package relay

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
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
	if err := stream(w, http.MaxBytesReader(nil, response.Body, maxResponse), long); err != nil {
		// Aborting breaks the connection, so the harness cannot take a cut stream for a whole one.
		panic(http.ErrAbortHandler)
	}
	return nil
}

// stream sends each piece as it comes. It holds back only an end that may be the start of a secret.
func stream(w http.ResponseWriter, body io.Reader, secrets []string) error {
	control := http.NewResponseController(w)
	var piece, held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := body.Read(buffer)
		last := errors.Is(readErr, io.EOF)
		piece, held = maskPiece(append(held, buffer[:n]...), secrets, last)
		if _, err := w.Write(piece); err != nil {
			return err
		}
		if last {
			return nil
		}
		if err := errors.Join(control.Flush(), readErr); err != nil {
			return err
		}
	}
}
