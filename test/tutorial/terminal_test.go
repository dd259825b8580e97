//go:build integration

package tutorial

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience only keeps a broken test from hanging.
const patience = 5 * time.Minute

// terminal is where the reader types: a directory and an environment.
type terminal struct {
	dir string
	env []string
}

// command gives the step a process group of its own, as a shell would. The whole group is killed when ctx ends.
func (term terminal) command(ctx context.Context, s step) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", s.script)
	cmd.Dir = term.dir
	cmd.Env = term.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run takes a step that ends by itself, and checks what it prints.
func (term terminal) run(t *testing.T, s step) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	output, err := term.command(ctx, s).CombinedOutput()
	t.Logf("$ %s%s", s.script, output)
	if err != nil {
		t.Fatalf("that command failed: %v", err)
	}
	if !s.printed(string(output)) {
		t.Fatalf("the page says that it prints:\n%s", s.output)
	}
}

// serve starts a step that goes on running, and returns once it has printed what
// the page shows. stop presses Ctrl-C, and waits until all of its processes have
// ended. It is called at the end of the test too.
func (term terminal) serve(t *testing.T, s step) (stop func()) {
	t.Helper()
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := term.command(context.WithoutCancel(t.Context()), s)
	cmd.Stdout = to
	cmd.Stderr = to
	err = cmd.Start()
	_ = to.Close()
	if err != nil {
		t.Fatal(err)
	}

	var output strings.Builder
	ready := make(chan struct{})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		lines := bufio.NewReader(from)
		for !s.printed(output.String()) {
			line, err := lines.ReadString('\n')
			output.WriteString(line)
			if err != nil {
				return
			}
		}
		close(ready)
		// The pipe ends when the last process has closed it, which may be after bash has exited.
		_, _ = io.Copy(&output, lines)
	}()

	stop = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
		select {
		case <-ended:
		case <-time.After(patience):
			t.Error("the server did not stop at Ctrl-C")
			_ = cmd.Cancel()
		}
		_ = from.Close()
		<-ended
		// An interrupted shell has no exit code worth checking.
		_ = cmd.Wait()
		t.Logf("$ %s%s", s.script, &output)
	})
	t.Cleanup(stop)

	select {
	case <-ready:
	case <-ended:
		t.Fatalf("the server ended before it printed:\n%s", s.output)
	case <-time.After(patience):
		t.Fatalf("the server did not print:\n%s", s.output)
	}
	return stop
}
