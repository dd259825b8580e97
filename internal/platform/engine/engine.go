// Package engine finds the Docker engine that the docker command would use.
package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/docker/docker/client"
)

const pingTimeout = 10 * time.Second

// New returns a client for the engine named by DOCKER_HOST, else by
// DOCKER_CONTEXT, else by the current Docker context. It does not contact it.
func New() (*client.Client, error) {
	e, err := resolve()
	if err != nil {
		return nil, err
	}
	return e.client()
}

// Connect is New, and also checks that the engine answers.
func Connect(ctx context.Context) (*client.Client, error) { return ConnectWithin(ctx, pingTimeout) }

// ConnectWithin is Connect with a limit of the caller's on the wait.
func ConnectWithin(ctx context.Context, timeout time.Duration) (*client.Client, error) {
	e, err := resolve()
	if err != nil {
		return nil, err
	}
	c, err := e.client()
	if err != nil {
		return nil, err
	}
	pingCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ping, err := c.Ping(pingCtx)
	if err == nil {
		c.NegotiateAPIVersionPing(ping)
		return c, nil
	}
	_ = c.Close()
	const remedy = "start Docker, or point DOCKER_HOST at a running engine"
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("you may not use the Docker engine at %s; add your user to the group docker and log in again", e)
	case strings.HasPrefix(e.host, "unix://"):
		return nil, fmt.Errorf("no Docker engine answers at %s; %s", e, remedy)
	}
	return nil, fmt.Errorf("no Docker engine answers at %s: %s; %s", e, strings.Join(strings.Fields(err.Error()), " "), remedy)
}

// endpoint is where an engine is, and which setting said so.
type endpoint struct {
	host       string
	source     string
	useTLS     bool
	skipVerify bool
	certDir    string // may hold ca.pem, cert.pem and key.pem
}

func (e endpoint) String() string { return fmt.Sprintf("%s (%s)", e.host, e.source) }

func resolve() (endpoint, error) {
	if host := strings.TrimSpace(os.Getenv(client.EnvOverrideHost)); host != "" {
		if !strings.Contains(host, "://") && !strings.HasPrefix(host, "/") {
			host = "tcp://" + host
		}
		verify := os.Getenv(client.EnvTLSVerify) != ""
		return endpoint{
			host:       host,
			source:     "from DOCKER_HOST",
			useTLS:     verify || os.Getenv("DOCKER_TLS") != "",
			skipVerify: !verify,
			certDir:    cmp.Or(os.Getenv(client.EnvOverrideCertPath), configDir()),
		}, nil
	}
	name, err := contextName()
	if err != nil {
		return endpoint{}, err
	}
	if name == "" || name == "default" {
		return endpoint{host: client.DefaultDockerHost, source: "the default"}, nil
	}
	return contextEndpoint(name)
}

func (e endpoint) client() (*client.Client, error) {
	var opts []client.Opt
	switch scheme, _, _ := strings.Cut(e.host, "://"); {
	case scheme == "ssh":
		return nil, fmt.Errorf("the Docker engine at %s is reached over ssh, which is not supported; forward its socket with ssh -L and set DOCKER_HOST to that", e)
	case scheme != "unix" && scheme != "tcp":
		return nil, fmt.Errorf("%s is not the address of a Docker engine; use unix:///path or tcp://host:port", e)
	case scheme == "tcp" && e.useTLS:
		config, err := e.tlsConfig()
		if err != nil {
			return nil, fmt.Errorf("load the TLS files for the Docker engine at %s: %w", e, err)
		}
		opts = append(opts, client.WithHTTPClient(&http.Client{
			Transport:     &http.Transport{TLSClientConfig: config, IdleConnTimeout: 30 * time.Second},
			CheckRedirect: client.CheckRedirect,
		}))
	}
	c, err := client.NewClientWithOpts(append(opts, client.WithHost(e.host), client.WithVersionFromEnv(), client.WithAPIVersionNegotiation())...)
	if err != nil {
		return nil, fmt.Errorf("use the Docker engine at %s: %w", e, err)
	}
	return c, nil
}

func (e endpoint) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: e.skipVerify}
	caFile := filepath.Join(e.certDir, "ca.pem")
	certFile := filepath.Join(e.certDir, "cert.pem")
	if ca, err := os.ReadFile(caFile); err == nil {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, fmt.Errorf("%s holds no certificate", caFile)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if _, err := os.Stat(certFile); !errors.Is(err, fs.ErrNotExist) {
		pair, err := tls.LoadX509KeyPair(certFile, filepath.Join(e.certDir, "key.pem"))
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
