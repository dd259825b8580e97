package native

import (
	"context"
	"net"
	"sync"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"
)

// closable lets a call find its connection. Credentials are gRPC's only hook for that.
// These add no security, since the listener has already made any TLS handshake.
type closable struct {
	credentials.TransportCredentials
}

func newClosable() closable { return closable{insecure.NewCredentials()} }

func (closable) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	c := &conn{Conn: raw, closed: make(chan struct{})}
	return c, c, nil
}

type conn struct {
	net.Conn
	once   sync.Once
	closed chan struct{}
}

func (*conn) AuthType() string { return "insecure" }

func (c *conn) Close() error {
	c.once.Do(func() { close(c.closed) })
	return c.Conn.Close()
}

func connOf(ctx context.Context) *conn {
	p, _ := peer.FromContext(ctx)
	return p.AuthInfo.(*conn)
}
