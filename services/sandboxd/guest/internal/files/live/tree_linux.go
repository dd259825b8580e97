package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

var (
	// ErrNoSpace means that a restore ran out of room or of inodes.
	ErrNoSpace = errors.New("no space left for the checkpoint's files")
	// ErrNotEmpty means that a restore found files in its way.
	ErrNotEmpty = errors.New("a restore needs empty directories")
	// ErrDiskDiffers means that the workspace does not hold the files that it was said to.
	ErrDiskDiffers = errors.New("the disk differs from its checkpoint")
	// ErrConversation means that a saved conversation file is gone, cut short or altered.
	ErrConversation = errors.New("the saved conversation is missing or altered")
)

// defaultClockSlack is two ticks of the slowest clock that Linux stamps files from.
const defaultClockSlack = 20 * time.Millisecond

// Options say which directories a Tree saves. Both must exist, and neither may
// be a symbolic link or lie inside the other.
type Options struct {
	Workspace string
	// Conversations has one subdirectory per agent id. All that it holds is
	// saved, so it must hold nothing but conversation files.
	Conversations string
	Limits        snapshot.Limits
	// WorkspaceBytes is the size of the workspace's mount, or 0 if it has none.
	WorkspaceBytes int64
	// UID and GID own restored files when the process runs as root. Otherwise
	// the files belong to the process.
	UID, GID int
}

// Tree captures and restores one computer's files. Its methods may be called
// from any goroutine; captures and restores run one at a time.
type Tree struct {
	opts    Options
	watcher *watcher
	workers int
	// uid is the effective user of this process.
	uid int
	// fileSystem is the type of the workspace's file system, as statfs gives it.
	fileSystem int64
	// tracks is set if a capture may pass over the directories in which nothing has happened.
	tracks bool
	// clockSlack is how far a file's timestamps may lag the clock.
	clockSlack time.Duration

	mu   sync.Mutex
	last atomic.Pointer[state] // the last capture or restore
	base *state                // the parent of last, in case last is never published
	// settled has the conversations of the last capture or restore that was no savepoint. A
	// harness may still rewrite what it has written in a turn, so only these must stay as they are.
	settled atomic.Pointer[state]
}

// Open starts to track the directories. It reads nothing yet.
func Open(opts Options) (*Tree, error) {
	opts.Limits = opts.Limits.WithDefaults()
	for _, path := range []string{opts.Workspace, opts.Conversations} {
		info, err := os.Lstat(path)
		if err != nil {
			return nil, fmt.Errorf("open tree: %w", err)
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("open tree: %s: %w", path, unix.ENOTDIR)
		}
	}
	var mount unix.Statfs_t
	if err := unix.Statfs(opts.Workspace, &mount); err != nil {
		return nil, fmt.Errorf("open tree: %s: %w", opts.Workspace, err)
	}
	t := &Tree{opts: opts, watcher: newWatcher(), uid: unix.Geteuid(), fileSystem: mount.Type, workers: min(runtime.GOMAXPROCS(0), 8), clockSlack: defaultClockSlack}
	t.tracks = isMountPoint(opts.Workspace)
	t.setLast(&state{}, true)
	return t, nil
}

func (t *Tree) setLast(s *state, settled bool) {
	t.last.Store(s)
	if settled {
		t.settled.Store(&state{conversations: s.conversations, conversationIDs: s.conversationIDs})
	}
}

// Close stops tracking. It leaves the files alone.
func (t *Tree) Close() error { return t.watcher.close() }

// Root is the hash of the last successful capture or restore, or zero.
func (t *Tree) Root() snapshot.Hash { return t.last.Load().root }

// ConversationID is the agent's native conversation id as of the last capture or restore, savepoints aside, or "".
func (t *Tree) ConversationID(agent string) string { return t.settled.Load().conversationIDs[agent] }

// CaptureOptions say what a capture may leave out and what it records.
type CaptureOptions struct {
	// Parent is the checkpoint that the receiver already holds; zero for none.
	Parent snapshot.Hash
	// Full re-reads and sends everything, whatever Parent is.
	Full bool
	// ConversationIDs maps agent ids to native conversation ids. Agents that it
	// omits keep the id that they have; an empty id removes one.
	ConversationIDs map[string]string
	// Savepoint says that the workload will go on. Its sockets, FIFOs and git locks are left out, but not removed.
	Savepoint bool
	// Limits are the receiver's, if it takes a partial capture. A workspace that
	// is over them is captured without some of what git ignores, if it then fits.
	Limits *snapshot.Limits
}

// Captured describes a finished capture.
type Captured struct {
	Root snapshot.Hash
	// Warnings name what was removed or left out. They are few, short and printable.
	Warnings []string
	// Partial is set if the workspace holds ignored files that the capture lacks.
	Partial bool
	// Stamp is for RestoreHeld. It is nil for a partial capture and for a savepoint.
	Stamp []byte
}

// Capture writes a capture stream to w, in writes of at most 1 MiB. It sends
// only what Parent lacks, or everything if it does not know Parent. It may be
// repeated with the same Parent after an attempt that failed or was lost.
//
// Every process that can write to the directories must be stopped meanwhile.
// A tree that is too large gives snapshot.ErrLimit.
func (t *Tree) Capture(ctx context.Context, w io.Writer, opts CaptureOptions) (Captured, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	captured, err := t.capture(ctx, w, opts)
	if err != nil {
		return Captured{}, fmt.Errorf("capture: %w", err)
	}
	return captured, nil
}

// Restore reads a restore stream from r, to its end, and builds the checkpoint
// whose root is want. It verifies every object, and leaves the Tree ready for
// an incremental capture. It does not interrupt a blocked Read: close r for that.
//
// Both directories must be empty (ErrNotEmpty). Other errors to tell apart are
// snapshot.ErrDamaged, snapshot.ErrLimit and ErrNoSpace; an error from r is
// wrapped as it is. After a failure the directories hold a part of the tree.
func (t *Tree) Restore(ctx context.Context, r io.Reader, want snapshot.Hash) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return explainRestore(t.restore(ctx, r, want, nil))
}

// RestoreHeld is Restore for a workspace that should hold the files of an earlier checkpoint, which
// the stream describes. It checks every entry, and fails with ErrDiskDiffers if one is not as
// described. Then it changes only what differs in want. The conversations must be empty.
//
// stamp is what a Tree gave when the disk last equalled that checkpoint. With any other, or
// none, every file is read. Nothing else may use the disk meanwhile.
func (t *Tree) RestoreHeld(ctx context.Context, r io.Reader, want snapshot.Hash, stamp []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return explainRestore(t.restore(ctx, r, want, &heldDisk{stamp: stamp}))
}

// Stamp is that of the last capture or restore, as in Captured.
func (t *Tree) Stamp() []byte { return t.last.Load().diskStamp }

func explainRestore(err error) error {
	switch {
	case errors.Is(err, unix.ENOSPC), errors.Is(err, unix.EDQUOT):
		return fmt.Errorf("restore: %w: %w", ErrNoSpace, err)
	case err != nil:
		return fmt.Errorf("restore: %w", err)
	}
	return nil
}

// VerifyConversation checks, by content, that each of the agent's conversation
// files is still there and still starts with the bytes that were saved, savepoints aside.
// Appended bytes and new files are fine, and so is an agent with nothing saved.
// A mismatch gives ErrConversation.
func (t *Tree) VerifyConversation(agent string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.verifyConversation(agent)
}
