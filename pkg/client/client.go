// Package client is a small Go client for a Turnstead gateway. It adds safe
// retries and a watch that reconnects to the generated gRPC clients.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	defaultPatience = 2 * time.Minute
	maxMessageBytes = 64 << 20
)

// Client is safe for concurrent use.
type Client struct {
	// The generated clients, for every method of the API.
	Runs        apiv1.RunServiceClient
	Sessions    apiv1.SessionServiceClient
	Agents      apiv1.AgentServiceClient
	Components  apiv1.ComponentServiceClient
	Tickets     apiv1.TicketServiceClient
	Workspaces  apiv1.WorkspaceServiceClient
	Computers   apiv1.ComputerServiceClient
	Store       apiv1.StoreServiceClient
	Secrets     apiv1.SecretServiceClient
	SetupCaches apiv1.SetupCacheServiceClient
	Webhooks    apiv1.WebhookServiceClient
	Schedules   apiv1.ScheduleServiceClient
	Feed        apiv1.FeedServiceClient
	Previews    apiv1.PreviewServiceClient

	conn     *grpc.ClientConn
	patience time.Duration
}

type settings struct {
	patience time.Duration
	tls      *tls.Config
	dial     []grpc.DialOption
}

// Option configures New.
type Option func(*settings)

// WithToken sends the shared key or a JWT with every call.
func WithToken(token string) Option {
	return WithTokenSource(func(context.Context) (string, error) { return token, nil })
}

// WithTokenSource asks for a token before every call, so that a long watch can outlive one.
func WithTokenSource(source func(context.Context) (string, error)) Option {
	return WithDialOptions(grpc.WithPerRPCCredentials(bearer(source)))
}

// WithPatience sets how long the client's own methods keep trying to reach a gateway. The default
// is two minutes. The generated clients try once, and so do the methods that move files.
func WithPatience(patience time.Duration) Option {
	return func(s *settings) { s.patience = patience }
}

// WithTLS configures the connection to an https server, such as with the
// RootCAs of a private authority. The default trusts the system's authorities.
func WithTLS(config *tls.Config) Option {
	return func(s *settings) { s.tls = config }
}

// WithDialOptions adds to, or overrides, the options of the gRPC connection.
func WithDialOptions(options ...grpc.DialOption) Option {
	return func(s *settings) { s.dial = append(s.dial, options...) }
}

// New returns a client for the gateway at server: http://host:port,
// https://host, or host:port for plain text. Either of a gateway's ports will
// do. It connects on first use.
func New(server string, options ...Option) (*Client, error) {
	address, secure, err := parseServer(server)
	if err != nil {
		return nil, err
	}
	s := settings{patience: defaultPatience, dial: []grpc.DialOption{
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 1.6, Jitter: 0.2, MaxDelay: maxPause},
			MinConnectTimeout: 10 * time.Second,
		}),
	}}
	for _, option := range options {
		option(&s)
	}
	transport := insecure.NewCredentials()
	if secure {
		transport = credentials.NewTLS(cmp.Or(s.tls, &tls.Config{MinVersion: tls.VersionTLS12}))
	} else if s.tls != nil {
		return nil, fmt.Errorf("TLS is configured, but %q is a plain-text address: write https://%s", server, address)
	}
	conn, err := grpc.NewClient("dns:///"+address, append([]grpc.DialOption{grpc.WithTransportCredentials(transport)}, s.dial...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", server, err)
	}
	return &Client{
		Runs:        apiv1.NewRunServiceClient(conn),
		Sessions:    apiv1.NewSessionServiceClient(conn),
		Agents:      apiv1.NewAgentServiceClient(conn),
		Components:  apiv1.NewComponentServiceClient(conn),
		Tickets:     apiv1.NewTicketServiceClient(conn),
		Workspaces:  apiv1.NewWorkspaceServiceClient(conn),
		Computers:   apiv1.NewComputerServiceClient(conn),
		Store:       apiv1.NewStoreServiceClient(conn),
		Secrets:     apiv1.NewSecretServiceClient(conn),
		SetupCaches: apiv1.NewSetupCacheServiceClient(conn),
		Webhooks:    apiv1.NewWebhookServiceClient(conn),
		Schedules:   apiv1.NewScheduleServiceClient(conn),
		Feed:        apiv1.NewFeedServiceClient(conn),
		Previews:    apiv1.NewPreviewServiceClient(conn),
		conn:        conn,
		patience:    s.patience,
	}, nil
}

func parseServer(server string) (address string, secure bool, err error) {
	text := strings.TrimSpace(server)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.Trim(u.Path, "/") != "" {
		return "", false, fmt.Errorf("%q is not a server's address: write http://host:port or https://host, with no path", server)
	}
	port := "80"
	secure = u.Scheme == "https"
	if secure {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), secure, nil
}

// Close ends every call in progress. Runs go on.
func (c *Client) Close() error { return c.conn.Close() }

// Reason returns the stable name of an API error, such as "queue_full", or "" if it has none.
func Reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}

// Retryable reports whether an API error says that the same request may succeed later.
func Retryable(err error) bool {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetMetadata()["retryable"] == "true"
		}
	}
	return isTransient(err)
}

type bearer func(context.Context) (string, error)

func (b bearer) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	token, err := b(ctx)
	token = strings.TrimSpace(token)
	if token == "" {
		return nil, err
	}
	return map[string]string{"authorization": "Bearer " + token}, err
}

func (bearer) RequireTransportSecurity() bool { return false }
