// Package launch runs the turnstead program as a server, for the demo and for tests.
package launch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
)

// Key is the model key that launched servers hold, in the variable KeyVariable.
const (
	KeyVariable = "SCRIPTED_MODEL_KEY"
	Key         = "sk-scripted-4f9d2c71e8b6"
)

// ready matches what `dev` and `serve` print once they are, and finds the HTTP address if there is one.
var ready = regexp.MustCompile(`(?:ready on http://|msg=ready .*?(?:http=|$))(\S*)`)

// Environment is all that a launched program sees: the way to the engine, and a dummy key.
func Environment() []string {
	env := []string{KeyVariable + "=" + Key, "AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null"}
	for _, name := range strings.Fields("PATH HOME TMPDIR DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS DOCKER_TLS_VERIFY") {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Server is a running `turnstead dev` or `turnstead serve`.
type Server struct {
	// URL is empty unless it has a gateway.
	URL string

	cmd    *exec.Cmd
	exited chan struct{}
	err    error

	mu  sync.Mutex
	log strings.Builder
}

// Start runs the program with Environment and env, and returns once it is ready.
func Start(ctx context.Context, program string, env []string, args ...string) (*Server, error) {
	s := &Server{cmd: exec.CommandContext(context.WithoutCancel(ctx), program, args...), exited: make(chan struct{})}
	s.cmd.Env = append(Environment(), env...)
	output, err := s.cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	address := make(chan string, 1)
	go s.read(output, address)
	select {
	case found := <-address:
		if found != "" {
			s.URL = "http://" + found
		}
		return s, nil
	case <-s.exited:
		return nil, fmt.Errorf("turnstead %s ended (%w):\n%s", args[0], s.err, s.Log())
	case <-ctx.Done():
		_ = s.Stop()
		return nil, ctx.Err()
	}
}

func (s *Server) read(output io.Reader, address chan<- string) {
	defer close(s.exited)
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		s.mu.Lock()
		s.log.WriteString(line)
		s.mu.Unlock()
		if match := ready.FindStringSubmatch(strings.TrimSpace(line)); match != nil && address != nil {
			address <- match[1]
			address = nil
		}
		if err != nil {
			s.err = s.cmd.Wait()
			return
		}
	}
}

// Log returns all that it has written to stderr.
func (s *Server) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// Pid returns its process id.
func (s *Server) Pid() int { return s.cmd.Process.Pid }

// Signal does nothing once it has ended.
func (s *Server) Signal(signal syscall.Signal) { _ = s.cmd.Process.Signal(signal) }

// Stop asks it to end, and returns how it did.
func (s *Server) Stop() error {
	s.Signal(syscall.SIGTERM)
	s.Signal(syscall.SIGCONT)
	<-s.exited
	return s.err
}

// Kill ends it at once.
func (s *Server) Kill() {
	s.Signal(syscall.SIGKILL)
	<-s.exited
}
