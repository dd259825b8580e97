package devdb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pair is a primary with a streaming standby, for tests of failover. The two can
// change places any number of times, and each keeps its URL. It needs local
// binaries. Its methods may be called concurrently.
type Pair struct {
	options [2]Options

	mu      sync.Mutex
	servers [2]*Cluster
	primary int
}

// StartPair makes both servers in opts.Dir, which must be new. Server 0 is the primary.
func StartPair(ctx context.Context, opts Options) (*Pair, error) {
	settings := map[string]string{"wal_keep_size": "256MB", "wal_retrieve_retry_interval": "50ms"}
	maps.Copy(settings, opts.Settings)
	p := &Pair{}
	for i := range p.options {
		p.options[i] = Options{Dir: filepath.Join(opts.Dir, fmt.Sprint(i)), Settings: settings, Log: opts.Log}
	}
	if err := p.create(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start a primary and a standby: %w", err), p.Stop())
	}
	return p, nil
}

func (p *Pair) create(ctx context.Context) error {
	// The files of a server that has been shut down are a base backup.
	if err := p.start(ctx, 0); err != nil {
		return err
	}
	if err := p.servers[0].Stop(); err != nil {
		return err
	}
	if err := os.CopyFS(p.options[1].Dir, os.DirFS(p.options[0].Dir)); err != nil {
		return err
	}
	err := errors.Join(os.Chmod(p.options[1].Dir, 0o700), os.Chmod(p.dataDir(1), 0o700), os.Remove(filepath.Join(p.options[1].Dir, "port")))
	if err != nil {
		return err
	}
	if err := p.start(ctx, 0); err != nil {
		return err
	}
	return p.startStandby(ctx)
}

func (p *Pair) dataDir(i int) string { return filepath.Join(p.options[i].Dir, "cluster", "data") }

func (p *Pair) start(ctx context.Context, i int) error {
	started, err := Start(ctx, p.options[i])
	if err != nil {
		return err
	}
	before := p.servers[i]
	p.servers[i] = started
	if before != nil && before.port != started.port {
		return errPortTaken
	}
	return nil
}

func (p *Pair) startStandby(ctx context.Context) error {
	standby := 1 - p.primary
	source := fmt.Appendf(nil, "primary_conninfo = '%s'\n", p.servers[p.primary].URL())
	err := errors.Join(
		os.WriteFile(filepath.Join(p.dataDir(standby), "postgresql.auto.conf"), source, 0o600),
		os.WriteFile(filepath.Join(p.dataDir(standby), "standby.signal"), nil, 0o600))
	if err != nil {
		return err
	}
	return p.start(ctx, standby)
}

// URL is that of server 0 or 1.
func (p *Pair) URL(i int) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.servers[i].URL()
}

// Primary says which server is the primary.
func (p *Pair) Primary() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.primary
}

// Restart restarts the primary.
func (p *Pair) Restart(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.servers[p.primary].Restart(ctx)
}

// Failover stops the primary, promotes the standby, and starts the old primary as its
// standby. No commit is lost, since a primary sends all that it has before it stops.
func (p *Pair) Failover(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.awaitStreaming(ctx); err != nil {
		return err
	}
	if err := p.promote(ctx); err != nil {
		return err
	}
	return p.startStandby(ctx)
}

// FailoverLosing is Failover to a standby that lacks all that is committed while
// lost runs. The old primary cannot follow it, so this leaves the pair with no standby.
func (p *Pair) FailoverLosing(ctx context.Context, lost func()) error {
	standby := 1 - p.Primary()
	p.mu.Lock()
	err := p.awaitStreaming(ctx)
	if err == nil {
		// A standby that is shut down stops receiving, and starts again with what it has.
		err = p.servers[standby].Stop()
	}
	p.mu.Unlock()
	if err != nil {
		return err
	}
	lost()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.servers[p.primary].Stop(); err != nil {
		return err
	}
	if err := p.start(ctx, standby); err != nil {
		return err
	}
	return p.promote(ctx)
}

// awaitStreaming returns once the standby has all that the primary had written when it was called.
func (p *Pair) awaitStreaming(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.servers[p.primary].URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var position string
	err = conn.QueryRow(ctx, "SELECT pg_current_wal_flush_lsn()::text").Scan(&position)
	for caughtUp := false; err == nil; time.Sleep(pollInterval) {
		const query = "SELECT EXISTS (SELECT FROM pg_stat_replication WHERE state = 'streaming' AND flush_lsn >= $1::text::pg_lsn)"
		err = conn.QueryRow(ctx, query, position).Scan(&caughtUp)
		if caughtUp {
			return nil
		}
	}
	return fmt.Errorf("wait for the standby: %w", err)
}

// promote stops the primary, and puts the standby in its place.
func (p *Pair) promote(ctx context.Context) error {
	if err := p.servers[p.primary].Stop(); err != nil {
		return err
	}
	p.primary = 1 - p.primary
	conn, err := pgx.Connect(ctx, p.servers[p.primary].URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var promoted bool
	if err := conn.QueryRow(ctx, "SELECT pg_promote()").Scan(&promoted); err != nil {
		return fmt.Errorf("promote the standby: %w", err)
	}
	if !promoted {
		return errors.New("the standby was not promoted within a minute")
	}
	return nil
}

// Stop stops both servers.
func (p *Pair) Stop() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.servers {
		if server != nil {
			err = errors.Join(err, server.Stop())
		}
	}
	return err
}
