package rpc

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// identity is a service's certificate, and the authority of all its peers.
type identity struct {
	certificate tls.Certificate
	authority   *x509.CertPool
}

// Credentials returns mutual TLS for servers and clients alike, or plain text
// if files is nil. A peer is whoever has a certificate from the authority,
// under any name, since nodes advertise addresses that nobody knew in advance.
// The files are read at each handshake, so they can be replaced in place.
func Credentials(files *configv1.Tls) (credentials.TransportCredentials, error) {
	if files == nil {
		return insecure.NewCredentials(), nil
	}
	first, err := readIdentity(files)
	if err != nil {
		return nil, fmt.Errorf("services.tls: %w: `turnstead certs` makes all three files", err)
	}
	var last atomic.Pointer[identity]
	last.Store(first)
	current := func() *identity {
		// While the files are being replaced, they may not agree.
		if fresh, err := readIdentity(files); err == nil {
			last.Store(fresh)
		}
		return last.Load()
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion:           tls.VersionTLS13,
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &current().certificate, nil },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &current().certificate, nil },
		// VerifyConnection takes the place of the usual checks, on both sides.
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true, //nolint:gosec // see above
		VerifyConnection:   func(state tls.ConnectionState) error { return current().verify(state.PeerCertificates) },
	}), nil
}

func readIdentity(files *configv1.Tls) (*identity, error) {
	authority, err := os.ReadFile(files.GetCaFile())
	if err != nil {
		return nil, err
	}
	id := &identity{authority: x509.NewCertPool()}
	if !id.authority.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("%s holds no PEM certificate", files.GetCaFile())
	}
	id.certificate, err = tls.LoadX509KeyPair(files.GetCertFile(), files.GetKeyFile())
	if err != nil {
		return nil, err
	}
	var own []*x509.Certificate
	for _, der := range id.certificate.Certificate {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		own = append(own, certificate)
	}
	if err := id.verify(own); err != nil {
		return nil, fmt.Errorf("peers would refuse %s (%w)", files.GetCertFile(), err)
	}
	return id, nil
}

func (id *identity) verify(chain []*x509.Certificate) error {
	if len(chain) == 0 {
		return errors.New("the peer has no certificate")
	}
	options := x509.VerifyOptions{Roots: id.authority, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := chain[0].Verify(options)
	return err
}
