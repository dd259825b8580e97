package turns

import (
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// shortage names the limit of the sandbox that the workload has run into since before, if any.
func (r *Runner) shortage(before workload.Limits) *failure.Error {
	now := workload.ReadLimits()
	if now.MemoryKills > before.MemoryKills {
		return failure.New(failure.OutOfMemory, "the sandbox ran out of memory, and a process was killed; raise sandbox.memory_bytes, which files count against too")
	}
	if now.RefusedForks > before.RefusedForks {
		return failure.New(failure.OutOfProcesses, "the sandbox ran out of processes; raise sandbox.max_processes, which threads count against too")
	}
	mounts := []struct{ path, setting string }{
		{r.opts.Runtime, "runtime"}, {r.opts.Workspace, "workspace"}, {layout.Tmp, "tmp"}, {layout.Home, "home"},
	}
	for _, mount := range mounts {
		if workload.Full(mount.path) {
			return r.errFull(mount.path, mount.setting)
		}
	}
	return nil
}

// verifyRoomLeft fails a turn that has filled the workspace. Its files may have
// been cut short, and a session that kept them could not write again.
func (r *Runner) verifyRoomLeft() error {
	if workload.Full(r.opts.Workspace) {
		return r.errFull(r.opts.Workspace, "workspace")
	}
	return nil
}

func (r *Runner) errFull(path, setting string) *failure.Error {
	if shared := r.opts.Files.DiskFull(); shared != nil && path == r.opts.Workspace {
		return shared
	}
	return failure.New(failure.WorkspaceFull, "%s is full; write less to it, or raise sandbox.%s_bytes", path, setting)
}
