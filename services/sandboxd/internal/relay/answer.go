package relay

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	mask = "[key]"
	// minSecret is the length below which a key is a stand-in, such as "none",
	// that a model's answer may well hold as a word.
	minSecret = 16
)

// answer passes on a model's response, less the key.
func answer(w http.ResponseWriter, response *http.Response, api api, key string) *refusal {
	defer response.Body.Close()
	status := response.StatusCode
	var complaint []byte
	switch {
	case status == http.StatusUnauthorized:
		// These bodies often quote a part of the key.
		return refuse(status, "the model's API refused the key")
	case status >= http.StatusBadRequest:
		// A body that is cut short could end in the middle of the key, which masking would miss.
		var err error
		complaint, err = io.ReadAll(io.LimitReader(response.Body, maxError))
		if err != nil || len(complaint) == maxError {
			complaint = []byte(http.StatusText(status))
		}
	case status != http.StatusOK:
		return refuse(http.StatusMisdirectedRequest, "the base URL answered with HTTP %d, and redirects are not followed", status)
	}
	for _, name := range slices.Concat(api.responseHeaders, retryHeaders) {
		if value := response.Header.Get(name); value != "" && (len(key) < minSecret || !strings.Contains(value, key)) {
			w.Header().Set(name, value)
		}
	}
	w.WriteHeader(status)
	if status != http.StatusOK {
		// JSON may escape the slashes of a key.
		_, _ = strings.NewReplacer(key, mask, strings.ReplaceAll(key, "/", `\/`), mask).WriteString(w, string(complaint))
		return nil
	}
	if err := stream(w, http.MaxBytesReader(nil, response.Body, maxResponse), []byte(key)); err != nil {
		// Aborting breaks the connection, so the harness cannot take a cut stream for a whole one.
		panic(http.ErrAbortHandler)
	}
	return nil
}

// cutPartialKey splits off the longest end of piece that the key begins with.
func cutPartialKey(piece, key []byte) (safe, partial []byte) {
	for at := max(len(piece)-len(key)+1, 0); at < len(piece); at++ {
		if bytes.HasPrefix(key, piece[at:]) {
			return piece[:at], piece[at:]
		}
	}
	return piece, nil
}

// stream sends each piece as it comes. It holds back only an end that may be the start of the key.
func stream(w http.ResponseWriter, body io.Reader, key []byte) error {
	control := http.NewResponseController(w)
	var held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := body.Read(buffer)
		piece := append(held, buffer[:n]...)
		held = nil
		if len(key) >= minSecret {
			piece = bytes.ReplaceAll(piece, key, []byte(mask))
			if !errors.Is(readErr, io.EOF) {
				piece, held = cutPartialKey(piece, key)
			}
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if err := errors.Join(control.Flush(), readErr); err != nil {
			return err
		}
	}
}
