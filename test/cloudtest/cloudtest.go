// Package cloudtest stands in, on loopback, for the services that give out AWS's and
// Google's credentials, and checks requests as those clouds' model APIs would.
package cloudtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	webIdentity = "dummy-web-identity"
	googleScope = "https://www.googleapis.com/auth/cloud-platform"
)

// Issuer gives out dummy credentials. Its methods may be called concurrently.
type Issuer struct {
	url, dir string
	account  *rsa.PrivateKey

	mu       sync.Mutex
	lifetime time.Duration
	down     bool
	tokens   []string
	keys     []AWSKey
}

// Start serves an issuer until the test ends. Its credentials last an hour.
func Start(t testing.TB) *Issuer {
	t.Helper()
	account, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	i := &Issuer{dir: t.TempDir(), account: account, lifetime: time.Hour}
	server := httptest.NewServer(http.HandlerFunc(i.serve))
	t.Cleanup(server.Close)
	i.url = server.URL
	privateKey := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(account)})
	serviceAccount, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "dummy@example.com", "private_key": string(privateKey), "token_uri": i.url + "/token",
	})
	for name, content := range map[string]string{"google.json": string(serviceAccount), "web-identity": webIdentity} {
		if err := os.WriteFile(filepath.Join(i.dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return i
}

// Sealed returns variables with which the clouds' libraries, in an environment that is otherwise
// empty, find no credentials and ask no other host. Google's has no switch for its metadata
// service, so it is given the issuer's address, where that service has no account.
func (i *Issuer) Sealed() map[string]string {
	return map[string]string{
		"HOME":                        filepath.Join(i.dir, "home"),
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_ENDPOINT_URL_STS":        i.url + "/sts",
		"GCE_METADATA_HOST":           strings.TrimPrefix(i.url, "http://"),
	}
}

// Accounts returns the variables that give a process a role at AWS, as a pod on EKS has, and a service account at Google.
func (i *Issuer) Accounts() map[string]string {
	return map[string]string{
		"AWS_ROLE_ARN":                   "arn:aws:iam::123456789012:role/dummy",
		"AWS_WEB_IDENTITY_TOKEN_FILE":    filepath.Join(i.dir, "web-identity"),
		"GOOGLE_APPLICATION_CREDENTIALS": filepath.Join(i.dir, "google.json"),
	}
}

// SetLifetime applies to later credentials. The libraries renew those that last only a few seconds at each use.
func (i *Issuer) SetLifetime(lifetime time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lifetime = lifetime
}

// SetDown makes the issuer refuse every request, or ends that.
func (i *Issuer) SetDown(down bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.down = down
}

// Tokens returns Google's tokens so far, the newest last.
func (i *Issuer) Tokens() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.tokens
}

// Keys returns AWS's keys so far, the newest last.
func (i *Issuer) Keys() []AWSKey {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.keys
}

func (i *Issuer) serve(w http.ResponseWriter, req *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case i.down:
		http.Error(w, "the issuer is down", http.StatusBadRequest)
	case req.URL.Path == "/token" && i.signedByAccount(req.FormValue("assertion")):
		token := "dummy-token-" + rand.Text()
		i.tokens = append(i.tokens, token)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(i.lifetime.Seconds())})
	case strings.HasPrefix(req.URL.Path, "/sts") && req.FormValue("WebIdentityToken") == webIdentity:
		key := AWSKey{ID: "DUMMY" + rand.Text(), Secret: rand.Text(), SessionToken: "dummy/" + rand.Text() + "=="}
		i.keys = append(i.keys, key)
		_, _ = fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken><Expiration>%s</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
			key.ID, key.Secret, key.SessionToken, time.Now().Add(i.lifetime).UTC().Format(time.RFC3339))
	default:
		http.NotFound(w, req)
	}
}

func (i *Issuer) signedByAccount(assertion string) bool {
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(assertion, claims, func(*jwt.Token) (any, error) { return &i.account.PublicKey, nil })
	return err == nil && claims["scope"] == googleScope
}
