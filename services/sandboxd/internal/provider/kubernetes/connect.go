package kubernetes

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/podlink"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// dialTimeout also covers the moments that a new guest, and the cluster's NetworkPolicy, take to admit a link.
const dialTimeout = 5 * time.Second

// Connect dials the pod itself, so that no checkpoint or model call passes through the API server.
func (p *Provider) Connect(ctx context.Context, name string) (provider.Conn, error) {
	secret, err := p.secret(ctx, name)
	if err != nil {
		return nil, err
	}
	security, err := podlink.Client(secret)
	if err != nil {
		return nil, err
	}
	stream, err := p.dial(ctx, name)
	if err != nil {
		return nil, err
	}
	conn, err := provider.OverStream(stream, grpc.WithTransportCredentials(credentials.NewTLS(security)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: podlink.KeepaliveTime, Timeout: podlink.KeepaliveTimeout, PermitWithoutStream: true}))
	if err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		// However the watch ends, the link ends with it. The next call links and watches anew.
		defer stream.Close()
		defer panics.Log()
		p.watchUntilLost(watching, name)
	}()
	return watchedConn{conn, stop}, nil
}

func (p *Provider) dial(ctx context.Context, name string) (net.Conn, error) {
	dialer := net.Dialer{Deadline: time.Now().Add(dialTimeout)}
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		pod, err := p.alive(ctx, name)
		if err != nil {
			return nil, err
		}
		if pod.Status.PodIP == "" {
			return nil, fmt.Errorf("the pod %s has no address yet", name)
		}
		stream, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(layout.PodLinkPort)))
		if err == nil {
			return stream, nil
		}
		if time.Until(dialer.Deadline) < pause || !background.Sleep(ctx, pause) {
			return nil, fmt.Errorf("sandboxd cannot reach the pod (%w); it needs a route there, and a NetworkPolicy that admits it", err)
		}
	}
}

// watchUntilLost returns when ctx ends or a linked pod does. It records the cause of the
// pod's end, since an evicted pod is soon deleted, and then the cluster no longer says why.
func (p *Provider) watchUntilLost(ctx context.Context, name string) {
	for {
		for pod, err := range p.cluster.Watch(ctx, name) {
			if err != nil {
				break
			}
			lost := &provider.Lost{}
			if pod != nil {
				lost = lossOf(pod)
			}
			if lost != nil {
				p.remember(name, lost)
				return
			}
		}
		if !background.Sleep(ctx, retryPause) {
			return
		}
	}
}

type watchedConn struct {
	provider.Conn
	stopWatching context.CancelFunc
}

func (c watchedConn) Close() error {
	c.stopWatching()
	return c.Conn.Close()
}
