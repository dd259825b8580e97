package guest

import (
	"bytes"
	"io"
	"sync"
)

// piecesAhead lets the link carry one piece while the files are worked on.
const piecesAhead = 2

// pieces is a pipe that holds a few writes, from one goroutine at a time to one other.
type pieces struct {
	queue     chan []byte
	abandoned chan struct{}
	// abandon makes both sides fail from now on.
	abandon func()
	// err is set before queue is closed.
	err error
	// unread is the rest of the piece that Read has begun.
	unread []byte
}

func newPieces() *pieces {
	p := &pieces{queue: make(chan []byte, piecesAhead), abandoned: make(chan struct{})}
	p.abandon = sync.OnceFunc(func() { close(p.abandoned) })
	return p
}

// put hands a piece over, and reports false if the pipe has ended or is abandoned.
func (p *pieces) put(piece []byte) bool {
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

func (p *pieces) Write(b []byte) (int, error) {
	if !p.put(bytes.Clone(b)) {
		return 0, io.ErrClosedPipe
	}
	return len(b), nil
}

// end gives the reader err after the last piece. Only the first call counts.
func (p *pieces) end(err error) {
	if p.err == nil {
		p.err = err
		close(p.queue)
	}
}

func (p *pieces) next() ([]byte, error) {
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

func (p *pieces) Read(b []byte) (n int, err error) {
	if len(p.unread) == 0 {
		p.unread, err = p.next()
	}
	n = copy(b, p.unread)
	if p.unread = p.unread[n:]; len(p.unread) == 0 {
		p.unread = nil // frees the piece
	}
	return n, err
}
