// Package tlstest makes a certificate for a gateway on loopback.
package tlstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Files are a self-signed certificate for 127.0.0.1, good for a day, and its key.
type Files struct {
	Cert, Key string
	// Trusted is for clients that trust only this certificate.
	Trusted *tls.Config
}

// Write replaces any earlier Files in dir. They begin with a byte order mark, as some editors save them.
func Write(t testing.TB, dir string) Files {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	files := Files{filepath.Join(dir, "gateway.crt"), filepath.Join(dir, "gateway.key"), &tls.Config{RootCAs: x509.NewCertPool()}}
	files.Trusted.RootCAs.AppendCertsFromPEM(certPEM)
	write := func(path string, text []byte) error {
		return os.WriteFile(path, append([]byte("\uFEFF"), text...), 0o600)
	}
	if err := errors.Join(certErr, keyErr, write(files.Cert, certPEM), write(files.Key, keyPEM)); err != nil {
		t.Fatal(err)
	}
	return files
}
