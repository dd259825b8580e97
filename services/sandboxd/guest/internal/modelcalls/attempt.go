package modelcalls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

const (
	readSize = 32 << 10
	// maxKept bounds what is kept back of an answer, and also one event. A longer answer is given as it comes.
	maxKept = 16 << 20
	// maxError is more than the relay passes on of an error's body.
	maxError = 128 << 10
	// lingerLimit is how long a stream may stay open after its last event.
	lingerLimit = time.Second
)

var errSilent = errors.New("the model is silent")

// attempt sends a call once, and gives the harness its answer unless that is a fault.
type attempt struct {
	to    *recipient
	turn  *Turn
	agent *agent
	api   *harnesses.API
	// keepWhole keeps the answer back until it has ended.
	keepWhole bool

	// silence cancels the request. It runs only during a wait for the relay, so
	// neither a hold nor a harness that is slow to read counts against the model.
	silence  *time.Timer
	response *http.Response
	// kept has the events that the harness has not been given, and reached is where they bring the answer.
	kept    []byte
	reached progress
	// model is the one that the answer names. It is reported once that has said something.
	model string
	// declination has the model's words, if it has declined to answer.
	declination string
}

// run returns nil once the harness has its answer, and a *fault if the model has failed.
// Any other error means that the harness cannot be given more.
func (a *attempt) run(ctx context.Context, send sender) error {
	requestCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.silence = time.AfterFunc(a.agent.silence, func() { cancel(errSilent) })
	defer a.silence.Stop()

	err := a.exchange(ctx, requestCtx, send)
	if _, isFault := errors.AsType[*fault](err); isFault && errors.Is(context.Cause(requestCtx), errSilent) {
		return &fault{cause: fmt.Sprintf("the model sent nothing for model_silence_seconds (%v)", a.agent.silence)}
	}
	return err
}

func (a *attempt) exchange(ctx, requestCtx context.Context, send sender) error {
	response, err := send(requestCtx)
	if err != nil {
		return &fault{cause: "the connection to sandboxd's relay broke off"}
	}
	defer response.Body.Close()
	a.response = response
	if response.StatusCode == http.StatusOK {
		return a.stream(ctx)
	}
	// The status says enough, even if the body is cut.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxError))
	if failed := faultOfStatus(response, body); failed != nil {
		return failed
	}
	refused := complaintOf(response.StatusCode, body).refusal(response.StatusCode)
	a.agent.noteRefusal(refused)
	response.Header.Del("Content-Length")
	response.Header.Del("Retry-After")
	response.Header.Del("Retry-After-Ms")
	response.Header.Set(shouldRetry, "false")
	return a.to.giveWhole(ctx, forHarness(a.api, refused, &wholeAnswer{response.StatusCode, response.Header, body}))
}

// stream reads an answer of status 200 to its end.
func (a *attempt) stream(ctx context.Context) error {
	var events splitter
	buffer := make([]byte, readSize)
	for {
		a.silence.Reset(a.agent.silence)
		n, readErr := a.response.Body.Read(buffer)
		a.silence.Stop()
		failed := a.keep(events.split(buffer[:n], readErr == io.EOF))
		if readErr == io.EOF && failed == nil && a.isNoStream() {
			a.reached = ended
			a.agent.noteSuccess()
			// A harness that has asked for a stream will fail, and this is then why.
			a.agent.noteRefusal(&Refusal{Status: http.StatusOK, Words: complaintOf(http.StatusOK, a.kept).words(), NoStream: true})
		}
		switch {
		case failed != nil:
			return failed
		case a.reached == ended:
			return a.finish(ctx)
		case readErr != nil:
			return &fault{cause: "the model's answer broke off"}
		case events.unfinished() > maxKept:
			return &fault{cause: fmt.Sprintf("the model sent an event of more than %d MiB", maxKept>>20), final: true}
		}
		live := a.to.begun || !a.keepWhole && a.reached > opening
		if live && len(a.kept) > 0 || len(a.kept) > maxKept {
			if err := a.giveKept(ctx); err != nil {
				return err
			}
		}
	}
}

// keep adds events to those that are kept, up to a fault or the end of the answer.
func (a *attempt) keep(events [][]byte) *fault {
	for _, raw := range events {
		e := parseEvent(raw)
		if failed := e.fault(); failed != nil {
			return failed
		}
		a.kept = append(a.kept, raw...)
		a.model = cmp.Or(e.model(), a.model)
		a.declination = cmp.Or(e.declination(), a.declination)
		if a.reached == opening && e.progress() > opening && !e.isError() {
			a.turn.reportModel(a.agent.member, a.model)
		}
		if e.progress() == ended {
			a.noteEnd(e)
			break
		}
		a.reached = max(a.reached, e.progress())
	}
	return nil
}

// noteEnd takes the last event of an answer.
func (a *attempt) noteEnd(last *event) {
	if usage := last.Response.Usage; usage != nil {
		answer := usage.proto()
		if a.model != "" {
			answer.AddToModel(ModelName(a.model), usage.proto())
		}
		a.turn.reportUsage(a.agent.member, answer, a.reached == askedForTool)
	}
	if last.isError() {
		a.agent.noteRefusal(last.complaint().refusal(http.StatusOK))
	} else {
		a.agent.noteSuccess()
	}
	if a.declination != "" {
		a.agent.noteRefusal(&Refusal{Status: http.StatusOK, Words: a.declination, Declined: true})
	}
	a.reached = ended
}

// isNoStream reports whether all that has been read is some other kind of answer, such
// as one JSON object. The type alone does not tell, since gateways mislabel streams.
func (a *attempt) isNoStream() bool {
	labelled := strings.HasPrefix(a.response.Header.Get("Content-Type"), "text/event-stream")
	return !labelled && a.reached == opening && len(a.kept) > 0 && len(eventData(a.kept)) == 0
}

func (a *attempt) giveKept(ctx context.Context) error {
	// What follows the last event is dropped, so the length may change.
	a.response.Header.Del("Content-Length")
	err := a.to.give(ctx, http.StatusOK, a.response.Header, a.kept, a.reached)
	a.kept = a.kept[:0]
	return err
}

// finish gives the end of the answer. It then reads on, since the relay can use its
// connection to the vendor again only if the answer has been read to its last byte.
func (a *attempt) finish(ctx context.Context) error {
	if err := a.giveKept(ctx); err != nil {
		return err
	}
	a.silence.Reset(lingerLimit)
	_, _ = io.Copy(io.Discard, a.response.Body)
	return nil
}
