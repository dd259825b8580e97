// Package scratch provides memory for tables and caches whose size is not known
// in advance. It comes from the heap while the process has room for it there, and
// from mapped temporary files beyond that. The kernel writes such pages out when
// memory is short, so they slow a process down where the heap would have it killed.
//
// Taking scratch memory never waits and never fails. The garbage collector gives it back.
package scratch

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// leastMapped is the size below which a block is not worth a file, and stays on the heap.
const leastMapped = 64 << 10

var (
	settings       atomic.Pointer[limit]
	onHeap, mapped atomic.Int64
	// failing is set from a file that could not be made until one that could, so that an outage is logged once.
	failing atomic.Bool
)

type limit struct {
	heapBytes int64
	log       *slog.Logger
}

// LimitHeap says how much scratch memory the process may have on its heap. Until it is called, there is no limit.
func LimitHeap(bytes int64, log *slog.Logger) { settings.Store(&limit{bytes, log}) }

// Used returns the scratch memory that has not been collected yet.
func Used() (heapBytes, fileBytes int64) { return onHeap.Load(), mapped.Load() }

// Block is a fixed number of items. T must hold no pointer, string or slice,
// since the garbage collector does not look into a file.
type Block[T any] struct{ items []T }

// NewBlock returns a block of n zero items.
func NewBlock[T any](n int) *Block[T] {
	var item T
	size := int64(n) * int64(unsafe.Sizeof(item))
	b := new(Block[T])
	if memory := mapIfNeeded(size); memory != nil {
		b.items = unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), n)
		mapped.Add(size)
		runtime.AddCleanup(b, unmap, memory)
		return b
	}
	b.items = make([]T, n)
	onHeap.Add(size)
	runtime.AddCleanup(b, func(size int64) { onHeap.Add(-size) }, size)
	return b
}

// Len is the number of items. A nil Block has none.
func (b *Block[T]) Len() int {
	if b == nil {
		return 0
	}
	return len(b.items)
}

// At returns an item.
func (b *Block[T]) At(i int) T {
	item := b.items[i]
	// The file is unmapped once b is unreachable, which it could otherwise be already.
	runtime.KeepAlive(b)
	return item
}

// Set replaces an item.
func (b *Block[T]) Set(i int, item T) {
	b.items[i] = item
	runtime.KeepAlive(b)
}

// CopyTo fills dst with the items from a position on.
func (b *Block[T]) CopyTo(dst []T, from int) {
	copy(dst, b.items[from:])
	runtime.KeepAlive(b)
}

// Use lends the items to a function, which must not keep them.
func (b *Block[T]) Use(use func(items []T) error) error {
	err := use(b.items)
	runtime.KeepAlive(b)
	return err
}

// mapIfNeeded returns nil if the block belongs on the heap. That is also where it goes
// if no file can be made: failing the caller would lose work that may well fit.
func mapIfNeeded(size int64) []byte {
	l := settings.Load()
	if l == nil || size < leastMapped || onHeap.Load()+size <= l.heapBytes {
		return nil
	}
	memory, err := mapFile(int(size))
	wasFailing := failing.Swap(err != nil)
	if err != nil && !wasFailing {
		l.log.Warn("cannot keep large tables in temporary files, so memory may pass its setting: make room in $TMPDIR", "error", err)
	}
	return memory
}

var zeros [64 << 10]byte

func mapFile(size int) ([]byte, error) {
	file, err := os.CreateTemp("", "turnstead-scratch-")
	if err != nil {
		return nil, err
	}
	// The mapping outlives both the name and the descriptor.
	defer func() { _ = file.Close() }()
	if err := os.Remove(file.Name()); err != nil {
		return nil, err
	}
	// Writing the file claims its space now. A full disk would otherwise show as a fault on some later access.
	for left := size; left > 0; left -= len(zeros) {
		if _, err := file.Write(zeros[:min(left, len(zeros))]); err != nil {
			return nil, err
		}
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", file.Name(), err)
	}
	return memory, nil
}

func unmap(memory []byte) {
	_ = unix.Munmap(memory) // It fails only for memory that Mmap did not return.
	mapped.Add(-int64(len(memory)))
}
