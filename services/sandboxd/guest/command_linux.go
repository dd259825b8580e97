package guest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/eventlog"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mask"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxArgument is within the kernel's limit on one argument. A longer script goes through a pipe.
	maxArgument = 100 << 10
	// lingerLimit lets a child such as `> >(tee log)` finish writing after the shell has gone.
	lingerLimit = 250 * time.Millisecond
	// gatherPause after a short read joins a program's small writes into fewer events.
	gatherPause = 5 * time.Millisecond
)

// commandStarter starts the shell of a command turn.
type commandStarter interface {
	StartCommand(dir string, env, argv []string) (*workload.Command, error)
}

// runCommand takes a command turn to its result, and leaves the workload stopped.
func (g *guest) runCommand(req *guestv1.StartTurnRequest, log *eventlog.Log) *guestv1.TurnResult {
	g.files.Lock()
	defer g.files.Unlock()
	g.trim.Stop()
	defer g.trim.Reset(trimDelay)

	out := &commandOutput{emit: log.Append, secrets: slices.Collect(maps.Values(req.GetSecrets()))}
	limits, conversations := workload.ReadLimits(), g.conversationSizes()
	code, err := g.execute(req, out)
	shortage := g.shortage(limits)
	if shortage != nil {
		out.warn(string(shortage.Reason) + ": " + shortage.Message)
	}
	g.afterTurn(out.warn)
	if err == nil {
		err = cmp.Or(g.conversationsIntact(conversations, "the command"), g.roomLeft())
	}
	result := &guestv1.TurnResult{Content: out.text(), Usage: &apiv1.Usage{}}
	if err == nil {
		result.ExitCode, result.ConversationId = new(int32(code)), req.GetConversationId()
		return result
	}
	cause, ok := failure.From(err)
	if !ok {
		cause = cmp.Or(shortage, failure.New(failure.ComputerFailed, "the command could not start (%v); run it again", err))
	}
	result.Failure = cause.Proto()
	return result
}

// execute runs the shell, and returns once nothing that it started is left.
func (g *guest) execute(req *guestv1.StartTurnRequest, out *commandOutput) (code int, err error) {
	if _, _, err := g.stage(req); err != nil {
		return 0, err
	}
	env := g.env
	if secrets := req.GetSecrets(); len(secrets) > 0 {
		// Any process of the same user could read the command's environment.
		for _, a := range g.agents {
			a.harness.Close()
		}
		if err := g.settle(); err != nil {
			return 0, err
		}
		// Tools keep credentials in the home directory, and take their settings from it.
		home, err := os.MkdirTemp(layout.Home, ".command-")
		if err != nil {
			return 0, fmt.Errorf("make its home directory: %w", err)
		}
		defer removeTree(home)
		furnishHome(home)
		private := maps.Clone(secrets)
		private["HOME"], private["TMPDIR"] = home, home
		env = workloadEnv(env, private)
	}
	command, err := g.startShell(req.GetCommand(), env)
	if err != nil {
		return 0, err
	}
	defer command.Close()
	drained := out.copy(command)

	var expired <-chan time.Time
	limit := time.Duration(min(req.GetCommand().GetTimeoutSeconds(), 1e9) * float64(time.Second))
	if limit > 0 {
		expired = time.After(limit)
	}
	select {
	case <-expired:
		err = failure.New(failure.Timeout, "the command did not end within %v, and nothing that it changed is kept; give it a longer timeout", limit)
	case <-command.Exited():
		code = command.ExitCode()
		select {
		case <-drained:
		case <-time.After(lingerLimit):
		}
	}
	// This ends whatever still holds the pipes, and what they hold can then be read at leisure.
	if unsettled := g.settle(); unsettled != nil {
		err = unsettled
		command.Close()
	}
	<-drained
	return code, err
}

func (g *guest) startShell(spec *apiv1.Command, env []string) (*workload.Command, error) {
	script := bom.Strip(spec.GetScript())
	if strings.Count(script, "\r\n") == strings.Count(script, "\n") {
		script = strings.ReplaceAll(script, "\r\n", "\n")
	}
	input := spec.GetStdin()
	if len(script) > maxArgument {
		script, input = `eval "$(</dev/stdin)"`, script
	}
	command, err := g.commands.StartCommand(g.workspace, env, append([]string{"bash", "-c", "--", script, "bash"}, spec.GetArgs()...))
	if errors.Is(err, exec.ErrNotFound) {
		return nil, failure.New(failure.GuestIncompatible, "the image has no `bash` on its PATH; make it with `turnstead image build`")
	} else if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.WriteString(command.Stdin, input)
		_ = command.Stdin.Close()
	}()
	return command, nil
}

// removeTree removes a directory, even if parts of it are read-only.
func removeTree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// commandOutput turns what a command writes into events, less its secrets.
type commandOutput struct {
	// emit blocks while the log is full, and so in the end does the command.
	emit    func(*apiv1.RunEvent)
	secrets []string

	mu    sync.Mutex
	start []byte
	cut   bool
}

// copy reads both outputs, and closes the channel at their ends.
func (o *commandOutput) copy(command *workload.Command) <-chan struct{} {
	var readers sync.WaitGroup
	readers.Go(func() { o.read(command.Stdout, false) })
	readers.Go(func() { o.read(command.Stderr, true) })
	drained := make(chan struct{})
	go func() {
		readers.Wait()
		close(drained)
	}()
	return drained
}

func (o *commandOutput) read(from io.Reader, stderr bool) {
	masker := mask.New(o.secrets)
	for buffer := make([]byte, layout.MaxField); ; {
		n, err := from.Read(buffer)
		for data := range slices.Chunk(masker.Next(buffer[:n], err != nil), layout.MaxField) {
			o.write(data, stderr)
		}
		if err != nil {
			return
		}
		if n < len(buffer)/16 {
			time.Sleep(gatherPause)
		}
	}
}

func (o *commandOutput) write(data []byte, stderr bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	kept := data[:min(len(data), layout.MaxContent-len(o.start))]
	o.start, o.cut = append(o.start, kept...), o.cut || len(kept) < len(data)
	o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Output{Output: &apiv1.CommandOutput{Data: data, Stderr: stderr}}})
}

func (o *commandOutput) warn(text string) {
	harness.NewOutput(o.emit).Warn(string(mask.New(o.secrets).Next([]byte(text), true)))
}

// text returns the start of the output, and warns if that is not all of it.
func (o *commandOutput) text() string {
	if o.cut {
		o.warn("the run's content has only the first 1 MiB of the output; its events have the rest")
	}
	return truncate.Bytes(strings.ReplaceAll(strings.ToValidUTF8(string(o.start), "\uFFFD"), "\x00", "\uFFFD"), layout.MaxContent)
}
