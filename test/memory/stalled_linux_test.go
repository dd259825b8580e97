//go:build integration

package memory

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// stallTime is how long the readers stay. It is several times the gateway's grace for a peer that has stalled.
const stallTime = 40 * time.Second

// stalledReaders has clients ask for the 12 MiB of a run's events, and read none. stall opens one, until the benchmark ends.
func stalledReaders(stall func(u user, run string) error) load {
	return func(in *installation, times int) func() {
		ann := in.user("ann")
		run := ann.command("", "yes $(printf %0999d 0) | head -c 12M").GetId()
		return func() {
			for range 150 * times {
				if err := stall(ann, run); err != nil {
					in.b.Errorf("open a stream: %v", err)
					return
				}
			}
			time.Sleep(stallTime)
		}
	}
}

func stallHTTP(u user, run string) error { return stallWithHeaders(u, run, "") }

// manyHeaders nearly fills the 64 KiB that a request's head may have.
var manyHeaders = func() string {
	var lines strings.Builder
	for i := range 7000 {
		fmt.Fprintf(&lines, "%x:a\r\n", i)
	}
	return lines.String()
}()

func stallWithManyHeaders(u user, run string) error {
	// The gateway may refuse the request before it has been sent whole.
	_ = stallWithHeaders(u, run, manyHeaders)
	return nil
}

func stallWithHeaders(u user, run, headers string) error {
	conn, err := new(net.Dialer).DialContext(u.b.Context(), "tcp", strings.TrimPrefix(u.url, "http://"))
	if err != nil {
		return err
	}
	u.b.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "GET /v1/runs/%s:watch HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n", run, u.token, headers)
	return err
}

func stallGRPC(u user, run string) error {
	c, err := client.New(u.url, client.WithToken(u.token), client.WithDialOptions(grpc.WithStaticStreamWindowSize(64<<10)))
	if err != nil {
		return err
	}
	u.b.Cleanup(func() { _ = c.Close() })
	_, err = c.Runs.WatchRun(u.b.Context(), &apiv1.WatchRunRequest{RunId: run})
	return err
}

func stallSocket(u user, run string) error {
	header := http.Header{"Authorization": {"Bearer " + u.token}}
	conn, _, err := websocket.Dial(u.b.Context(), u.url+"/workflows/ws", &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // The connection owns the body.
	if err != nil {
		return err
	}
	u.b.Cleanup(func() { _ = conn.CloseNow() })
	return conn.Write(u.b.Context(), websocket.MessageText, fmt.Appendf(nil, `{"action":"reconnect","run_id":%q,"last_event_index":-1}`, run))
}
