package relay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"
)

// A request is checked as a whole before any of it is sent, so it must be kept somewhere.
// One of the usual size is kept in memory. A larger one, which only OpenAI's API takes, is
// kept in a temporary file, and costs no more memory than the largest of the others.
const (
	// maxInMemory bounds a request that is kept in memory, and any one value of a request that is not.
	maxInMemory = 32 << 20
	// maxMemory and maxDisk bound the requests that one computer has in progress.
	maxMemory = 2 * maxInMemory
	maxDisk   = 512 << 20
	// bodyTimeout is how long each maxInMemory of a request may take to arrive.
	bodyTimeout = time.Minute
)

// body is the content of a request.
type body struct {
	content io.ReaderAt
	size    int64
}

// open returns a reader of its own, at the start.
func (b body) open() io.Reader { return io.NewSectionReader(b.content, 0, b.size) }

// room is one computer's share of memory and disk.
type room struct{ memory, disk *semaphore.Weighted }

func newRoom() room { return room{semaphore.NewWeighted(maxMemory), semaphore.NewWeighted(maxDisk)} }

// reserve waits until there is room for a request of this size.
func (r room) reserve(ctx context.Context, size int64) (release func(), err error) {
	memory := min(size, maxInMemory)
	if size <= maxInMemory {
		return func() { r.memory.Release(memory) }, r.memory.Acquire(ctx, memory)
	}
	if err := r.disk.Acquire(ctx, size); err != nil {
		return nil, err
	}
	if err := r.memory.Acquire(ctx, memory); err != nil {
		r.disk.Release(size)
		return nil, err
	}
	return func() {
		r.memory.Release(memory)
		r.disk.Release(size)
	}, nil
}

// receive reads a request's body. Unless it refuses, the caller must call discard when it is done.
func receive(w http.ResponseWriter, req *http.Request) (_ body, discard func(), _ *refusal) {
	size := req.ContentLength
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout * time.Duration(1+size/maxInMemory)))
	content, discard, err := keep(req.Body, size)
	if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
		return body{}, nil, refuse(http.StatusServiceUnavailable,
			"sandboxd cannot keep a model call of %d MiB in its temporary directory (%v); give it one that is writable and has room", size>>20, onDisk.Err)
	} else if err != nil {
		return body{}, nil, refuse(http.StatusBadRequest, "the request was cut short")
	}
	_ = control.SetReadDeadline(time.Time{})
	return body{content, size}, discard, nil
}

// keep copies so many bytes to memory or to a file. The errors of the file are of type *fs.PathError.
func keep(from io.Reader, size int64) (content io.ReaderAt, discard func(), err error) {
	if size <= maxInMemory {
		data := make([]byte, size)
		_, err = io.ReadFull(from, data)
		return bytes.NewReader(data), func() {}, err
	}
	file, err := os.CreateTemp("", "turnstead-request-")
	if err != nil {
		return nil, nil, err
	}
	// With no name, the file cannot outlive this process.
	err = os.Remove(file.Name())
	if err == nil {
		// The file's own ReadFrom would report the sender's errors as the file's.
		_, err = io.CopyN(struct{ io.Writer }{file}, from, size)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, func() { _ = file.Close() }, nil
}
