package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// putOverSlowLink sends a part to a server that takes a megabyte, and gives a byte of its answer, every half
// stallTimeout. The server stalls after so many of these steps. The clock is that of synctest.
func putOverSlowLink(t *testing.T, steps int) error {
	near, far := net.Pipe()
	defer far.Close()
	go func() {
		step := func() bool {
			select {
			case <-time.After(stallTimeout / 2):
			case <-t.Context().Done():
			}
			steps--
			return steps >= 0
		}
		req, err := http.ReadRequest(bufio.NewReader(far))
		for i := 0; err == nil && i < partBytes/BufferBytes; i++ {
			if !step() {
				return
			}
			_, err = io.CopyN(io.Discard, req.Body, BufferBytes)
		}
		_, _ = io.WriteString(far, "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n")
		for i := 0; i < 3 && step(); i++ {
			_, _ = io.WriteString(far, "x")
		}
	}()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://127.0.0.1/part", bytes.NewReader(make([]byte, partBytes)))
	if err != nil {
		return err
	}
	resp, err := stallClient{&http.Client{Transport: transport}}.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	return err
}

func TestOnlyAStalledRequestIsGivenUp(t *testing.T) {
	for steps, want := range map[int]error{0: errStalled, 3: errStalled, 6: errStalled, 8: nil} {
		synctest.Test(t, func(t *testing.T) {
			if err := putOverSlowLink(t, steps); !errors.Is(err, want) {
				t.Errorf("with %d steps got %v, want %v", steps, err, want)
			}
		})
	}
}
