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

	"github.com/turnstead/turnstead/internal/platform/memory"
)

// A request is checked as a whole before any of it is sent, so it must be kept somewhere, and
// a call can last for minutes. So a request never waits for memory to be kept in. It gets that
// if some is free and it is of the usual size, and is otherwise kept in a temporary file.
const (
	// maxInMemory bounds a request that is kept in memory, and any one value of a request.
	maxInMemory = 32 << 20
	// maxInProgress bounds the requests that one computer has in progress. It fits the largest, and others beside it.
	maxInProgress = 576 << 20
	// leastRoom is what any request counts for. It bounds the calls that go on after their connections have closed.
	leastRoom = maxInProgress / 64
	// copiesInCheck is what the check costs for a value: the decoder's buffer, which doubles as it grows, and the string.
	copiesInCheck = 3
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

// requestMemory is shared by all computers. kept holds bodies, and checks what is decoded of them.
type requestMemory struct{ kept, checks *memory.Budget }

func newRequestMemory(size int64) requestMemory {
	return requestMemory{kept: memory.NewBudget(size / 2), checks: memory.NewBudget(size / 2)}
}

func abandoned() *refusal { return refuse(http.StatusServiceUnavailable, "the call was abandoned") }

// awaitCheck waits until there is memory to check a body. No sandbox can make the wait long, since a check waits for nothing.
func (c *caller) awaitCheck(ctx context.Context, b body) (*memory.Share, *refusal) {
	share, err := c.memory.checks.Take(ctx, c.computer, copiesInCheck*min(b.size, maxInMemory))
	if err != nil {
		return nil, abandoned()
	}
	return share, nil
}

// receive waits until the computer has room for a request, and reads its body.
// Unless it refuses, the caller must call discard when it is done.
func (c *caller) receive(w http.ResponseWriter, req *http.Request) (_ body, discard func(), _ *refusal) {
	size := req.ContentLength
	room := max(size, leastRoom)
	if c.room.Acquire(req.Context(), room) != nil {
		return body{}, nil, abandoned()
	}
	var share *memory.Share
	if size <= maxInMemory {
		share = c.memory.kept.TryTake(c.computer, size)
	}
	release := func() {
		share.Release()
		c.room.Release(room)
	}
	received, closeBody, refused := read(w, req, share != nil)
	if refused != nil {
		release()
		return body{}, nil, refused
	}
	return received, func() {
		closeBody()
		release()
	}, nil
}

func read(w http.ResponseWriter, req *http.Request, inMemory bool) (_ body, discard func(), _ *refusal) {
	size := req.ContentLength
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout * time.Duration(1+size/maxInMemory)))
	content, discard, err := keep(req.Body, size, inMemory)
	if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
		return body{}, nil, refuse(http.StatusServiceUnavailable,
			"sandboxd cannot keep a model call of %d KiB in its temporary directory (%v); give it one that is writable and has room", size>>10, onDisk.Err)
	} else if err != nil {
		return body{}, nil, refuse(http.StatusBadRequest, "the request was cut short")
	}
	_ = control.SetReadDeadline(time.Time{})
	return body{content, size}, discard, nil
}

// keep copies so many bytes to memory or to a file. The errors of the file are of type *fs.PathError.
func keep(from io.Reader, size int64, inMemory bool) (content io.ReaderAt, discard func(), err error) {
	if inMemory {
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
