package modelcalls

import (
	"cmp"
	"encoding/json"
	"strings"
)

// event is the union of what matters in the stream events of both vendors.
type event struct {
	Type  string
	Block struct{ Type string } `json:"content_block"`
	Item  struct {
		Type    string
		Content []struct{ Refusal string }
	}
	Response struct {
		Model string
		Error complaint
		Usage *responseUsage
	}

	// An error is in the response, or in one of these places. Message is
	// an object in the event that opens an answer of the Messages API.
	Error   complaint
	Code    any
	Message any
}

// parseEvent returns an event with no type for a comment, or for data that is not JSON.
func parseEvent(raw []byte) *event {
	e := &event{}
	// Whatever fits is still filled in when another field has the wrong type.
	_ = json.Unmarshal(eventData(raw), e)
	if e.Type == "" && e.Error.Message != "" {
		// Some gateways report an error with no type of event.
		e.Type = "error"
	}
	return e
}

func (e *event) isError() bool { return e.Type == "error" || e.Type == "response.failed" }

// progress says how far an answer has come, at least, once it has this event.
func (e *event) progress() progress {
	switch {
	case e.isError(), e.Type == "message_stop", e.Type == "response.completed", e.Type == "response.incomplete":
		return ended
	case e.Block.Type == "tool_use", strings.HasSuffix(e.Item.Type, "_call"):
		return askedForTool
	case strings.HasSuffix(e.Type, "delta"), e.Type == "content_block_stop", e.Type == "response.output_item.done":
		return talking
	}
	return opening
}

// complaint returns what an event that is an error says.
func (e *event) complaint() complaint {
	c := e.Error
	if e.Type == "response.failed" {
		c = e.Response.Error
	}
	if c.Code == nil {
		c.Code = e.Code
	}
	message, _ := e.Message.(string)
	c.Message = cmp.Or(c.Message, message)
	return c
}

// fault returns nil unless the event is an error that may pass.
func (e *event) fault() *fault {
	if !e.isError() || !e.complaint().passes() {
		return nil
	}
	return &fault{cause: "the model's answer broke off: " + e.complaint().words()}
}

// declination returns the words with which a model of the Responses API declines to answer, if the event has them.
func (e *event) declination() (words string) {
	for _, part := range e.Item.Content {
		words += part.Refusal
	}
	return words
}

// model returns the model that the event says is answering, if it does.
func (e *event) model() string {
	opened, _ := e.Message.(map[string]any)
	named, _ := opened["model"].(string)
	return cmp.Or(named, e.Response.Model)
}
