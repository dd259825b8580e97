// Package invocation is the form in which calls reach a guest over plain HTTP:
// JSON in and server-sent events out, which is all that AgentCore promises to carry.
package invocation

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

const (
	// Heartbeat is the longest that a guest is silent while it answers.
	Heartbeat = 10 * time.Second
	// MaxMessage bounds a message from the guest. In base64 it fits AgentCore's chunk of 10 MB.
	MaxMessage = 6 << 20
	// maxRequest is AgentCore's own limit, and maxPreamble what is read before the credential is checked.
	maxRequest  = 100_000_000
	maxPreamble = 1 << 10
	eventPrefix = "data: "
)

var (
	// ErrMalformed is for bytes that arrived whole, and mean nothing.
	ErrMalformed = errors.New("not an invocation or its answer")
	// ErrTooLarge is for an event beyond MaxMessage.
	ErrTooLarge = errors.New("an event is too large")
)

// Encode returns a request's body. The credential comes first.
func Encode(credential string, call *guestv1.Invocation) ([]byte, error) {
	data, err := proto.Marshal(call)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Auth string `json:"auth"`
		Call []byte `json:"call"`
	}{credential, data})
}

// Request is a body of which only the credential has been read, so that a stranger's costs no memory.
type Request struct {
	Credential string
	body       *io.LimitedReader
	decoder    *json.Decoder
}

// Open reads the credential.
func Open(body io.Reader) (*Request, error) {
	r := &Request{body: &io.LimitedReader{R: body, N: maxPreamble}}
	r.decoder = json.NewDecoder(r.body)
	if !r.next(json.Delim('{')) || !r.next("auth") || r.decoder.Decode(&r.Credential) != nil || r.Credential == "" {
		return nil, ErrMalformed
	}
	return r, nil
}

func (r *Request) next(want json.Token) bool {
	token, err := r.decoder.Token()
	return err == nil && token == want
}

// Call reads the rest.
func (r *Request) Call() (*guestv1.Invocation, error) {
	r.body.N = maxRequest
	var data []byte
	call := &guestv1.Invocation{}
	if !r.next("call") || r.decoder.Decode(&data) != nil || proto.Unmarshal(data, call) != nil {
		return nil, ErrMalformed
	}
	// An HTTP server notices that its caller has left only once the body has been read.
	_, err := io.Copy(io.Discard, r.body)
	return call, err
}

// WriteFrame writes one event.
func WriteFrame(w io.Writer, frame *guestv1.InvocationFrame) error {
	data, err := proto.Marshal(frame)
	if err == nil {
		_, err = w.Write(append(base64.StdEncoding.AppendEncode([]byte(eventPrefix), data), "\n\n"...))
	}
	return err
}

// Frames reads an answer.
type Frames struct{ lines *bufio.Scanner }

// NewFrames reads from a response's body.
func NewFrames(body io.Reader) *Frames {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, base64.StdEncoding.EncodedLen(MaxMessage+maxPreamble))
	// A line that was cut could still decode.
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	return &Frames{lines}
}

// Next returns an event. Every answer has a last one, so the end of the body is an error too.
func (f *Frames) Next() (*guestv1.InvocationFrame, error) {
	for f.lines.Scan() {
		text, ok := bytes.CutPrefix(f.lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		frame := &guestv1.InvocationFrame{}
		if data, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(text)); err != nil || proto.Unmarshal(data, frame) != nil {
			return nil, ErrMalformed
		}
		return frame, nil
	}
	switch err := f.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, ErrTooLarge
	case err != nil:
		return nil, fmt.Errorf("read the answer: %w", err)
	}
	return nil, errors.New("the answer ended early")
}
