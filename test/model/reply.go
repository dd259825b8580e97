package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
)

type blockKind int

const (
	noBlock blockKind = iota
	textBlock
	thinkingBlock
)

// vendor writes one streamed answer in one API's events.
type vendor interface {
	begin(model string, u usage)
	open(kind blockKind)
	delta(kind blockKind, text string)
	close(kind blockKind, whole string)
	callTool(name, arguments string)
	callWithText(name, input string)
	callShell(command string)
	ping()
	// fail sends an error within the stream, and errorBody is one in its place.
	fail(status int, message string)
	errorBody(status int, message string) object
	busyStatus() int
	end(u usage)
	// endFiltered ends an answer that the vendor has stopped.
	endFiltered(u usage)
	// endDeclined ends one with the model's own refusal, and endFull one that has reached the end of the window.
	endDeclined(u usage)
	endFull(u usage)
}

// reply plays the directions of one model call.
type reply struct {
	model        *Model
	conversation conversation
	w            http.ResponseWriter
	out          vendor
	summarises   bool

	// prompt is the one whose script is followed.
	prompt string
	settings
	begun    bool
	answered bool
	block    blockKind
	text     strings.Builder // of the open block
}

// play returns an error only before it has written anything.
func (r *reply) play(ctx context.Context) error {
	p, err := r.model.positionOf(r.conversation)
	if err != nil {
		return err
	}
	script, settings := forCall(p.script, len(p.outputs))
	// A request for a summary does not go on with the task's script, but Prepare may have given it its own.
	hasOwnScript := p.prompt == r.conversation.prompt() && len(p.script) > 0
	if r.summarises && !hasOwnScript {
		script = []direction{{verb: "@say", text: "<summary>" + Summary + "</summary>"}}
	}
	r.prompt = p.prompt
	r.settings = settings
	pause(ctx, r.callDelay)
	for _, d := range script {
		if !r.follow(ctx, d) {
			return nil
		}
	}
	if !r.answered && len(p.outputs) > 0 {
		r.write(ctx, textBlock, cmp.Or(p.outputs[len(p.outputs)-1], "(no output)"))
	} else if !r.answered {
		r.write(ctx, textBlock, "ok")
	}
	r.enter(noBlock)
	r.out.end(r.usage)
	return nil
}

// follow reports whether the answer goes on.
func (r *reply) follow(ctx context.Context, d direction) bool {
	prompts := r.conversation.prompts
	switch d.verb {
	case "@say":
		r.write(ctx, textBlock, d.text)
	case "@think":
		r.write(ctx, thinkingBlock, d.text)
	case "@recall":
		r.write(ctx, textBlock, cmp.Or(strings.Join(prompts[:len(prompts)-1], "\n"), "(no earlier prompts)"))
	case "@nothing":
		r.answered = true
	case "@refuse":
		if d.text != r.conversation.model {
			r.write(ctx, textBlock, "Filtered words.")
			r.enter(noBlock)
			r.out.endFiltered(r.usage)
			return false
		}
	case "@decline":
		r.enter(noBlock)
		r.out.endDeclined(r.usage)
		return false
	case "@full":
		r.enter(noBlock)
		r.out.endFull(r.usage)
		return false
	case "@stream":
		r.enter(textBlock)
		for i := 1; i <= d.numbers[0] && ctx.Err() == nil; i++ {
			r.delta(ctx, strconv.Itoa(i)+" ")
		}
	case "@run", "@along":
		r.enter(noBlock)
		r.out.callShell(d.text)
	case "@tool":
		r.enter(noBlock)
		r.out.callTool(d.tool, d.text)
	case "@free":
		r.enter(noBlock)
		r.out.callWithText(d.tool, d.text)
	case "@hold":
		h := r.model.hold(d.text)
		h.arrive()
		select {
		case <-h.released:
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	case "@wait":
		r.think(ctx, d)
	case "@status", "@busy", "@overload", "@cut", "@silent":
		if r.model.shouldFail(r.prompt, d) {
			r.followFailure(ctx, d)
			return false
		}
	}
	r.answered = r.answered || d.callsTool()
	return true
}

// followFailure plays a direction that fails the call.
func (r *reply) followFailure(ctx context.Context, d direction) {
	switch d.verb {
	case "@status":
		r.fail(d.numbers[0], d.retryAfter)
	case "@busy":
		r.fail(r.out.busyStatus(), d.retryAfter)
	case "@overload":
		r.enter(r.block)
		r.fail(r.out.busyStatus(), 0)
	case "@cut":
		r.enter(r.block)
		panic(http.ErrAbortHandler)
	case "@silent":
		<-ctx.Done()
		panic(http.ErrAbortHandler)
	}
}

// think lets time pass. With signs of life, it begins the stream and sends ten of them, or one a second.
func (r *reply) think(ctx context.Context, d direction) {
	if d.text == "" {
		pause(ctx, d.duration)
		return
	}
	r.enter(r.block)
	interval := min(d.duration/10, time.Second)
	for end := time.Now().Add(d.duration); time.Now().Before(end); {
		pause(ctx, interval)
		if d.text == "pings" {
			r.out.ping()
		} else {
			(&eventWriter{r.w}).comment()
		}
	}
}

// pause ends the answer if the caller goes away.
func pause(ctx context.Context, d time.Duration) {
	if d > 0 && !background.Sleep(ctx, d) {
		panic(http.ErrAbortHandler)
	}
}

// enter begins the stream if need be, and makes kind the open block.
func (r *reply) enter(kind blockKind) {
	if !r.begun {
		r.begun = true
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.out.begin(r.conversation.model, r.usage)
	}
	if kind == r.block {
		return
	}
	if r.block != noBlock {
		r.out.close(r.block, r.text.String())
	}
	r.text.Reset()
	r.block = kind
	if kind != noBlock {
		r.out.open(kind)
	}
}

// write adds a line to a block of the given kind, in up to three deltas.
func (r *reply) write(ctx context.Context, kind blockKind, line string) {
	r.enter(kind)
	if r.text.Len() > 0 {
		line = "\n" + line
	}
	runes := []rune(line)
	for size := (len(runes) + 2) / 3; len(runes) > 0; runes = runes[min(size, len(runes)):] {
		r.delta(ctx, string(runes[:min(size, len(runes))]))
	}
}

func (r *reply) delta(ctx context.Context, text string) {
	pause(ctx, r.deltaDelay)
	r.answered = r.answered || r.block == textBlock
	r.text.WriteString(text)
	r.out.delta(r.block, text)
}

type object = map[string]any

func encode(o object) string {
	data, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// eventWriter writes server-sent events. A caller that has gone away is no error.
type eventWriter struct{ w http.ResponseWriter }

func (e *eventWriter) send(name string, data object) {
	data["type"] = name
	_, _ = fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", name, encode(data))
	_ = http.NewResponseController(e.w).Flush()
}

func (e *eventWriter) comment() {
	_, _ = fmt.Fprint(e.w, ": keepalive\n\n")
	_ = http.NewResponseController(e.w).Flush()
}
