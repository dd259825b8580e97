package imagecheck

import (
	"bytes"
	"crypto/rand"
	"encoding/json"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// dialect is all that the check must know of one harness.
type dialect struct {
	// path is where the relay sends its model calls.
	path string
	// events returns the stream that gives a reply to a request.
	events func(r *reply, request []byte) []object
	// requireApproval changes an agent so that it asks before a command writes.
	requireApproval func(*configv1.AgentSpec)
}

var dialects = map[*harnesses.Harness]dialect{
	harnesses.Claude: {
		path:            "/v1/messages",
		events:          messagesEvents,
		requireApproval: func(agent *configv1.AgentSpec) { agent.Claude.PermissionMode = "default" },
	},
	harnesses.Codex: {
		path:            "/responses",
		events:          responsesEvents,
		requireApproval: func(agent *configv1.AgentSpec) { agent.Codex.ApprovalMode = "untrusted" },
	},
}

type object = map[string]any

// encode is for objects of strings and numbers, which cannot fail.
func encode(o object) string {
	data, _ := json.Marshal(o)
	return string(data)
}

// messagesEvents answers Claude Code in Anthropic's Messages API, as the model that was asked for.
func messagesEvents(r *reply, request []byte) []object {
	var asked struct{ Model string }
	_ = json.Unmarshal(request, &asked)
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": r.text}
	stopReason := "end_turn"
	if r.command != "" {
		block = object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": "Bash", "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(object{"command": r.command})}
		stopReason = "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": asked.Model, "content": []object{},
			"usage": object{"input_tokens": inputTokens, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": outputTokens}},
		{"type": "message_stop"},
	}
}

// responsesEvents answers Codex in OpenAI's Responses API.
func responsesEvents(r *reply, request []byte) []object {
	responseID := "resp_" + rand.Text()
	events := []object{{"type": "response.created", "response": object{"id": responseID, "status": "in_progress"}}}
	var item object
	if r.command != "" {
		item = codexShellCall(r.command, request)
		events = append(events, object{"type": "response.output_item.added", "output_index": 0, "item": item})
	} else {
		id := "msg_" + rand.Text()
		empty := object{"type": "message", "id": id, "role": "assistant", "content": []object{}}
		item = object{"type": "message", "id": id, "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
		events = append(events,
			object{"type": "response.output_item.added", "output_index": 0, "item": empty},
			object{"type": "response.output_text.delta", "item_id": id, "output_index": 0, "content_index": 0, "delta": r.text})
	}
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
	return append(events,
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": responseID, "status": "completed", "usage": usage}})
}

// codexShellCall runs a command as a real model would. If Codex offers the tool
// `exec`, that is through a script, which also needs the program codex-code-mode-host.
func codexShellCall(command string, request []byte) object {
	arguments := encode(object{"cmd": command, "yield_time_ms": 30000})
	callID := "call_" + rand.Text()
	if bytes.Contains(request, []byte(`"name":"exec"`)) {
		script := "// @exec: {\"yield_time_ms\": 30000}\ntext(await tools.exec_command(" + arguments + "))"
		return object{"type": "custom_tool_call", "id": "ctc_" + rand.Text(), "call_id": callID, "name": "exec", "input": script}
	}
	return object{"type": "function_call", "id": "fc_" + rand.Text(), "call_id": callID, "name": "exec_command", "arguments": arguments}
}
