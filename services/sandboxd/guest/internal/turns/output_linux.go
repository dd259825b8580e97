package turns

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mask"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// shortReadPause follows a short read, and so joins a program's small writes into fewer events.
const shortReadPause = 5 * time.Millisecond

// stageTail is how much of a stage's output its result has.
const stageTail = 4 << 10

// commandOutput turns what a command writes into events, with its secrets masked.
type commandOutput struct {
	// emit blocks while the log is full. The pipes then fill, and the command waits too.
	emit    func(*apiv1.RunEvent)
	secrets []string
	// stage is set for a clone or a setup, whose output is text in events of its own kind.
	stage string
	// err is a reader's panic. It may be read once the channel from startReading is closed.
	err error

	mu sync.Mutex
	// head is the start of the output, and cut is set if more followed. Of a stage it is the end, which says why that failed.
	head []byte
	cut  bool
}

// startReading reads both outputs, and closes the channel when both have ended.
// If answer is set, it gets the standard output, which then makes no event.
func (o *commandOutput) startReading(command *workload.Command, answer *bytes.Buffer) <-chan struct{} {
	read := func(from io.Reader, stderr bool) error {
		err := panics.Catch(func() error {
			if answer != nil && !stderr {
				_, _ = io.Copy(answer, io.LimitReader(from, layout.MaxContent))
				_, _ = io.Copy(io.Discard, from)
			} else {
				o.read(from, stderr)
			}
			return nil
		})
		if err != nil {
			// The command would otherwise wait forever on a pipe that nobody reads.
			command.Close()
		}
		return err
	}
	var readers errgroup.Group
	readers.Go(func() error { return read(command.Stdout, false) })
	readers.Go(func() error { return read(command.Stderr, true) })
	drained := make(chan struct{})
	go func() {
		o.err = readers.Wait()
		close(drained)
	}()
	return drained
}

func (o *commandOutput) read(from io.Reader, stderr bool) {
	if o.stage != "" {
		// Each read then ends with a whole character.
		from = unicode.UTF8.NewDecoder().Reader(from)
	}
	masker := mask.New(o.secrets)
	buffer := make([]byte, layout.MaxField)
	for {
		n, err := from.Read(buffer)
		ended := err != nil
		for data := range slices.Chunk(masker.Next(buffer[:n], ended), layout.MaxField) {
			o.write(data, stderr)
		}
		if ended {
			return
		}
		if n < len(buffer)/16 {
			time.Sleep(shortReadPause)
		}
	}
}

func (o *commandOutput) write(data []byte, stderr bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stage != "" {
		o.head = append(o.head, data...)
		o.head = o.head[max(len(o.head)-stageTail, 0):]
		o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Preparing{Preparing: &apiv1.Preparing{Stage: o.stage, Text: string(data)}}})
		return
	}
	kept := data[:min(len(data), layout.MaxContent-len(o.head))]
	o.head = append(o.head, kept...)
	if len(kept) < len(data) {
		o.cut = true
	}
	o.emit(&apiv1.RunEvent{Kind: &apiv1.RunEvent_Output{Output: &apiv1.CommandOutput{Data: data, Stderr: stderr}}})
}

func (o *commandOutput) warn(text string) {
	masked := mask.New(o.secrets).Next([]byte(text), true)
	harness.NewOutput(o.emit).Warn(string(masked))
}

// content returns the start of the output as text, and warns if that is not all of it.
func (o *commandOutput) content() string {
	if o.cut {
		o.warn("the run's content has only the first 1 MiB of the output; its events have the rest")
	}
	text := strings.ToValidUTF8(string(o.head), "\uFFFD")
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	return truncate.Bytes(text, layout.MaxContent)
}
