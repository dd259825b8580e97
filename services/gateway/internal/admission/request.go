package admission

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/memory"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// requestPiece is how much of a request must arrive for it to count as moving.
	requestPiece = 256 << 10
	// contestedRate, in bytes a second, is what a request must average while another user waits for its room.
	contestedRate = 1 << 20
	// copiesOfRequest is how often a request is held beside its bytes: as text, decoded, and encoded for the queue.
	copiesOfRequest = 3
	// transferPiece is the largest message that a transfer's own share pays for.
	transferPiece = 1 << 20
)

// Request is a request's body or message, which has not been read yet.
type Request struct {
	// Method is the method of the API that the request is for.
	Method string
	Body   io.Reader
	// Size is -1 if it is not known.
	Size int64
	// Count returns how many values the request will be decoded into. It may stop once it has passed most.
	Count func(data []byte, most int64) int64
	// MayBeLarge, if it is set, is asked before a request is read that needs a share.
	MayBeLarge func() error
	// Cut makes a blocked read of Body fail.
	Cut func()
}

// carriesFiles has the methods whose requests can be larger than any text.
var carriesFiles = map[string]bool{
	apiv1.RunService_CreateRun_FullMethodName:             true,
	apiv1.WorkspaceService_ImportWorkspace_FullMethodName: true,
}

// ErrUnreadable wraps the error of a request's own reader.
var ErrUnreadable = errors.New("the request broke off")

// Receive reads a request once there is room for it, and returns once there is
// room to decode it too. It gives back the shares of the call's previous request.
func (a *Account) Receive(ctx context.Context, req Request) ([]byte, error) {
	a.releaseRequest()
	free := int64(freeBytes)
	if a.isTransferring() {
		free = transferPiece
	}
	data, err := a.read(ctx, req, free)
	if err != nil {
		return nil, err
	}
	values := req.Count(data, a.gate.maxValues)
	if err := a.CheckValues(values); err != nil {
		return nil, err
	}
	cost := copiesOfRequest*int64(len(data)) + bytesPerValue*values
	if cost <= (copiesOfRequest+1)*free {
		return data, nil
	}
	return data, a.Reserve(ctx, cost)
}

// CheckValues refuses a request that has more values than any legal one.
func (a *Account) CheckValues(values int64) error {
	if values <= a.gate.maxValues {
		return nil
	}
	return failure.New(failure.TooLarge, "the request has more than %d values in its lists and objects: send less, or raise gateway.max_metadata_bytes", a.gate.maxValues)
}

// Reserve waits for room to work on the request, unless the call has such room already.
func (a *Account) Reserve(ctx context.Context, size int64) error {
	a.mu.Lock()
	hasRoom := a.isDecoding
	a.mu.Unlock()
	if hasRoom {
		return nil
	}
	share, err := a.take(ctx, a.gate.decoding, size, "requests")
	if err != nil {
		return err
	}
	a.addToRequest(share)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.isDecoding = true
	return nil
}

// read takes room in steps for a request whose size is not known, so that only a large one is charged as the largest.
func (a *Account) read(ctx context.Context, req Request, free int64) ([]byte, error) {
	most := a.gate.maxTextBytes
	if carriesFiles[req.Method] {
		most = a.gate.MaxBytes
	}
	if req.Size > most {
		return nil, tooLong(most)
	}
	rooms := []int64{free, a.gate.mediumBytes, most}
	if req.Size >= 0 {
		// Text that is converted from UTF-16 can outgrow its stated size by half.
		rooms = []int64{req.Size, req.Size + req.Size/2}
	}
	var data bytes.Buffer
	// sending is the time spent waiting for the client, and not for room.
	var sending time.Duration
	for _, room := range rooms {
		room = min(room, most)
		if room > free {
			if err := a.makeRoom(ctx, req, room, int64(data.Len())); err != nil {
				return nil, err
			}
			// This is exact, where Grow would double the buffer.
			data = *bytes.NewBuffer(append(make([]byte, 0, room+2*bytes.MinRead), data.Bytes()...))
		}
		// One byte beyond the room shows whether there is more.
		for int64(data.Len()) <= room {
			piece := min(requestPiece, room+1-int64(data.Len()))
			if sending > a.gate.StallGrace+time.Duration(data.Len())*time.Second/contestedRate && a.holdsUpOthers() {
				return nil, overloaded("large requests that arrive slowly")
			}
			began := time.Now()
			done := a.Guard(int(piece), req.Cut)
			_, err := io.CopyN(&data, req.Body, piece)
			done()
			sending += time.Since(began)
			if err == io.EOF { //nolint:errorlint // An error that only wraps io.EOF says that the connection broke.
				return data.Bytes(), nil
			} else if err != nil {
				return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
			}
		}
		if room == most {
			break
		}
	}
	return nil, tooLong(most)
}

// makeRoom adds a share for a request of size bytes, of which some have arrived.
func (a *Account) makeRoom(ctx context.Context, req Request, size, arrived int64) error {
	if req.MayBeLarge != nil {
		if err := req.MayBeLarge(); err != nil {
			return err
		}
	}
	const what = "large requests"
	// A call that has outgrown its stated size may hold a share of the same lane, so it must not wait.
	if req.Size >= 0 && arrived > 0 {
		share := a.gate.arriving.TryTake(a.owner, size-req.Size)
		if share == nil {
			return overloaded(what)
		}
		a.addToRequest(share)
		return nil
	}
	share, err := a.take(ctx, a.gate.arriving, size, what)
	a.addToRequest(share)
	return err
}

func (a *Account) addToRequest(share *memory.Share) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.request = append(a.request, share)
}

func tooLong(most int64) error {
	return failure.New(failure.TooLarge,
		"the request is over the limit of %s: send less, or raise the limits under `gateway`, with memory.gateway_bytes at five times this one", config.FormatBytes(most))
}
