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
	fail(status int, message string)
	end(u usage)
}

// reply plays the directions of one model call.
type reply struct {
	model        *Model
	conversation conversation
	w            http.ResponseWriter
	out          vendor

	usage    usage
	begun    bool
	answered bool
	block    blockKind
	text     strings.Builder // of the open block
}

// play returns an error only before it has written anything.
func (r *reply) play(ctx context.Context) error {
	c := r.conversation
	script, err := parseScript(r.model.withDirections(c.prompt()))
	if err != nil {
		return err
	}
	script, r.usage = forCall(script, len(c.outputs))
	for _, d := range script {
		if !r.follow(ctx, d) {
			return nil
		}
	}
	if !r.answered && len(c.outputs) > 0 {
		r.write(textBlock, cmp.Or(c.outputs[len(c.outputs)-1], "(no output)"))
	} else if !r.answered {
		r.write(textBlock, "ok")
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
		r.write(textBlock, d.text)
	case "@think":
		r.write(thinkingBlock, d.text)
	case "@recall":
		r.write(textBlock, cmp.Or(strings.Join(prompts[:len(prompts)-1], "\n"), "(no earlier prompts)"))
	case "@stream":
		r.enter(textBlock)
		for i := 1; i <= d.numbers[0] && ctx.Err() == nil; i++ {
			r.delta(strconv.Itoa(i) + " ")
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
	case "@cut":
		if r.model.shouldFail(r.conversation.prompt(), d) {
			r.enter(r.block)
			panic(http.ErrAbortHandler)
		}
	case "@status":
		if r.model.shouldFail(r.conversation.prompt(), d) {
			r.fail(d)
			return false
		}
	}
	r.answered = r.answered || d.callsTool()
	return true
}

func (r *reply) fail(d direction) {
	status := d.numbers[0]
	message := fmt.Sprintf("scripted failure %d", status)
	if r.begun {
		r.out.fail(status, message)
		return
	}
	if len(d.numbers) > 2 {
		r.w.Header().Set("Retry-After", strconv.Itoa(d.numbers[2]))
	}
	refuse(r.w, status, message)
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
func (r *reply) write(kind blockKind, line string) {
	r.enter(kind)
	if r.text.Len() > 0 {
		line = "\n" + line
	}
	runes := []rune(line)
	for size := (len(runes) + 2) / 3; len(runes) > 0; runes = runes[min(size, len(runes)):] {
		r.delta(string(runes[:min(size, len(runes))]))
	}
}

func (r *reply) delta(text string) {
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

var errorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
	404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
}

// errorObject has a shape that both vendors' clients read.
func errorObject(status int, message string) object {
	return object{"type": cmp.Or(errorTypes[status], "api_error"), "message": message}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, encode(object{"type": "error", "error": errorObject(status, message)}))
}
