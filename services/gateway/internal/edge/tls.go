package edge

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Certificate is the gateway's own. It follows its files, so they can be replaced in place.
type Certificate struct {
	files *configv1.GatewayTls
	log   *slog.Logger

	mu sync.Mutex
	// chain and key are the files as last read, whether or not they made a pair.
	chain, key []byte
	pair       *tls.Certificate
}

// LoadCertificate fails unless the files hold a certificate and its key.
func LoadCertificate(files *configv1.GatewayTls, log *slog.Logger) (*Certificate, error) {
	c := &Certificate{files: files, log: log}
	if err := c.reload(); err != nil {
		return nil, fmt.Errorf("gateway.tls: %w: name a PEM certificate, followed by its chain, and its unencrypted PEM key", err)
	}
	return c, nil
}

// reload parses the files only if they have changed, since anyone can ask for a handshake.
func (c *Certificate) reload() error {
	read := func(path string) ([]byte, error) {
		text, err := os.ReadFile(path)
		return bom.Strip(text), err
	}
	chain, chainErr := read(c.files.GetCertFile())
	key, keyErr := read(c.files.GetKeyFile())
	if c.pair != nil && bytes.Equal(chain, c.chain) && bytes.Equal(key, c.key) {
		return nil
	}
	c.chain = chain
	c.key = key
	if err := errors.Join(chainErr, keyErr); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err == nil {
		c.pair = &pair
	}
	return err
}

// Current returns the newest pair that the files have held.
func (c *Certificate) Current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reload(); err != nil {
		c.log.Warn("keeping the last certificate, since the files of gateway.tls have changed and do not make a pair", "error", err)
	}
	return c.pair
}

// Secure serves TLS on a port. Of the protocols that a client offers, it takes the first in this list.
func (c *Certificate) Secure(port net.Listener, protocols ...string) net.Listener {
	return tls.NewListener(offersListener{port}, &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: protocols,
		GetCertificate: func(*tls.ClientHelloInfo) (_ *tls.Certificate, err error) {
			// On the gRPC port, a handshake runs on a goroutine of gRPC's, which has no guard.
			defer panics.Recover(&err)
			return c.Current(), nil
		},
		// This is the one hook that a resumed session calls too.
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			hello.Conn.(*offersConn).http1 = slices.Contains(hello.SupportedProtos, "http/1.1")
			return nil, nil
		},
	})
}

type offersListener struct{ net.Listener }

func (l offersListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &offersConn{Conn: conn}, nil
}

// offersConn lies below TLS, and notes whether its client would have taken HTTP/1.1.
type offersConn struct {
	net.Conn
	http1 bool
}

// isWebClient tells a browser from a gRPC client once the handshake is over. Both speak HTTP/2, but the second offers nothing else.
func isWebClient(conn net.Conn) bool {
	secured, ok := conn.(*tls.Conn)
	return ok && secured.NetConn().(*offersConn).http1
}
