package rpc

import (
	"context"
	"net"
	"slices"
	"time"

	"google.golang.org/grpc/resolver"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
)

const (
	// A name is looked up every lookupInterval, and after a failure as soon as lookupPause has passed.
	lookupInterval = 5 * time.Second
	lookupPause    = 500 * time.Millisecond
	lookupTimeout  = 10 * time.Second
)

// pollingDNS follows the addresses of a name. gRPC's own resolver looks again only
// when a connection breaks, and at most twice a minute: it misses a replica that is
// added, and after a rolling upgrade it can be left with none.
type pollingDNS struct {
	host, port string
	lookup     func(ctx context.Context, host string) ([]string, error)
}

func (pollingDNS) Scheme() string { return "polling" }

func (d pollingDNS) Build(_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	ctx, stop := context.WithCancel(context.Background())
	p := &poll{stop: stop, again: make(chan struct{}, 1)}
	go func() {
		var known []string
		for {
			err := panics.Catch(func() (err error) {
				known, err = d.update(ctx, conn, known)
				return err
			})
			// Calls fail only while no address has ever been found. The name is then looked up again soon.
			if err != nil && known == nil {
				conn.ReportError(err)
				p.ResolveNow(resolver.ResolveNowOptions{})
			}
			if !background.Sleep(ctx, lookupPause) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-p.again:
			case <-time.After(lookupInterval - lookupPause):
			}
		}
	}()
	return p, nil
}

// update keeps the known addresses if the lookup fails.
func (d pollingDNS) update(ctx context.Context, conn resolver.ClientConn, known []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := d.lookup(ctx, d.host)
	slices.Sort(found)
	if err != nil || slices.Equal(found, known) {
		return known, err
	}
	var state resolver.State
	for _, host := range found {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: net.JoinHostPort(host, d.port)})
	}
	return found, conn.UpdateState(state)
}

type poll struct {
	stop  context.CancelFunc
	again chan struct{}
}

func (p *poll) Close() { p.stop() }

func (p *poll) ResolveNow(resolver.ResolveNowOptions) { background.Signal(p.again) }
