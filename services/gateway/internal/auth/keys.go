package auth

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
)

// minSecretBytes is what RFC 7518 asks of an HS256 key.
const minSecretBytes = 32

// loadKeys also returns the algorithms that suit the keys, so that a token
// cannot choose to have a public key taken for a shared secret.
func loadKeys(ctx context.Context, settings *configv1.Jwt, getenv func(string) string) (jwt.Keyfunc, []string, error) {
	asymmetric := []string{"RS256", "ES256"}
	switch {
	case settings.GetSecretEnv() != "":
		secret, err := config.Secret(getenv, "auth.jwt.secret_env", settings.GetSecretEnv())
		if err == nil && len(secret) < minSecretBytes {
			err = fmt.Errorf("the JWT secret in %s is short enough to guess: use %d bytes or more, such as `openssl rand -hex 32` gives", settings.GetSecretEnv(), minSecretBytes)
		}
		return fixed([]byte(secret)), []string{"HS256"}, err
	case settings.GetPublicKeyEnv() != "":
		text, err := config.Secret(getenv, "auth.jwt.public_key_env", settings.GetPublicKeyEnv())
		if err != nil {
			return nil, nil, err
		}
		// Environment files often hold a PEM block on one line.
		return publicKey(strings.ReplaceAll(text, `\n`, "\n"))
	case settings.GetPublicKeyFile() != "":
		text, err := readKeyFile("public_key_file", settings.GetPublicKeyFile())
		if err != nil {
			return nil, nil, err
		}
		return publicKey(text)
	case settings.GetJwksFile() != "":
		text, err := readKeyFile("jwks_file", settings.GetJwksFile())
		if err != nil {
			return nil, nil, err
		}
		keys, err := parseKeySet(ctx, []byte(text))
		if err != nil {
			return nil, nil, fmt.Errorf("auth.jwt.jwks_file: %w", err)
		}
		return keys, asymmetric, nil
	}
	keys, err := keepFresh(ctx, fetchKeySet(settings.GetJwksUrl()))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot fetch auth.jwt.jwks_url: check the URL: %w", err)
	}
	return keys, asymmetric, nil
}

func readKeyFile(key, path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("read auth.jwt.%s: %w", key, err)
	}
	return bom.Strip(string(data)), nil
}

func publicKey(pem string) (jwt.Keyfunc, []string, error) {
	if key, err := jwt.ParseRSAPublicKeyFromPEM([]byte(pem)); err == nil {
		return fixed(key), []string{"RS256"}, nil
	}
	if key, err := jwt.ParseECPublicKeyFromPEM([]byte(pem)); err == nil {
		return fixed(key), []string{"ES256"}, nil
	}
	return nil, nil, errors.New("the JWT key is no RSA or ECDSA public key: give a PEM block that starts with -----BEGIN PUBLIC KEY-----")
}

func fixed(key any) jwt.Keyfunc {
	return func(*jwt.Token) (any, error) { return key, nil }
}
