package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// maxLineLength bounds, in characters, what a failure quotes of a guest's standard error.
const maxLineLength = 300

// Lost is the error for a computer that is gone or has ended.
type Lost struct {
	OutOfMemory bool
	// DiskFull says that it was stopped since its workspace on disk had passed its limit.
	DiskFull bool
	// ExitCode is the guest's, if it ended by itself; otherwise 0.
	ExitCode int
	// Stderr is the end of what such a guest wrote, or of what its runtime wrote instead. It is not trusted.
	Stderr string
	// Advice is the remedy for a host that refuses to run the guest, if the provider knows one.
	Advice string
	// Eviction is the cluster's reason, if it took the computer away.
	Eviction string
}

func (l *Lost) Error() string { return l.Unwrap().Error() }

// Unwrap returns the failure that users see.
func (l *Lost) Unwrap() error {
	how := "was stopped or removed"
	switch {
	case l.DiskFull:
		return failure.New(failure.WorkspaceFull, "the workspace grew past its limit, so the sandbox was stopped; write less to it, or raise sandbox.workspace_bytes")
	case l.Eviction != "":
		return failure.New(failure.ComputerEvicted, "the cluster evicted the sandbox (%s); send the message again, and the session goes on from its last completed run", l.Eviction)
	case l.OutOfMemory:
		return failure.New(failure.OutOfMemory, "the sandbox ran out of memory and was killed; raise sandbox.memory_bytes, which files count against too")
	case l.ExitCode != 0:
		how = fmt.Sprintf("ended with exit status %d", l.ExitCode)
	}
	return failure.New(failure.ComputerLost, "the computer %s; send the message again, and the session goes on from its last completed run", how)
}

// AtStart returns the failure that users see if a guest of the image has ended by itself before
// its first answer. A kernel's refusal to run it shows only in the last line of its standard error.
func (l *Lost) AtStart(image string) *failure.Error {
	text := strings.TrimSpace(l.Stderr)
	line := text[strings.LastIndex(text, "\n")+1:]
	how := fmt.Sprintf("ended at once, with exit status %d", l.ExitCode)
	if line != "" {
		how += fmt.Sprintf(" and the line %q", truncate.Characters(line, maxLineLength))
	}
	switch lower := strings.ToLower(line); {
	case strings.Contains(lower, "exec format error"):
		return failure.New(failure.GuestIncompatible,
			"the guest of the image %q %s; it is for another architecture, so make the image with `turnstead image build --platform` for the sandbox's host", image, how)
	case strings.Contains(lower, "operation not permitted"), strings.Contains(lower, "permission denied"):
		advice := cmp.Or(l.Advice, "look in the host's audit log for a denial by AppArmor, SELinux or seccomp, and check that any user may run "+layout.Guest)
		refusal := failure.New(failure.ComputerFailed, "the host does not let the guest of the image %q run: it %s; %s", image, how, advice)
		refusal.Retryable = false
		return refusal
	}
	return failure.New(failure.GuestIncompatible, "the guest of the image %q %s; make the image with `turnstead image build`", image, how)
}

// IsLost reports whether err is a *Lost.
func IsLost(err error) bool {
	_, ok := errors.AsType[*Lost](err)
	return ok
}
