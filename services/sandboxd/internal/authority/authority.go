// Package authority derives from a computer's secret what its guest and the proxy
// must share: the certificate authority with which the proxy opens the workload's TLS,
// and the ticket of a push. Each side works them out alone, so nothing is stored or
// sent, any sandboxd can serve the computer, and no computer trusts another's authority.
package authority

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"net"
	"time"
)

// TicketHeader carries the ticket of a push.
const TicketHeader = "Turnstead-Push"

// clockSlack lets the clocks of a computer and of sandboxd differ.
const clockSlack = 24 * time.Hour

func derive(secret []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// PushTicket is what the proxy asks for during a run's push. The guest gives it only to
// the git that pushes, and not to the one that commits, which runs the workspace's filters.
func PushTicket(secret []byte, run string) string {
	return hex.EncodeToString(derive(secret, "push "+run))
}

// Authority is one computer's.
type Authority struct {
	key      *ecdsa.PrivateKey
	template *x509.Certificate
}

// Of returns the authority of the computer that has this secret.
func Of(secret []byte) (*Authority, error) {
	// Every TLS library takes P-256. Without its top bit, the number is within the curve's order.
	number := derive(secret, "authority")
	number[0] &= 0x7f
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), number)
	if err != nil {
		return nil, err
	}
	return &Authority{key: key, template: &x509.Certificate{
		Subject: pkix.Name{CommonName: "Turnstead proxy"}, SubjectKeyId: derive(secret, "key id")[:20],
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().AddDate(10, 0, 0),
	}}, nil
}

// Certificate returns the authority's own, as PEM.
func (a *Authority) Certificate() ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, a.template, a.template, a.key.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

// Issue returns a server's certificate for these names and addresses.
func (a *Authority) Issue(hosts ...string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"Turnstead proxy"}}, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().Add(clockSlack),
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.template, key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
