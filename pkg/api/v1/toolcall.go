package apiv1

import "encoding/json"

// The values of ToolCall.Awaits.
const (
	// AwaitsApproval is also what an empty value means.
	AwaitsApproval = "approval"
	AwaitsResult   = "result"
	AwaitsAnswer   = "answer"
	AwaitsPlan     = "plan"
)

// NeedsResult reports whether a waiting call is answered with a text, and not with a yes or a no.
func (x *ToolCall) NeedsResult() bool {
	return x.GetAwaits() == AwaitsResult || x.GetAwaits() == AwaitsAnswer
}

// Question returns what a call that awaits an answer asks, and the answers that it suggests.
func (x *ToolCall) Question() (question string, options []string) {
	var arguments struct {
		Question string
		Options  []string
	}
	if json.Unmarshal([]byte(x.GetArguments()), &arguments) != nil {
		return x.GetArguments(), nil
	}
	return arguments.Question, arguments.Options
}
