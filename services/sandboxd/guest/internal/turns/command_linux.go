package turns

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxArgument is within the kernel's limit on one argument. A longer script goes through a pipe.
	maxArgument = 100 << 10
	// lingerLimit lets a child such as `> >(tee log)` finish writing after the shell has gone.
	lingerLimit = 250 * time.Millisecond
)

// runCommand takes a command turn to its result, and leaves the workload stopped.
func (r *Runner) runCommand(t *Turn, rd *round) *guestv1.TurnResult {
	req := t.req
	out := &commandOutput{emit: t.log.Append, secrets: slices.Collect(maps.Values(req.GetSecrets()))}
	switch {
	case req.GetClone() != nil:
		out.stage = "clone"
	case req.GetSetup():
		out.stage = "setup"
	}
	limits := workload.ReadLimits()

	end, err := r.execute(t, out)
	shortage := r.shortage(limits)
	if shortage != nil {
		out.warn(string(shortage.Reason) + ": " + shortage.Message)
	}
	r.afterTurn(out.warn)
	if err == nil {
		err = cmp.Or(r.verifyUnchanged(rd.bystanders(), "the command"), r.verifyRoomLeft())
	}

	result := &guestv1.TurnResult{Content: out.content(), Usage: &apiv1.Usage{}}
	if err != nil {
		cause, ok := failure.From(err)
		if !ok {
			cause = cmp.Or(shortage, failure.New(failure.ComputerFailed, "the command could not start (%v); run it again", err))
		}
		result.Failure = cause.Proto()
		return result
	}
	result.ExitCode = new(int32(end.code))
	result.StopReason = end.stopReason
	result.Cloned = end.cloned
	result.PushedCommit = end.pushedCommit
	result.ConversationId = req.GetConversationId()
	return result
}

// commandEnd is how a command has ended.
type commandEnd struct {
	code       int
	stopReason string
	// Each of these is set by its own kind of turn.
	cloned       *guestv1.Cloned
	pushedCommit string
}

// execute runs the shell or git, and returns once nothing that it started is left.
func (r *Runner) execute(t *Turn, out *commandOutput) (end commandEnd, err error) {
	req := t.req
	if _, _, err := r.stageAttachments(req); err != nil {
		return end, err
	}
	switch {
	case req.GetClone() != nil:
		return r.clone(t, out)
	case req.GetPush() != nil:
		return r.push(t, out)
	}
	env, err := r.envOf(req.GetAgent())
	if err != nil {
		return end, err
	}
	// Only the workspace is kept of a setup, so no turn may find anything else of it.
	if secrets := req.GetSecrets(); len(secrets) > 0 || req.GetSetup() {
		home, err := r.isolate()
		if err != nil {
			return end, err
		}
		defer files.RemoveTree(home)
		env = atHome(environment.With(env, secrets), home)
	}
	command, err := r.startShell(req.GetCommand(), env, req.GetSetup())
	if err != nil {
		return end, err
	}
	return r.await(t, command, out.startReading(command, nil), out)
}

func atHome(env []string, home string) []string {
	return environment.With(env, map[string]string{"HOME": home, "TMPDIR": home})
}

// await returns once a command has ended or had its time, and nothing that it started is left.
func (r *Runner) await(t *Turn, command *workload.Command, drained <-chan struct{}, out *commandOutput) (end commandEnd, err error) {
	defer command.Close()
	r.opts.Files.Share(func() { end.stopReason, err = awaitCommand(t, command, drained) })
	// A shell that still runs has had its time, and is not a leftover.
	stop := r.KillWorkload
	select {
	case <-command.Exited():
		stop = r.StopWorkload
	default:
	}
	// This ends whatever still holds the pipes open, so the readers will reach their ends.
	stopErr := stop()
	if stopErr != nil {
		command.Close()
	} else {
		<-command.Exited()
		end.code = command.ExitCode()
	}
	<-drained
	return end, cmp.Or(stopErr, out.err, err)
}

// awaitCommand returns once the shell has ended, or has had its time.
func awaitCommand(t *Turn, command *workload.Command, drained <-chan struct{}) (stopReason string, err error) {
	var expired <-chan time.Time
	limit := time.Duration(min(t.req.GetCommand().GetTimeoutSeconds(), 1e9) * float64(time.Second))
	if limit > 0 {
		expired = time.After(limit)
	}
	select {
	case <-expired:
		return "", failure.New(failure.Timeout, "the command did not end within %v, so the session does not get its changes; give it a longer timeout", limit)
	case <-command.Exited():
	case <-t.steering.Interrupted():
		stopReason = harness.Interrupted
		command.Terminate()
		select {
		case <-command.Exited():
		case <-time.After(interruptGrace):
			return stopReason, nil
		}
	}
	select {
	case <-drained:
	case <-time.After(lingerLimit):
	}
	return stopReason, nil
}

// isolate readies the computer for a command that must run alone, and returns a home
// directory for it, which the caller must remove.
func (r *Runner) isolate() (home string, err error) {
	// Any process of the same user could read the command's environment.
	for _, a := range r.agents {
		a.harness.Close()
	}
	if err := r.KillWorkload(); err != nil {
		return "", err
	}
	// Tools keep credentials in the home directory, and take their settings from it.
	home, err = os.MkdirTemp(layout.Home, ".command-")
	if err != nil {
		return "", fmt.Errorf("make its home directory: %w", err)
	}
	environment.PrepareHome(home)
	return home, nil
}

func (r *Runner) startShell(spec *apiv1.Command, env []string, stopAtError bool) (*workload.Command, error) {
	script := bom.Strip(spec.GetScript())
	// A script whose every line ends in CRLF was written on Windows, and bash would choke on the CRs.
	if strings.Count(script, "\r\n") == strings.Count(script, "\n") {
		script = strings.ReplaceAll(script, "\r\n", "\n")
	}
	input := spec.GetStdin()
	if len(script) > maxArgument {
		input = script
		script = `eval "$(</dev/stdin)"`
	}
	argv := []string{"bash"}
	if stopAtError {
		argv = append(argv, "-e", "-o", "pipefail")
	}
	command, err := r.start(env, slices.Concat(argv, []string{"-c", "--", script, "bash"}, spec.GetArgs()), input)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, failure.New(failure.GuestIncompatible, "the image has no `bash` on its PATH; make it with `turnstead image build`")
	}
	return command, err
}

// start starts a program in the workspace, and gives it its input.
func (r *Runner) start(env, argv []string, input string) (*workload.Command, error) {
	command, err := r.opts.Processes.StartCommand(r.opts.Workspace, env, argv)
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.WriteString(command.Stdin, input)
		_ = command.Stdin.Close()
	}()
	return command, nil
}
