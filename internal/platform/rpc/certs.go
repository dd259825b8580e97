package rpc

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// CertificateFiles names the files that WriteCertificates makes in dir.
func CertificateFiles(dir string) *configv1.Tls {
	return &configv1.Tls{CaFile: filepath.Join(dir, "ca.crt"), CertFile: filepath.Join(dir, "tls.crt"), KeyFile: filepath.Join(dir, "tls.key")}
}

// WriteCertificates makes an authority, and one certificate from it for all
// services to share. The authority's key is not kept, so it signs nothing else.
func WriteCertificates(dir string, lifetime time.Duration) error {
	authorityKey, authorityErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(authorityErr, keyErr, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	// The certificates are valid from an hour ago, because clocks differ between hosts.
	from := time.Now().Add(-time.Hour)
	until := time.Now().Add(lifetime)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "turnstead authority " + rand.Text()}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	service := &x509.Certificate{
		Subject: pkix.Name{CommonName: "turnstead"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	authorityDER, authorityErr := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	serviceDER, serviceErr := x509.CreateCertificate(rand.Reader, service, authority, key.Public(), authorityKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(authorityErr, serviceErr, keyErr); err != nil {
		return err
	}
	write := func(path, kind string, der []byte) error {
		return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	files := CertificateFiles(dir)
	return errors.Join(write(files.GetCaFile(), "CERTIFICATE", authorityDER), write(files.GetCertFile(), "CERTIFICATE", serviceDER),
		write(files.GetKeyFile(), "PRIVATE KEY", keyDER))
}
