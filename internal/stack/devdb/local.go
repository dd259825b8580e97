package devdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// watchdog is a shell script that makes Postgres end with its owner, even one
// that is killed. Its standard input is a pipe whose other end only the owner
// holds. It forks a subshell that reads from the pipe, and then becomes the
// program that its arguments name. If the owner dies, the read meets the end of
// the pipe, and the subshell interrupts the program. If the program ends first,
// the owner writes a line, and the subshell exits without a signal.
const watchdog = `exec 9<&0 </dev/null; ( (read -r _ || kill -INT $$) <&9 3>&- 4>&- >/dev/null 2>&1 & ); exec "$@" 9<&-`

// local runs Postgres from this machine's binaries.
type local struct {
	Options
	password string
	user     account
	bin      string
	home     string // the one directory that belongs to user; it holds "data"

	process *os.Process
	exited  chan struct{}
}

func newLocal(ctx context.Context, opts Options, password string) (*local, error) {
	l := &local{Options: opts, password: password, home: filepath.Join(opts.Dir, "cluster")}
	major := 0
	version, err := os.ReadFile(filepath.Join(l.home, "data", "PG_VERSION"))
	if err == nil {
		major, err = strconv.Atoi(strings.TrimSpace(string(version)))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the Postgres version of the data: %w", err)
	}
	l.user, err = accountFor(l.home)
	if err != nil {
		return nil, err
	}
	l.bin, err = findBinaries(ctx, major, l.user)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(l.home, 0o700); err != nil {
		return nil, fmt.Errorf("create the cluster's directory: %w", err)
	}
	if err := l.user.own(l.home); err != nil {
		return nil, fmt.Errorf("give the cluster to an unprivileged user: %w", err)
	}
	if major == 0 {
		if err := l.create(ctx); err != nil {
			return nil, fmt.Errorf("create the embedded Postgres: %w", err)
		}
	}
	return l, nil
}

// path names an entry of home for a child. Another user may be unable to pass
// through home's parents, so it goes through the descriptor that it inherits.
func (l *local) path(name string) string {
	if l.user.credential != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(l.home, name)
}

// inherit waits until no earlier child is left, then hands cmd home as
// descriptor 3 and the server lock as 4. All that cmd forks shares that lock,
// so it is free exactly when they have all ended. Call release after cmd.Start.
func (l *local) inherit(ctx context.Context, cmd *exec.Cmd) (release func(), err error) {
	lock, err := l.awaitServerLock(ctx)
	if err != nil {
		return nil, err
	}
	home, err := os.Open(l.home)
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{home, lock}
	return func() {
		_ = home.Close()
		_ = lock.Close()
	}, nil
}

func (l *local) pidFile() string { return filepath.Join(l.home, "data", "postmaster.pid") }

func (l *local) awaitServerLock(ctx context.Context) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// A dead owner's server is normally shutting down already.
	patience := time.After(time.Second)
	for {
		lock, err := tryLock(filepath.Join(l.Dir, "server.lock"))
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return lock, err
		}
		select {
		case <-patience:
			content, _ := os.ReadFile(l.pidFile())
			firstLine, _, _ := strings.Cut(string(content), "\n")
			if pid, _ := strconv.Atoi(firstLine); pid > 1 {
				l.Log.Info("stopping a left-over Postgres", "pid", pid)
				_ = syscall.Kill(pid, syscall.SIGINT)
			}
		case <-ctx.Done():
			return nil, fmt.Errorf("wait for an earlier Postgres in %s to end: %w", l.Dir, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// create makes the cluster under another name first, so that "data" is never half made.
func (l *local) create(ctx context.Context) error {
	l.Log.Info("creating the embedded Postgres", "dir", l.Dir, "binaries", l.bin)
	cmd := l.user.command(ctx, filepath.Join(l.bin, "initdb"), "--pgdata", l.path("new"), "--pwfile", l.path("password"))
	cmd.Args = append(cmd.Args, initdbArgs...)
	if l.Settings["fsync"] == "off" {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	release, err := l.inherit(ctx, cmd)
	if err != nil {
		return err
	}
	defer release()
	home, err := os.OpenRoot(l.home)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := home.RemoveAll("new"); err != nil {
		return err
	}
	// The file may be root's, and initdb's user must read it. Other users cannot enter home.
	if err := errors.Join(home.WriteFile("password", []byte(l.password), 0o600), home.Chmod("password", 0o644)); err != nil {
		return err
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w: %s", errors.Join(ctx.Err(), err), lastLines(string(out)))
	}
	return errors.Join(home.Remove("password"), home.Rename("new", "data"))
}

func (l *local) start(ctx context.Context, port int) error {
	args := append([]string{"-c", watchdog, "sh", filepath.Join(l.bin, "postgres"), "-D", l.path("data")}, serverArgs(l.Settings, port)...)
	cmd := l.user.command(context.WithoutCancel(ctx), "/bin/sh", args...)
	release, err := l.inherit(ctx, cmd)
	if err != nil {
		return err
	}
	defer release()
	probe, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return fmt.Errorf("%w: %w", errPortTaken, err)
	}
	_ = probe.Close()
	// The lock shows that no server is left, while Postgres would believe a reused pid.
	if err := os.Remove(l.pidFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	logPath := filepath.Join(l.Dir, "postgres.log")
	_ = os.Rename(logPath, logPath+".1")
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	if err := l.launch(cmd); err != nil {
		return err
	}
	err = awaitReady(ctx, l.password, port, l.exited)
	if err == nil {
		return nil
	}
	_ = l.stop()
	output, _ := os.ReadFile(logPath)
	if strings.Contains(string(output), "Address already in use") {
		return errPortTaken
	}
	if errors.Is(err, errExited) {
		return fmt.Errorf("%w: %s", err, lastLines(string(output)))
	}
	return err
}

func (l *local) launch(cmd *exec.Cmd) error {
	stdin, ownerEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	cmd.Stdin = stdin
	if err := cmd.Start(); err != nil {
		_ = ownerEnd.Close()
		return err
	}
	exited := make(chan struct{})
	l.process = cmd.Process
	l.exited = exited
	go func() {
		defer close(exited)
		_ = cmd.Wait()
		_, _ = io.WriteString(ownerEnd, "\n")
		_ = ownerEnd.Close()
	}()
	return nil
}

func (l *local) stop() error {
	if l.process == nil {
		return nil
	}
	// SIGINT asks Postgres for a fast shutdown, and SIGQUIT for an immediate one.
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		_ = l.process.Signal(signal)
		select {
		case <-l.exited:
			l.process = nil
			return nil
		case <-time.After(stopTimeout):
		}
	}
	return fmt.Errorf("process %d does not end", l.process.Pid)
}
