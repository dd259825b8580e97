package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/turnstead/turnstead/services/sandboxd/internal/execution"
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

// Ledger keeps each run's tokens, for every sandboxd.
type Ledger interface {
	// Admit adds tokens, unless the run has already reached its agent's limit.
	Admit(ctx context.Context, e execution.Execution, tokens int64) (bool, error)
	// Adjust corrects what Admit has added.
	Adjust(ctx context.Context, e execution.Execution, tokens int64) error
}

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
}

// raise takes in a later report. Reports are totals so far, and may leave fields out.
func (u *usage) raise(to usage) {
	u.Input = min(max(u.Input, to.Input), maxCount)
	u.CacheWrite = min(max(u.CacheWrite, to.CacheWrite), maxCount)
	u.CacheRead = min(max(u.CacheRead, to.CacheRead), maxCount)
	u.Output = min(max(u.Output, to.Output), maxCount)
}

// meter counts one call's tokens. The ledger has an estimate before the call is
// sent, so a call still counts if its stream is cut or this process dies.
type meter struct {
	ledger    Ledger
	execution execution.Execution
	estimate  int64
	recorded  int64
	// free is set once the vendor is known to have done no work.
	free bool

	reported usage
	// unreported counts the bytes of output since the vendor last counted them.
	unreported int64
}

func (m *meter) tokens() int64 {
	if m.free {
		return 0
	}
	input := cmp.Or(m.reported.Input+m.reported.CacheWrite+m.reported.CacheRead, m.estimate)
	return input + m.reported.Output + (m.unreported+bytesPerToken-1)/bytesPerToken
}

// record brings the ledger up to date.
func (m *meter) record(ctx context.Context) error {
	tokens := m.tokens()
	if tokens == m.recorded {
		return nil
	}
	// The harness must not be able to cancel the write, since we would not know whether it had counted.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	err := m.ledger.Adjust(ctx, m.execution, tokens-m.recorded)
	if err == nil {
		m.recorded = tokens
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
	if m.reported != before || m.tokens()-m.recorded >= recordStep {
		// If this fails, the count is recorded again at the end of the call.
		_ = m.record(b.ctx)
	}
	return n, err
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
