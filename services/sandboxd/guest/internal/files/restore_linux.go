package files

import (
	"context"
	"io"
	"sync"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// Restore builds a checkpoint's files from a stream that arrives in pieces. It
// outlives the calls that bring them, so a call whose answer was lost can be repeated.
type Restore struct {
	root snapshot.Hash
	// stamp and err may be read once done is closed.
	done  chan struct{}
	stamp []byte
	err   error

	mu     sync.Mutex
	stream *pipe
	// taken is how many bytes of the stream have arrived.
	taken int64
}

// StartRestore begins to restore the checkpoint that has this root. The directories must be empty.
func (f *Files) StartRestore(root snapshot.Hash) *Restore {
	return startRestore(root, func(stream io.Reader, root snapshot.Hash) ([]byte, error) {
		return f.restore(root, func() error { return f.tree.Restore(context.Background(), stream, root) })
	})
}

// StartHeldRestore is StartRestore for a workspace that should hold the files of an earlier
// computer, whose guest gave this stamp. The restore fails if it holds anything else.
func (f *Files) StartHeldRestore(root snapshot.Hash, stamp []byte) *Restore {
	return startRestore(root, func(stream io.Reader, root snapshot.Hash) ([]byte, error) {
		return f.restore(root, func() error { return f.tree.RestoreHeld(context.Background(), stream, root, stamp) })
	})
}

// StartUpdate begins to turn the workspace into that of another checkpoint, while the workload goes on.
func (f *Files) StartUpdate(root snapshot.Hash) *Restore { return startRestore(root, f.update) }

func startRestore(root snapshot.Hash, build func(io.Reader, snapshot.Hash) (stamp []byte, err error)) *Restore {
	r := &Restore{root: root, done: make(chan struct{}), stream: newPipe()}
	go func() {
		defer close(r.done)
		defer r.stream.abandon()
		r.err = panics.Catch(func() (err error) {
			r.stamp, err = build(r.stream, root)
			return err
		})
	}()
	return r
}

func (f *Files) restore(root snapshot.Hash, build func() error) (stamp []byte, err error) {
	f.Lock()
	defer f.Unlock()
	if err := build(); err != nil {
		return nil, f.explain("restored", err)
	}
	f.markSaved()
	f.setRoot(root)
	return f.tree.Stamp(), nil
}

// update gives no stamp, since it keeps neither times nor hard links.
func (f *Files) update(stream io.Reader, root snapshot.Hash) (stamp []byte, err error) {
	f.Lock()
	defer f.Unlock()
	base := f.Root()
	f.ForgetRoot()
	if err := f.tree.Update(stream, base, root); err != nil {
		return nil, f.explain("updated", err)
	}
	f.setRoot(root)
	return nil, nil
}

// Root is the hash of the checkpoint that is being restored.
func (r *Restore) Root() snapshot.Hash { return r.root }

// Add takes the piece of the stream that begins at offset, and skips any part of it
// that has come before. If more is false, no piece need follow, and Wait gives the outcome.
func (r *Restore) Add(offset int64, data []byte, last bool) (more bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset < 0 || offset > r.taken {
		return false, failure.Invalid("offset", "is %d, but the restore has taken %d bytes", offset, r.taken)
	}
	if seen := r.taken - offset; seen < int64(len(data)) {
		r.taken = offset + int64(len(data))
		if !r.stream.put(data[seen:]) {
			// The restore has ended, and its own error says why.
			return false, nil
		}
	}
	if last {
		r.stream.end(io.EOF)
	}
	return !last, nil
}

// Wait returns the outcome of the restore, or the error of ctx if that ends first.
func (r *Restore) Wait(ctx context.Context) (stamp []byte, err error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-r.done:
		return r.stamp, r.err
	}
}

// Succeeded reports whether the restore has ended without an error.
func (r *Restore) Succeeded() bool {
	select {
	case <-r.done:
		return r.err == nil
	default:
		return false
	}
}
