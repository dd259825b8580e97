package model

import (
	"net/http"
	"strings"
)

// openAI writes the events of the Responses API.
type openAI struct {
	events           *eventWriter
	response, itemID string
	index            int
}

func (o *openAI) begin(model string, _ usage) {
	o.response = newID("resp")
	o.events.send("response.created", object{"response": object{"id": o.response, "model": model, "status": "in_progress"}})
}

func (o *openAI) item(kind blockKind, text string) object {
	field, part, item := "content", "output_text", object{"type": "message", "role": "assistant"}
	if kind == thinkingBlock {
		field, part, item = "summary", "summary_text", object{"type": "reasoning"}
	}
	item["id"], item[field] = o.itemID, []object{}
	if text != "" {
		item[field] = []object{{"type": part, "text": text}}
	}
	return item
}

func (o *openAI) added(item object) {
	o.events.send("response.output_item.added", object{"output_index": o.index, "item": item})
}

func (o *openAI) done(item object) {
	o.events.send("response.output_item.done", object{"output_index": o.index, "item": item})
	o.index++
}

func (o *openAI) open(kind blockKind) {
	o.itemID = newID(map[blockKind]string{textBlock: "msg", thinkingBlock: "rs"}[kind])
	o.added(o.item(kind, ""))
}

func (o *openAI) delta(kind blockKind, text string) {
	name, index := "response.output_text.delta", "content_index"
	if kind == thinkingBlock {
		name, index = "response.reasoning_summary_text.delta", "summary_index"
	}
	o.events.send(name, object{"item_id": o.itemID, "output_index": o.index, index: 0, "delta": text})
}

func (o *openAI) close(kind blockKind, whole string) { o.done(o.item(kind, whole)) }

func (o *openAI) callTool(name, arguments string) {
	item := object{"type": "function_call", "id": newID("fc"), "call_id": newID("call"), "name": name, "arguments": arguments}
	if at := strings.LastIndex(name, "__"); at > 0 {
		item["namespace"], item["name"] = name[:at], name[at+2:]
	}
	o.added(item)
	o.done(item)
}

func (o *openAI) callWithText(name, input string) {
	item := object{"type": "custom_tool_call", "id": newID("ctc"), "call_id": newID("call"), "name": name, "input": input}
	o.added(item)
	o.done(item)
}

func (o *openAI) callShell(command string) {
	o.callTool("exec_command", encode(object{"cmd": command, "yield_time_ms": 30000}))
}

func (o *openAI) fail(status int, message string) {
	o.events.send("response.failed", object{"response": object{"id": o.response, "status": "failed", "error": openAIError(status, message)}})
}

func (o *openAI) errorBody(status int, message string) object {
	return object{"error": openAIError(status, message)}
}

func (o *openAI) busyStatus() int { return http.StatusServiceUnavailable }

func (o *openAI) ping() { o.events.send("keepalive", object{}) }

func (o *openAI) end(u usage) {
	o.events.send("response.completed", object{"response": object{
		"id": o.response, "status": "completed",
		"usage": object{"input_tokens": u.in, "output_tokens": u.out, "total_tokens": u.in + u.out},
	}})
}

func (o *openAI) endFiltered(usage) {
	o.events.send("response.incomplete", object{"response": object{
		"id": o.response, "status": "incomplete", "incomplete_details": object{"reason": "content_filter"},
	}})
}

func (o *openAI) endDeclined(u usage) {
	item := object{"type": "message", "role": "assistant", "id": newID("msg"), "content": []object{}}
	o.added(item)
	item["content"] = []object{{"type": "refusal", "refusal": "scripted refusal"}}
	o.done(item)
	o.end(u)
}

func (o *openAI) endFull(usage) {
	full := object{"code": "context_length_exceeded", "message": "Your input exceeds the context window of this model."}
	o.events.send("response.failed", object{"response": object{"id": o.response, "status": "failed", "error": full}})
}
