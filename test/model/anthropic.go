package model

// anthropic writes the events of the Messages API.
type anthropic struct {
	events     *eventWriter
	index      int
	stopReason string
}

func (a *anthropic) begin(model string, u usage) {
	a.stopReason = "end_turn"
	a.events.send("message_start", object{"message": object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": model, "content": []any{},
		"usage": object{"input_tokens": u.in, "output_tokens": 0},
	}})
}

func (a *anthropic) startBlock(block object) {
	a.events.send("content_block_start", object{"index": a.index, "content_block": block})
}

func (a *anthropic) blockDelta(kind, field, text string) {
	a.events.send("content_block_delta", object{"index": a.index, "delta": object{"type": kind, field: text}})
}

func (a *anthropic) stopBlock() {
	a.events.send("content_block_stop", object{"index": a.index})
	a.index++
}

var anthropicBlocks = map[blockKind]string{textBlock: "text", thinkingBlock: "thinking"}

func (a *anthropic) open(kind blockKind) {
	a.startBlock(object{"type": anthropicBlocks[kind], anthropicBlocks[kind]: ""})
}

func (a *anthropic) delta(kind blockKind, text string) {
	a.blockDelta(anthropicBlocks[kind]+"_delta", anthropicBlocks[kind], text)
}

func (a *anthropic) close(kind blockKind, _ string) {
	if kind == thinkingBlock {
		a.blockDelta("signature_delta", "signature", "c2NyaXB0ZWQ=")
	}
	a.stopBlock()
}

func (a *anthropic) callTool(name, arguments string) {
	a.startBlock(object{"type": "tool_use", "id": newID("toolu"), "name": name, "input": object{}})
	a.blockDelta("input_json_delta", "partial_json", arguments)
	a.stopBlock()
	a.stopReason = "tool_use"
}

func (a *anthropic) callWithText(name, input string) {
	a.callTool(name, encode(object{"input": input}))
}

func (a *anthropic) callShell(command string) { a.callTool("Bash", encode(object{"command": command})) }

func (a *anthropic) fail(status int, message string) {
	a.events.send("error", anthropicError(status, message))
}

func (a *anthropic) errorBody(status int, message string) object {
	return anthropicError(status, message)
}

func (a *anthropic) busyStatus() int { return statusOverloaded }

func (a *anthropic) ping() { a.events.send("ping", object{}) }

func (a *anthropic) end(u usage) {
	a.events.send("message_delta", object{"delta": object{"stop_reason": a.stopReason}, "usage": object{"output_tokens": u.out}})
	a.events.send("message_stop", object{})
}

func (a *anthropic) endFiltered(u usage) {
	details := object{"type": "refusal", "category": "cyber", "explanation": "scripted refusal"}
	a.events.send("message_delta", object{"delta": object{"stop_reason": "refusal", "stop_details": details}, "usage": object{"output_tokens": u.out}})
	a.events.send("message_stop", object{})
}

func (a *anthropic) endDeclined(u usage) { a.endFiltered(u) }

func (a *anthropic) endFull(u usage) {
	a.stopReason = "model_context_window_exceeded"
	a.end(u)
}
