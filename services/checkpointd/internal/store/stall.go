package store

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// stallTimeout is how long a request may move no data.
const stallTimeout = time.Minute

var errStalled = fmt.Errorf("the request moved no data for %v", stallTimeout)

// stallClient ends a request to a server that has stalled. It puts no limit on a request's whole
// time: the parts that are on their way share one link, so on a slow link they would all miss it together.
type stallClient struct{ next s3.HTTPClient }

func (c stallClient) Do(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	end := func() {
		timer.Stop()
		cancel(nil)
	}
	req = req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = &movingBody{ReadCloser: req.Body, timer: timer}
	}
	resp, err := c.next.Do(req)
	if err != nil {
		end()
		return resp, err
	}
	timer.Reset(stallTimeout)
	resp.Body = &responseBody{movingBody{resp.Body, timer}, end}
	return resp, nil
}

// movingBody starts a request's timer anew whenever data moves.
type movingBody struct {
	io.ReadCloser
	timer *time.Timer
}

func (b *movingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.timer.Reset(stallTimeout)
	}
	return n, err
}

// responseBody ends its request when it is closed.
type responseBody struct {
	movingBody
	end func()
}

func (b *responseBody) Close() error {
	defer b.end()
	return b.movingBody.Close()
}
