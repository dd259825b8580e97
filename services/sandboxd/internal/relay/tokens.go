package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	// bytesPerToken gives the estimate that stands until the vendor reports a count.
	bytesPerToken = 4
	// maxBlob is the most that one run of base64 adds to an estimate: about an image's tokens.
	maxBlob = 1600 * bytesPerToken
	// maxEvent bounds the memory for one event, or for an answer that is not streamed.
	maxEvent = 16 << 20
	// recordStep is how far a stream's estimate may run ahead of the ledger.
	recordStep = 1000
	// maxCount keeps sums far from an overflow.
	maxCount = 1 << 40
)

// estimateInput guesses a request's tokens from its size. A long run of bytes with
// no separator is taken for base64, and counts for at most maxBlob.
func estimateInput(body io.Reader) int64 {
	var e estimator
	// A body that cannot be read cannot be sent either.
	_, _ = io.Copy(&e, body)
	return e.counted/bytesPerToken + 1
}

// estimator counts the bytes that stand for tokens.
type estimator struct{ counted, run int64 }

func (e *estimator) Write(piece []byte) (int, error) {
	for _, c := range piece {
		e.run++
		if c == ' ' || c == '"' || c == '\\' || c == ',' || c >= 0x80 {
			e.run = 0
		}
		if e.run <= maxBlob {
			e.counted++
		}
	}
	return len(piece), nil
}

// usage has the fields of both vendors. OpenAI's input includes its cached tokens.
type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
	// OfInput is OpenAI's account of the cached tokens within its input.
	OfInput struct {
		CacheRead  int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
}

// raise takes in a later report. Reports are totals so far, and may leave fields out.
func (u *usage) raise(to usage) {
	u.Input = min(max(u.Input, to.Input), maxCount)
	u.CacheWrite = min(max(u.CacheWrite, to.CacheWrite), maxCount)
	u.CacheRead = min(max(u.CacheRead, to.CacheRead), maxCount)
	u.Output = min(max(u.Output, to.Output), maxCount)
	u.OfInput.CacheRead = min(max(u.OfInput.CacheRead, to.OfInput.CacheRead), u.Input)
	u.OfInput.CacheWrite = min(max(u.OfInput.CacheWrite, to.OfInput.CacheWrite), u.Input-u.OfInput.CacheRead)
}

// account replaces what a ledger has for one call with the call's usage so far.
type account func(context.Context, *apiv1.Usage) error

// meter counts one call's tokens. Its accounts have an estimate before the call is
// sent, so a call still counts if its stream is cut or this process dies.
type meter struct {
	accounts []account
	estimate int64
	// free is set while the vendor is known to have done no work.
	free bool
	// readsToEnd has the answer read for its count even if the sandbox does not take it.
	readsToEnd bool
	// ended is set once the vendor will report no more.
	ended bool

	reported usage
	// unreported counts the bytes of output since the vendor last counted them.
	unreported int64
	// recorded is how many tokens the accounts were last given.
	recorded int64
}

// estimated returns the input of a call for which the vendor has reported none.
//
// Most of an agent's input is read from the vendor's cache, at a fraction of the price. So
// the estimate counts as cached while the call lasts, or a user's calls in flight could
// use up a budget that they will not really spend. If no report ever comes, it counts in full.
func (m *meter) estimated() *apiv1.Usage {
	if m.ended {
		return &apiv1.Usage{InputTokens: m.estimate}
	}
	return &apiv1.Usage{CacheReadTokens: m.estimate}
}

// usage returns what the call has used so far.
func (m *meter) usage() *apiv1.Usage {
	if m.free {
		return &apiv1.Usage{}
	}
	reported := m.reported
	used := &apiv1.Usage{
		InputTokens:      reported.Input - reported.OfInput.CacheRead - reported.OfInput.CacheWrite,
		CacheReadTokens:  reported.CacheRead + reported.OfInput.CacheRead,
		CacheWriteTokens: reported.CacheWrite + reported.OfInput.CacheWrite,
	}
	if tokensOf(used) == 0 {
		used = m.estimated()
	}
	used.OutputTokens = reported.Output + (m.unreported+bytesPerToken-1)/bytesPerToken
	return used
}

func tokensOf(u *apiv1.Usage) int64 {
	return u.GetInputTokens() + u.GetCacheReadTokens() + u.GetCacheWriteTokens() + u.GetOutputTokens()
}

// record brings the accounts up to date.
func (m *meter) record(ctx context.Context) (err error) {
	// The harness must not be able to cancel the write, since we would not know whether it had counted.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	used := m.usage()
	for _, correct := range m.accounts {
		err = errors.Join(err, correct(ctx, used))
	}
	if err == nil {
		m.recorded = tokensOf(used)
	}
	return err
}

// note reads an event of either vendor, or a whole answer.
func (m *meter) note(data []byte) {
	var event struct {
		Usage             usage
		Message, Response struct{ Usage usage }
		Delta             json.RawMessage
	}
	// Whatever fits is still filled in when another field has the wrong type.
	_ = json.Unmarshal(data, &event)
	var delta struct {
		Text, Thinking string
		PartialJSON    string `json:"partial_json"`
	}
	if json.Unmarshal(event.Delta, &delta) != nil {
		_ = json.Unmarshal(event.Delta, &delta.Text)
	}
	m.unreported += int64(len(delta.Text) + len(delta.Thinking) + len(delta.PartialJSON))
	for _, report := range []usage{event.Usage, event.Message.Usage, event.Response.Usage} {
		m.reported.raise(report)
		if report.Output > 0 {
			m.unreported = 0
		}
	}
}

// meteredBody records each count before the harness can read it, so that the
// harness's next call is judged by it.
type meteredBody struct {
	io.ReadCloser
	ctx   context.Context
	meter *meter
	// pending is an unfinished line, or all of an answer that is one JSON object.
	pending []byte
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	m := b.meter
	before := b.meter.reported
	for line := range bytes.Lines(p[:n]) {
		if len(b.pending) < maxEvent {
			b.pending = append(b.pending, line...)
		}
		if line[len(line)-1] == '\n' && b.pending[0] != '{' {
			b.flush()
		}
	}
	if err != nil {
		b.flush()
	}
	if m.reported != before || tokensOf(m.usage())-m.recorded >= recordStep {
		// If this fails, the count is recorded again at the end of the call.
		_ = m.record(b.ctx)
	}
	return n, err
}

func (b *meteredBody) Close() error {
	if b.meter.readsToEnd {
		_, _ = io.CopyN(io.Discard, b, maxResponse)
	}
	return b.ReadCloser.Close()
}

func (b *meteredBody) flush() {
	if data, ok := bytes.CutPrefix(b.pending, []byte("data:")); ok {
		b.meter.note(data)
	} else if bytes.HasPrefix(b.pending, []byte("{")) {
		b.meter.unreported += int64(len(b.pending))
		b.meter.note(b.pending)
	}
	b.pending = b.pending[:0]
}
