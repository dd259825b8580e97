package edge

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/services/gateway/internal/admission"
)

// refusalDrain lets a client that reads nothing until it has sent everything see a refusal.
const refusalDrain = 5 * time.Second

// longAgo is a deadline that makes a blocked read or write fail at once.
var longAgo = time.Unix(1, 0)

// body is the Body of every request that reaches a route. A read from it fails if the client stalls.
type body struct {
	io.ReadCloser
	account *admission.Account
	control *http.ResponseController
	// authorize fails unless the caller's token allows a method of the API.
	authorize func(method string) error
}

// bodyKey finds the body in a request's context, since tracing wraps the request's own.
type bodyKey struct{}

func bodyOf(r *http.Request) *body { return r.Context().Value(bodyKey{}).(*body) }

func (b *body) Read(p []byte) (int, error) {
	defer b.account.Guard(0, b.cut)()
	return b.ReadCloser.Read(p)
}

func (b *body) cut() { _ = b.control.SetReadDeadline(longAgo) }

// Content says what a request's body holds.
type Content struct {
	// Method is the method of the API that the body is for. A large body is read only if the token allows that method.
	Method string
	// IsText says that the body may begin with a byte order mark, which is removed.
	IsText bool
	// Count is as in admission.Request.
	Count func(data []byte, most int64) int64
}

// ReadBody reads a whole body once there is room to decode it. Its errors are meant for the caller.
func ReadBody(r *http.Request, content Content) ([]byte, error) {
	b := bodyOf(r)
	var source io.Reader = b.ReadCloser
	if content.IsText {
		source = bom.NewReader(source)
	}
	data, err := b.account.Receive(r.Context(), admission.Request{
		Method: content.Method, Body: source, Size: r.ContentLength, Count: content.Count, Cut: b.cut,
		MayBeLarge: func() error { return b.authorize(content.Method) },
	})
	if errors.Is(err, admission.ErrUnreadable) {
		return nil, BodyError(err)
	} else if err != nil {
		Drain(r)
	}
	return data, err
}

// Drain discards the rest of a body that is refused, for a while. Many clients
// do not read an answer until their whole body has been taken.
func Drain(r *http.Request) {
	// A client that sends Expect, such as curl, reads the answer while it sends.
	if r.Header.Get("Expect") != "" {
		return
	}
	b := bodyOf(r)
	giveUp := time.AfterFunc(refusalDrain, b.cut)
	defer giveUp.Stop()
	_, _ = io.Copy(io.Discard, b.ReadCloser)
}

// BodyError explains a failure to read or parse a request's body.
func BodyError(err error) error {
	return failure.New(failure.InvalidArgument, "the request's body cannot be read (%v): check its encoding and Content-Type", err)
}
