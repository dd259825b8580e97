// Package links keeps sandboxd's link to each guest. It carries calls, serves
// the guest's tunnel, and freezes and thaws the computer. All that it holds can
// be dropped at any time, and is rebuilt by the next call.
package links

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// Links is the set of computers that this process has been asked about.
type Links struct {
	providers []provider.Provider
	queries   *store.Queries
	relayFor  func(computer string) http.Handler
	// sharedPlaces has a value for each connection that a computer has beyond its own few.
	sharedPlaces chan struct{}
	log          *slog.Logger

	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu        sync.Mutex
	computers map[string]*computer
}

// New returns an empty set. relayFor gives the handler of all that one computer sends through its tunnel.
// sharedBytes is the memory for the connections that the computers have beyond their own few.
func New(providers []provider.Provider, queries *store.Queries, relayFor func(string) http.Handler, sharedBytes int64, log *slog.Logger) *Links {
	l := &Links{providers: providers, queries: queries, relayFor: relayFor, log: log, computers: map[string]*computer{}}
	l.sharedPlaces = make(chan struct{}, sharedBytes/memoryPerConnection)
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// Close drops every link, and leaves the computers as they are.
func (l *Links) Close() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.work.Wait()
}

// Provider returns the one that a value of sandbox.provider chooses, or nil if it is not served here.
func (l *Links) Provider(name string) provider.Provider {
	for _, p := range l.providers {
		if p.Node().Provider == name {
			return p
		}
	}
	return nil
}

// HasTunnel reports whether a computer's model calls come out to this process.
func (l *Links) HasTunnel(ctx context.Context, name string) (bool, error) {
	c, err := l.get(ctx, name)
	if err != nil {
		return false, Repeatable(err)
	}
	return c.provider.Node().HasTunnel, nil
}

// Row reads a computer's row. One that is retired or gone gives a *provider.Lost.
func (l *Links) Row(ctx context.Context, name string) (store.ComputerGetRow, error) {
	row, err := l.queries.ComputerGet(ctx, name)
	switch {
	case postgres.NoRows(err):
		return row, &provider.Lost{}
	case err != nil:
		return row, fmt.Errorf("read the computer's row: %w", err)
	case l.Provider(row.Provider) == nil || row.NodeID != l.Provider(row.Provider).Node().ID:
		return row, fmt.Errorf("the computer is on node %s, which this sandboxd does not serve", row.NodeID)
	case row.Retired:
		return row, &provider.Lost{}
	}
	return row, nil
}

// Forget drops the link to a computer that is lost.
func (l *Links) Forget(name string) {
	l.mu.Lock()
	c := l.computers[name]
	l.mu.Unlock()
	if c != nil {
		c.forget(&provider.Lost{})
	}
}

// Names lists those in the set that are on one node.
func (l *Links) Names(node string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	names := make([]string, 0, len(l.computers))
	for name, c := range l.computers {
		if c.row.NodeID == node {
			names = append(names, name)
		}
	}
	return names
}

var errClosed = errors.New("sandboxd is shutting down")

func (l *Links) get(ctx context.Context, name string) (*computer, error) {
	l.mu.Lock()
	c := l.computers[name]
	l.mu.Unlock()
	if c != nil {
		return c, nil
	}
	row, err := l.Row(ctx, name)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return nil, errClosed
	}
	c = l.computers[name]
	if c == nil {
		c = newComputer(l, name, row)
		l.computers[name] = c
		l.work.Go(c.maintain)
	}
	return c, nil
}

// Repeatable gives an error that has no gRPC status the one that invites a repeat.
func Repeatable(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.Error(codes.Unavailable, err.Error())
}
