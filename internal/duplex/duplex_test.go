package duplex

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
)

// end is a stream with far more room in flight than a Window, as gRPC's has.
type end struct {
	in, out chan *guestv1.Frame
	sent    *atomic.Int64
}

func (e end) Send(frame *guestv1.Frame) error {
	e.sent.Add(int64(len(frame.GetData())))
	e.out <- frame
	return nil
}

func (e end) Recv() (*guestv1.Frame, error) {
	if frame := <-e.in; frame != nil {
		return frame, nil
	}
	return nil, io.EOF
}

func (e end) conn() *Conn { return New(e, sync.OnceFunc(func() { e.out <- nil })) }

func ends() (a, b end) {
	there, back := make(chan *guestv1.Frame, 4096), make(chan *guestv1.Frame, 4096)
	return end{back, there, new(atomic.Int64)}, end{there, back, new(atomic.Int64)}
}

func TestBytesArriveWholeHoweverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := ends()
		writer, reader := a.conn(), b.conn()
		defer reader.Close()
		var writes [][]byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 3*Window), 0, 6).Draw(t, "writes") {
			writes = append(writes, bytes.Repeat([]byte{byte(i), 1, 2}, size/3))
		}
		go func() {
			defer writer.Close()
			for _, data := range writes {
				_, _ = writer.Write(data)
			}
		}()
		var got bytes.Buffer
		_, err := io.CopyBuffer(struct{ io.Writer }{&got}, reader, make([]byte, rapid.IntRange(100, 2*Window).Draw(t, "read")))
		if err != nil || !bytes.Equal(got.Bytes(), bytes.Join(writes, nil)) {
			t.Fatalf("got %d bytes and %v", got.Len(), err)
		}
	})
}

func TestAStalledReaderIsSentOneWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends()
		writer, reader := a.conn(), b.conn()
		var err error
		go func() { _, err = writer.Write(make([]byte, 10*Window)) }()
		synctest.Wait()
		if a.sent.Load() != Window {
			t.Errorf("%d bytes were sent", a.sent.Load())
		}
		_ = reader.Close()
		synctest.Wait()
		if err == nil {
			t.Error("the write has outlasted its reader")
		}
		_ = writer.Close()
	})
}

func TestAPeerThatIgnoresTheWindowIsCutOff(t *testing.T) {
	for name, frame := range map[string]*guestv1.Frame{"data": {Data: make([]byte, Window+1)}, "credit": {Credit: 1}} {
		hostile, ours := ends()
		_ = hostile.Send(frame)
		if _, err := ours.conn().Read(make([]byte, 1)); !errors.Is(err, errOverrun) {
			t.Errorf("too much %s: got %v", name, err)
		}
	}
}
