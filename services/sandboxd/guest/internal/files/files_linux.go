// Package files looks after what a computer saves: the workspace and the agents'
// conversations. It lets one turn, capture or restore use them at a time, knows
// which checkpoint they equal, and moves checkpoints in and out in pieces. Reading
// and writing the tree itself, and detecting what has changed, is package live's job.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files/live"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/memory"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// Options say where the files are.
type Options struct {
	Workspace string
	// Runtime is the mount that holds the conversations. Nothing else in it is saved.
	Runtime string
	// Scratch lists the other directories that the workload writes to. They are not saved.
	Scratch []string
	// WorkspaceBytes and RuntimeBytes are the sizes of the two mounts.
	WorkspaceBytes, RuntimeBytes int64
	// Trimmer is told when the files are in use, which is when the guest is busy.
	Trimmer *memory.Trimmer
}

// Files are one computer's saved files.
type Files struct {
	// Conversations may be used by whoever holds the lock.
	Conversations *Conversations

	opts  Options
	tree  *live.Tree
	inUse sync.Mutex

	rootMu sync.Mutex
	root   snapshot.Hash
}

// Open starts to track the files of a new computer.
func Open(opts Options) (*Files, error) {
	conversations := filepath.Join(opts.Runtime, "conversations")
	if err := os.MkdirAll(conversations, 0o755); err != nil {
		return nil, err
	}
	tree, err := live.Open(live.Options{
		Workspace:      opts.Workspace,
		Conversations:  conversations,
		Limits:         snapshot.Limits{Bytes: opts.WorkspaceBytes + opts.RuntimeBytes},
		WorkspaceBytes: opts.WorkspaceBytes,
		UID:            layout.WorkloadUID,
		GID:            layout.WorkloadUID,
	})
	if err != nil {
		return nil, err
	}
	return &Files{Conversations: newConversations(conversations, tree), opts: opts, tree: tree}, nil
}

// Lock waits until nothing else uses the files. A turn holds the lock from its start to
// its end, except in Share. Capture, Savepoint and StartRestore take it by themselves.
func (f *Files) Lock() {
	f.inUse.Lock()
	f.opts.Trimmer.Busy()
}

// Unlock undoes Lock.
func (f *Files) Unlock() {
	f.opts.Trimmer.Idle()
	f.inUse.Unlock()
}

// Share gives up the lock while only the workload uses the files, so that savepoints can be taken.
func (f *Files) Share(during func()) {
	f.inUse.Unlock()
	defer f.inUse.Lock()
	during()
}

// Root is the hash of the checkpoint that the files equal. It is zero on a new
// computer, and from ForgetRoot until the next capture that is not partial.
func (f *Files) Root() snapshot.Hash {
	f.rootMu.Lock()
	defer f.rootMu.Unlock()
	return f.root
}

// ForgetRoot must be called before anything changes the files. The caller first
// cancels any capture that is under way, so that this cannot set the root again.
func (f *Files) ForgetRoot() { f.setRoot(snapshot.Hash{}) }

func (f *Files) setRoot(root snapshot.Hash) {
	f.rootMu.Lock()
	defer f.rootMu.Unlock()
	f.root = root
}

// markSaved follows a capture or a restore. It measures the conversations, which it cannot do while a mode closes them.
func (f *Files) markSaved() {
	f.RestoreRuntimeAccess()
	f.Conversations.markSaved()
}

// RemoveGitLocks removes the locks that killed git commands have left in the workspace,
// and returns warnings that name them. The workload must have been settled.
func (f *Files) RemoveGitLocks() []string { return f.tree.RemoveGitLocks() }

// RemoveTree removes a directory, even if parts of it are read-only.
func RemoveTree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// explain gives the error of a capture or a restore its reason. The verb is "saved", "restored" or "updated".
func (f *Files) explain(verb string, err error) error {
	switch {
	case failure.Is(err, failure.InternalError):
		cause, _ := failure.From(err)
		return cause
	case errors.Is(err, snapshot.ErrLimit):
		return failure.New(failure.CheckpointTooLarge, "the session's files could not be %s: %v", verb, err)
	case errors.Is(err, live.ErrNoSpace):
		if shared := f.DiskFull(); shared != nil && !workload.Full(f.opts.Runtime) {
			return shared
		}
		return failure.New(failure.WorkspaceFull, "the session's files do not fit in the sandbox; raise sandbox.workspace_bytes or sandbox.runtime_bytes")
	case errors.Is(err, live.ErrDiskDiffers):
		return failure.New(failure.CheckpointFailed, "the session's files could not be taken from their disk (%v); send the message again", err)
	case errors.Is(err, snapshot.ErrVersion):
		return failure.New(failure.GuestIncompatible, "the image's guest cannot read the checkpoint (%v); run `turnstead image build` with this version of turnstead", err)
	case errors.Is(err, snapshot.ErrDamaged):
		return failure.New(failure.CheckpointDamaged, "the session's files could not be %s (%v); check the checkpoint store", verb, err)
	}
	return failure.New(failure.CheckpointFailed, "the session's files could not be %s (%v); send the message again", verb, err)
}
