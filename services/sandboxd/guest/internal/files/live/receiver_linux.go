package live

import (
	"sync"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// smallChange is how much content a capture sends before it looks for it in all of its parent.
const smallChange = 1 << 20

// receiverObjects are the objects that a capture need not send. The zero value has none. Any goroutine may use it.
//
// To list all objects of a large parent takes longer than to send a small change. So the set starts with
// only the earlier versions of what has changed, and gets the rest once the change proves to be large.
// A small file that was moved or copied is therefore sent again, and the receiver drops it.
type receiverObjects struct {
	mu  sync.Mutex
	set objectSet
	// unlisted is the parent, until all its objects are in the set.
	unlisted *state
	// missed counts the bytes that were not found.
	missed int
}

// newReceiverObjects returns the objects of parent. isLast says that the scan compares the files with that same state.
func newReceiverObjects(parent *state, isLast bool) *receiverObjects {
	r := &receiverObjects{unlisted: parent}
	if !isLast {
		r.listAll()
	}
	return r
}

func (r *receiverObjects) listAll() {
	r.set.addTree(r.unlisted.workspace)
	r.set.addTree(r.unlisted.conversations)
	r.unlisted = nil
}

// learnDir adds the listings of a directory of the last state, which may be nil.
func (r *receiverObjects) learnDir(d *dir) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unlisted == nil || d == nil {
		return
	}
	for _, h := range d.objects {
		r.set.add(h)
	}
}

// learnFile adds the content of an entry of the last state, which may be nil.
func (r *receiverObjects) learnFile(n *node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unlisted != nil && n != nil {
		r.set.addFile(n)
	}
}

func (r *receiverObjects) has(h snapshot.Hash) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.set.has(h)
}

// lacks reports whether an object with so many bytes of content is to be sent.
func (r *receiverObjects) lacks(h snapshot.Hash, size int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.set.has(h) {
		return false
	}
	r.missed += size
	if r.unlisted == nil || r.missed <= smallChange {
		return true
	}
	r.listAll()
	return !r.set.has(h)
}

// add notes an object that is being sent, and reports whether it is new.
func (r *receiverObjects) add(h snapshot.Hash) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.set.add(h)
}
