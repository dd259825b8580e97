// Package devdb runs the private Postgres cluster of `turnstead dev` and of tests.
//
// One process at a time owns a cluster's directory. The server listens on
// loopback only, asks for a random password, and ends when its owner does,
// however the owner ends. It runs from local binaries, or failing those in a
// container, with its data in a Docker volume.
package devdb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser = "turnstead"
	// startTimeout leaves room for crash recovery on a slow disk.
	startTimeout = 2 * time.Minute
	// stopTimeout is how long a server gets to shut down cleanly.
	stopTimeout  = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

// ErrInUse means that another Cluster, in this process or another, owns the directory.
var ErrInUse = errors.New("the embedded Postgres is in use by another process")

var errPortTaken = errors.New("another program took the port")

// Options configures a cluster.
type Options struct {
	// Dir holds the cluster. It is created if need be.
	Dir string
	// Settings are Postgres parameters, such as max_connections. They cannot change where it listens.
	Settings map[string]string
	// Log may be nil.
	Log *slog.Logger
}

// server is one way to run Postgres.
type server interface {
	// start returns once the server at port accepts connections.
	start(ctx context.Context, port int) error
	// stop does nothing if the server is not running.
	stop() error
}

// Cluster is a running Postgres. Its methods may be called concurrently.
type Cluster struct {
	password string
	port     int
	server   server

	mu   sync.Mutex
	lock *os.File // nil once stopped
}

// Start starts the cluster in opts.Dir, creating it the first time. ctx bounds only the start.
func Start(ctx context.Context, opts Options) (_ *Cluster, err error) {
	if opts.Dir == "" {
		return nil, errors.New("the embedded Postgres needs a directory")
	}
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	opts.Dir, err = filepath.Abs(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("resolve the Postgres directory: %w", err)
	}
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the Postgres directory: %w", err)
	}
	c := &Cluster{}
	c.lock, err = tryLock(filepath.Join(opts.Dir, "owner.lock"))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%s: %w; stop that one, use another data directory, or give both the same database_url", opts.Dir, ErrInUse)
	} else if err != nil {
		return nil, fmt.Errorf("lock the Postgres directory: %w", err)
	}
	defer func() {
		if err != nil {
			_ = c.lock.Close()
		}
	}()
	c.password, err = readOrCreateSecret(filepath.Join(opts.Dir, "password"))
	if err != nil {
		return nil, fmt.Errorf("keep the Postgres password: %w", err)
	}
	c.server, err = newServer(ctx, opts, c.password)
	if err != nil {
		return nil, err
	}
	if err := c.startOnFreePort(ctx, filepath.Join(opts.Dir, "port")); err != nil {
		return nil, err
	}
	opts.Log.Info("embedded Postgres is ready", "dir", opts.Dir, "port", c.port)
	return c, nil
}

// newServer prefers local binaries, except for data that is in a volume already.
func newServer(ctx context.Context, opts Options, password string) (server, error) {
	if _, err := os.Stat(filepath.Join(opts.Dir, volumeFile)); err == nil {
		return newContainer(ctx, opts, password)
	}
	l, err := newLocal(ctx, opts, password)
	if !errors.Is(err, errNoBinaries) {
		return l, err
	}
	c, err := newContainer(ctx, opts, password)
	if err != nil {
		return nil, fmt.Errorf("install Postgres %d or newer (apt-get install postgresql, or brew install postgresql@17) or set database_url: none was found, and running it in a container failed: %w", oldestMajor, err)
	}
	return c, nil
}

// startOnFreePort prefers the port of last time, so that a saved URL goes on working.
func (c *Cluster) startOnFreePort(ctx context.Context, portFile string) (err error) {
	saved, _ := os.ReadFile(portFile)
	c.port, _ = strconv.Atoi(strings.TrimSpace(string(saved)))
	for attempt := range 20 {
		if c.port <= 0 || attempt > 0 {
			// The port is below the ephemeral range, so that no outgoing connection takes it during a restart.
			c.port = 20000 + mathrand.IntN(12000)
		}
		err = c.server.start(ctx, c.port)
		if !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("start the embedded Postgres: %w", err)
	}
	if err := os.WriteFile(portFile, []byte(strconv.Itoa(c.port)+"\n"), 0o600); err != nil {
		return errors.Join(fmt.Errorf("keep the Postgres port: %w", err), c.server.stop())
	}
	return nil
}

// URL connects as the superuser to the database "postgres". It holds the password.
func (c *Cluster) URL() string { return connectionURL(c.password, c.port) }

// Restart drops every connection and starts the server again at the same URL.
func (c *Cluster) Restart(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lock == nil {
		return errors.New("restart the embedded Postgres: it has been stopped")
	}
	err := c.server.stop()
	if err == nil {
		err = c.server.start(ctx, c.port)
	}
	if err != nil {
		return fmt.Errorf("restart the embedded Postgres: %w", err)
	}
	return nil
}

// Stop shuts the server down and releases the directory. Further calls do nothing.
func (c *Cluster) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lock == nil {
		return nil
	}
	err := errors.Join(c.server.stop(), unlock(c.lock))
	c.lock = nil
	if err != nil {
		return fmt.Errorf("stop the embedded Postgres: %w", err)
	}
	return nil
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func connectionURL(password string, port int) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword(superuser, password), Host: loopback(port), Path: "postgres", RawQuery: "sslmode=disable"}
	return u.String()
}

// serverArgs puts the address last, where it overrides the user's settings.
func serverArgs(settings map[string]string, port int) []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+settings[name])
	}
	return append(args, "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "port="+strconv.Itoa(port))
}

var initdbArgs = []string{"--username", superuser, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C"}

var errExited = errors.New("the server exited")

// awaitReady returns errExited if exited is closed before the server accepts a connection.
func awaitReady(ctx context.Context, password string, port int, exited <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		attempt, cancelAttempt := context.WithTimeout(ctx, 5*time.Second)
		conn, err := pgconn.Connect(attempt, connectionURL(password, port))
		cancelAttempt()
		if err == nil {
			return conn.Close(ctx)
		}
		const invalidPassword = "28P01"
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == invalidPassword {
			return errors.New(`the server refuses the password in its directory's file "password"; restore that file, or use a new data directory`)
		}
		select {
		case <-exited:
			return errExited
		case <-ctx.Done():
			return fmt.Errorf("wait for the server: %w (last attempt: %w)", ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}

// tryLock fails with EWOULDBLOCK if the file is locked. The lock lasts until
// unlock, or until every process that has the descriptor has closed it.
func tryLock(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// unlock is explicit because a child between fork and exec shares the descriptor.
func unlock(f *os.File) error {
	return errors.Join(syscall.Flock(int(f.Fd()), syscall.LOCK_UN), f.Close())
}

// readOrCreateSecret returns the random text in the file, writing it first if there is none.
func readOrCreateSecret(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if secret := strings.TrimSpace(string(kept)); secret != "" {
		return secret, nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	secret := rand.Text()
	_, err = f.WriteString(secret + "\n")
	return secret, errors.Join(err, f.Sync(), f.Close())
}

// lastLines is the end of a program's output, on one line.
func lastLines(output string) string {
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
	return strings.Join(lines[max(0, len(lines)-4):], "; ")
}
