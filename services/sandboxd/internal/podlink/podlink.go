// Package podlink secures the TCP link to a pod's guest with mutual TLS, in which
// each side accepts exactly one key. Both keys come from the computer's secret, so
// any sandboxd can link. The pod is given only the public half of sandboxd's: to
// read its spec, or to take over its guest, opens no link.
package podlink

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"time"
)

// Either side drops a link whose peer has been silent for KeepaliveTime and then for KeepaliveTimeout.
const (
	KeepaliveTime    = 10 * time.Second
	KeepaliveTimeout = 20 * time.Second
)

func derive(secret []byte, side string) ed25519.PrivateKey {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("turnstead pod link 1 " + side))
	return ed25519.NewKeyFromSeed(mac.Sum(nil))
}

func public(key ed25519.PrivateKey) ed25519.PublicKey { return key.Public().(ed25519.PublicKey) }

// GuestKeys returns what the guest gives to Server.
func GuestKeys(secret []byte) string {
	return base64.RawURLEncoding.EncodeToString(append(derive(secret, "guest").Seed(), public(derive(secret, "sandboxd"))...))
}

// Client returns sandboxd's side.
func Client(secret []byte) (*tls.Config, error) {
	return pinned(derive(secret, "sandboxd"), public(derive(secret, "guest")))
}

// Server returns the guest's side.
func Server(guestKeys string) (*tls.Config, error) {
	keys, err := base64.RawURLEncoding.DecodeString(guestKeys)
	if err != nil || len(keys) != ed25519.SeedSize+ed25519.PublicKeySize {
		return nil, errors.New("the link's keys are missing or malformed")
	}
	return pinned(ed25519.NewKeyFromSeed(keys[:ed25519.SeedSize]), keys[ed25519.SeedSize:])
}

func pinned(own ed25519.PrivateKey, peer ed25519.PublicKey) (*tls.Config, error) {
	// The certificate only carries the key.
	blank := &x509.Certificate{}
	der, err := x509.CreateCertificate(rand.Reader, blank, blank, own.Public(), own)
	if err != nil {
		return nil, fmt.Errorf("make the link's certificate: %w", err)
	}
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: own}},
		SessionTicketsDisabled: true,
		// VerifyConnection takes the place of the usual checks, on both sides.
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !peer.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the peer does not have this computer's key")
			}
			return nil
		},
	}, nil
}
