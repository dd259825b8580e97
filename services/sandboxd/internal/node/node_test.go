package node_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/node"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// buggyProvider has two computers that no row accounts for, and panics when it removes the first.
type buggyProvider struct {
	provider.Provider
	destroyed chan string
}

func (buggyProvider) Node() provider.Node {
	return provider.Node{ID: "n", Name: "n", Provider: "docker"}
}

func (buggyProvider) List(context.Context) ([]string, error) { return []string{"first", "second"}, nil }

func (p buggyProvider) Destroy(_ context.Context, name string) error {
	if name == "first" {
		panic("a bug")
	}
	p.destroyed <- name
	return nil
}

func TestSweepGoesOnAfterAPanicInOneRemoval(t *testing.T) {
	cfg := pgtest.Config(t, "")
	queries := store.New(pgtest.Open(t, cfg))
	log := slog.New(slog.DiscardHandler)
	p := buggyProvider{destroyed: make(chan string, 1)}
	set := links.New([]provider.Provider{p}, queries, nil, 0, log)
	defer set.Close()
	n, err := node.Register(t.Context(), cfg, "127.0.0.1:1", p, set, queries, log)
	if err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	var sweeping sync.WaitGroup
	sweeping.Go(func() { n.Sweep(ctx) })
	if name := <-p.destroyed; name != "second" {
		t.Errorf("the sweep removed %q", name)
	}
	cancel()
	sweeping.Wait()
}
