package files

import (
	"bytes"
	"io"
	"sync"
)

// piecesAhead lets the link carry one piece while the files are worked on.
const piecesAhead = 2

// pipe is like io.Pipe, but holds a few pieces. It has one writer at a time, and one reader.
type pipe struct {
	queue     chan []byte
	abandoned chan struct{}
	// abandon makes both sides fail from now on.
	abandon func()
	// err is set before queue is closed.
	err error
	// unread is the rest of the piece that Read has begun.
	unread []byte
}

func newPipe() *pipe {
	p := &pipe{queue: make(chan []byte, piecesAhead), abandoned: make(chan struct{})}
	p.abandon = sync.OnceFunc(func() { close(p.abandoned) })
	return p
}

// put hands a piece over, and reports false if the pipe has ended or is abandoned.
func (p *pipe) put(piece []byte) bool {
	if p.err != nil {
		return false
	}
	select {
	case <-p.abandoned:
		return false
	default:
	}
	select {
	case p.queue <- piece:
		return true
	case <-p.abandoned:
		return false
	}
}

func (p *pipe) Write(b []byte) (int, error) {
	if !p.put(bytes.Clone(b)) {
		return 0, io.ErrClosedPipe
	}
	return len(b), nil
}

// end gives the reader err after the last piece. Only the first call counts.
func (p *pipe) end(err error) {
	if p.err == nil {
		p.err = err
		close(p.queue)
	}
}

func (p *pipe) next() ([]byte, error) {
	select {
	case piece, ok := <-p.queue:
		if !ok {
			return nil, p.err
		}
		return piece, nil
	case <-p.abandoned:
		return nil, io.ErrClosedPipe
	}
}

func (p *pipe) Read(b []byte) (n int, err error) {
	if len(p.unread) == 0 {
		p.unread, err = p.next()
	}
	n = copy(b, p.unread)
	p.unread = p.unread[n:]
	if len(p.unread) == 0 {
		// An empty slice would still keep the piece's memory.
		p.unread = nil
	}
	return n, err
}
