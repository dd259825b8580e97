package auth

import (
	"context"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Mode is how callers are authenticated, by its AgentOS name.
type Mode string

// The modes.
const (
	None        Mode = "none"
	SecurityKey Mode = "security_key"
	JWT         Mode = "jwt"
)

const clockLeeway = 10 * time.Second

// Authenticator turns an Authorization header into a Principal.
type Authenticator struct {
	Mode Mode

	keyHash [sha256.Size]byte
	parser  *jwt.Parser
	keys    jwt.Keyfunc
	jwt     *configv1.Jwt
	// secret is the shared key or that of HS256, if there is one.
	secret []byte
	// seal is that of the tokens of sessions.
	seal cipher.AEAD
}

// New reads the keys that settings names. A JWKS URL is refreshed until ctx ends.
func New(ctx context.Context, settings *configv1.Auth, getenv func(string) string) (*Authenticator, error) {
	if variable := settings.GetSecurityKeyEnv(); variable != "" {
		key, err := config.Secret(getenv, "auth.security_key_env", variable)
		if !IsToken(key) && err == nil {
			err = fmt.Errorf("the key in %s cannot travel in a header: use printable ASCII only, such as `openssl rand -hex 32` gives", variable)
		}
		return &Authenticator{Mode: SecurityKey, keyHash: sha256.Sum256([]byte(key)), secret: []byte(key)}, err
	}
	if settings.GetJwt() == nil {
		return &Authenticator{Mode: None}, nil
	}
	keys, algorithms, err := loadKeys(ctx, settings.GetJwt(), getenv)
	options := []jwt.ParserOption{jwt.WithValidMethods(algorithms), jwt.WithLeeway(clockLeeway), jwt.WithIssuer(settings.GetJwt().GetIssuer())}
	if audience := settings.GetJwt().GetAudience(); audience != "" {
		options = append(options, jwt.WithAudience(audience))
	}
	a := &Authenticator{Mode: JWT, parser: jwt.NewParser(options...), keys: keys, jwt: settings.GetJwt()}
	if variable := settings.GetJwt().GetSecretEnv(); variable != "" {
		// loadKeys has reported any error.
		secret, _ := config.Secret(getenv, "auth.jwt.secret_env", variable)
		a.secret = []byte(secret)
	}
	return a, err
}

// IsToken reports whether text is printable ASCII, as gRPC needs a token to be.
func IsToken(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// Authenticate checks the value of an Authorization header.
func (a *Authenticator) Authenticate(header string) (*Principal, error) {
	if a.Mode == None {
		return &Principal{IsAdmin: true}, nil
	}
	scheme, token, _ := strings.Cut(strings.TrimSpace(header), " ")
	token = strings.TrimSpace(token)
	if token == "" || !IsToken(header) || !strings.EqualFold(scheme, "Bearer") {
		return nil, failure.New(failure.Unauthenticated, "this server needs a token: send `Authorization: Bearer <token>`")
	}
	if opened := a.openSessionToken(token); opened != nil {
		return holderOf(opened)
	}
	if a.Mode == SecurityKey {
		if hash := sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(hash[:], a.keyHash[:]) != 1 {
			return nil, failure.New(failure.Unauthenticated, "the key is wrong: send the one that auth.security_key_env names")
		}
		return &Principal{IsAdmin: true}, nil
	}

	var c claims
	if _, err := a.parser.ParseWithClaims(token, &c, a.keys); err != nil {
		return nil, failure.New(failure.Unauthenticated, "the token was refused (%.200s): get a new one", err)
	}
	return a.principalOf(&c)
}
