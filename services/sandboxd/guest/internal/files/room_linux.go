package files

import (
	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/failure"
)

// DiskFull returns the failure for a workspace that has run out of room on a disk that it shares with others.
// It returns nil if the workspace has a file system of its own size, which a larger setting would cure.
func (f *Files) DiskFull() *failure.Error {
	var mount unix.Statfs_t
	if unix.Statfs(f.opts.Workspace, &mount) != nil || mount.Type == unix.TMPFS_MAGIC {
		return nil
	}
	// A file system that is made for one workspace may be somewhat larger, to hold its own tables.
	if int64(mount.Blocks)*mount.Bsize <= 2*f.opts.WorkspaceBytes {
		return nil
	}
	return failure.New(failure.WorkspaceFull, "the disk that holds %s is full; write less to it, or have the operator free space on the node", f.opts.Workspace)
}
