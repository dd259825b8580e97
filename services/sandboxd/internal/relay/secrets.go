package relay

import (
	"context"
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
	// minHeaderSecret is the length below which a header's value, such as "1", is not masked even in an error.
	minHeaderSecret = 8
)

// Keyring gives the relay the secrets of each entry of `models`.
type Keyring interface {
	// SecretsFor returns an entry's secrets for a user's call, as they are now. The sandbox may see its error.
	SecretsFor(ctx context.Context, entry, user string) (Secrets, error)
	// Refused says that the model's API has refused the entry's secrets, which should therefore be found anew.
	Refused(entry string)
}

// Secrets are what a call carries, and the sandbox must never see.
type Secrets struct {
	// Key is a key or a token. It is empty if Sign is set.
	Key string
	// Headers has the values of the entry's headers_env, by the headers' names.
	Headers map[string]string
	// Sign completes a request that is otherwise ready to be sent. It may read body, which is a copy of the request's.
	Sign func(req *http.Request, body io.Reader) error
	// SigningKeys are the secrets that Sign uses.
	SigningKeys []string
}

// masked returns the texts that an answer must not hold, the longest first.
func (s Secrets) masked() []string {
	texts := append([]string{s.Key}, s.SigningKeys...)
	for _, value := range s.Headers {
		// A value such as "Bearer TOKEN" may be quoted without its first word.
		lastWord := value[strings.LastIndex(value, " ")+1:]
		for _, text := range []string{value, lastWord} {
			if len(text) >= minHeaderSecret {
				texts = append(texts, text)
			}
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// maskError returns the body of an error without its secrets.
func maskError(body string, secrets []string) string {
	var pairs []string
	for _, secret := range secrets {
		// Some writers of JSON escape slashes, and some the signs that end base64.
		pairs = append(pairs, secret, mask, strings.ReplaceAll(secret, "/", `\/`), mask, strings.ReplaceAll(secret, "=", `\u003d`), mask)
	}
	return strings.NewReplacer(pairs...).Replace(body)
}
