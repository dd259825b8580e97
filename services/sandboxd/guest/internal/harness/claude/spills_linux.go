package claude

// Claude Code keeps up to 64 MB of each long tool output in a file beside the transcript,
// and all that a background command prints in a file under /tmp. It removes neither.
// A full mount would lose the transcript, and with it the turn.

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// spillShare is the part of a mount's room, one in so many, that the spills of one directory may take.
	spillShare = 4
	// pruneInterval is how often the output of running commands is pruned.
	pruneInterval = time.Second
	// keptHead is left of any spill. It takes no more of the mount than an empty file's note would.
	keptHead  = 2 << 10
	pageSize  = 4 << 10
	prunedEnd = "\n[Turnstead removed the rest of this output to free space. Run the command again if you need it.]\n"
)

// pruneSpills keeps the conversation's spilled output from filling a mount.
func (c *claude) pruneSpills() {
	prune(c.Conversations, filepath.Join(projects, c.project(), c.conversation, layout.SpillDir))
	prune(layout.Tmp, c.tasksDir())
}

// tasksDir is the directory below /tmp that has the output of commands.
func (c *claude) tasksDir() string {
	return filepath.Join(fmt.Sprintf("claude-%d", layout.WorkloadUID), c.project(), c.conversation, "tasks")
}

// keepPruningTasks prunes that directory until stop is called, since a background
// command goes on printing during a long model call or another command.
func (c *claude) keepPruningTasks() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	dir := c.tasksDir()
	go func() {
		defer panics.Log()
		for background.Sleep(ctx, pruneInterval) {
			prune(layout.Tmp, dir)
		}
	}()
	return cancel
}

// prune shortens the files of a directory below top, oldest first, until they take only their
// share. It removes none, since a command may still write to one, and the model may ask for it.
func prune(top, dir string) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return
	}
	defer root.Close()
	spills, used := listSpills(root, dir)
	var mount unix.Statfs_t
	if used == 0 || unix.Statfs(top, &mount) != nil {
		return
	}
	room := (int64(mount.Bavail)*mount.Bsize + used) / spillShare
	slices.SortFunc(spills, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, spill := range spills {
		if spill.Size() > max(room, pageSize) {
			// Half of the room stays free for what a running command prints next.
			shorten(root, filepath.Join(dir, spill.Name()), max(room/2, keptHead), spill)
		}
		room -= spill.Size()
	}
}

// listSpills returns the regular files of a directory, and their size.
func listSpills(root *os.Root, dir string) (spills []fs.FileInfo, used int64) {
	opened, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, 0
	}
	defer opened.Close()
	entries, _ := opened.Readdir(0)
	for _, entry := range entries {
		if entry.Mode().IsRegular() {
			spills = append(spills, entry)
			used += entry.Size()
		}
	}
	return spills, used
}

// shorten leaves a file this size, of which the end is a note. It keeps the file's place among the others.
func shorten(root *os.Root, name string, size int64, before fs.FileInfo) {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if file.Truncate(size-int64(len(prunedEnd))) == nil {
		_, _ = file.WriteString(prunedEnd)
		_ = root.Chtimes(name, before.ModTime(), before.ModTime())
	}
}
