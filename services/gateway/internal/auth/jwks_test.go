package auth

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// newSigner returns a key set and a token that it verifies. The set also has a key that cannot be used, and a thumbprint in hex.
func newSigner(t *testing.T, id string) (set, signed string) {
	public, private, _ := ed25519.GenerateKey(nil)
	token := jwt.New(jwt.SigningMethodEdDSA)
	token.Header["kid"] = id
	signed, err := token.SignedString(private)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`{"keys": [{"kty": "unheard-of"}, {"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q, "x5t": "0A1B2C3D4E5F60718293A4B5C6D7E8F901234567"}]}`,
		id, base64.RawURLEncoding.EncodeToString(public)), signed
}

func TestTokensWaitForOneSlowFetchAfterARotation(t *testing.T) {
	t.Parallel()
	oldSet, oldToken := newSigner(t, "old")
	newSet, newToken := newSigner(t, "new")
	var fetches atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if fetches.Add(1) == 1 {
			fmt.Fprint(w, oldSet)
			return
		}
		// The provider's slowness is the input here.
		time.Sleep(1300 * time.Millisecond)
		fmt.Fprint(w, newSet)
	}))
	defer issuer.Close()
	keys, err := keepFresh(t.Context(), fetchKeySet(issuer.URL))
	if err != nil {
		t.Fatal(err)
	}
	verify := func(token string) {
		if _, err := jwt.Parse(token, keys); err != nil {
			t.Error(err)
		}
	}
	verify(oldToken)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { verify(newToken) })
	}
	callers.Wait()
	if _, err := jwt.Parse(oldToken, keys); err == nil {
		t.Error("a key that was withdrawn is still taken")
	}
}
