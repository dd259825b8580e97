package turns

import (
	"bytes"
	"cmp"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/environment"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/git"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func (r *Runner) clone(t *Turn, out *commandOutput) (commandEnd, error) {
	end, report, err := r.runGit(t, out, &guestv1.GitTask{Clone: t.req.GetClone()}, failure.CloneFailed)
	end.cloned = report.GetCloned()
	return end, err
}

// push commits in one process and pushes in another. The commit may run the workspace's
// filters. All that they have started is gone before the process that has the ticket begins.
func (r *Runner) push(t *Turn, out *commandOutput) (commandEnd, error) {
	task := &guestv1.GitTask{Push: t.req.GetPush()}
	end, report, err := r.runGit(t, out, task, failure.PushFailed)
	if err != nil || end.stopReason != "" {
		return end, err
	}
	task.Committed = cmp.Or(report.GetCommitted(), &guestv1.Committed{})
	task.Ticket = authority.PushTicket(r.opts.Secret, t.req.GetRunId())
	end, report, err = r.runGit(t, out, task, failure.PushFailed)
	end.pushedCommit = report.GetCommitted().GetCommit()
	return end, err
}

// runGit runs the guest's own program on a task, alone and in a new home. The report is nil if the turn was interrupted.
func (r *Runner) runGit(t *Turn, out *commandOutput, task *guestv1.GitTask, reason failure.Reason) (end commandEnd, _ *guestv1.GitReport, _ error) {
	input, err := proto.Marshal(task)
	if err != nil {
		return end, nil, err
	}
	home, err := r.isolate()
	if err != nil {
		return end, nil, err
	}
	defer files.RemoveTree(home)
	env, err := r.envOf(t.req.GetAgent())
	if err != nil {
		return end, nil, err
	}
	env = environment.WithoutWorkspace(env, r.opts.Workspace, r.opts.Runtime, layout.Home, layout.Tmp, layout.Shm)
	command, err := r.start(atHome(env, home), []string{layout.Guest, git.Mode}, string(input))
	if err != nil {
		return end, nil, err
	}
	var answer bytes.Buffer
	end, err = r.await(t, command, out.startReading(command, &answer), out)
	if err != nil || end.stopReason != "" {
		return end, nil, err
	}
	report := &guestv1.GitReport{}
	if end.code != 0 || proto.Unmarshal(answer.Bytes(), report) != nil {
		return end, nil, fmt.Errorf("git's task ended with the code %d and no report", end.code)
	}
	for _, warning := range report.GetWarnings() {
		out.warn(warning)
	}
	if report.GetFailure() == "" {
		return end, report, nil
	}
	// Git shows only the status of a refused connection.
	message := report.GetFailure()
	for _, refusal := range r.opts.TakeWarnings() {
		message += "; " + refusal
	}
	return end, nil, failure.New(reason, "%s", message)
}
