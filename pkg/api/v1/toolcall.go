package apiv1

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
