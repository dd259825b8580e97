package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// describeCall shows all of a waiting call, since that is what is being decided.
func describeCall(call *apiv1.ToolCall) string {
	var text bytes.Buffer
	var handedIn struct{ Plan string }
	switch {
	case call.GetAwaits() == apiv1.AwaitsAnswer:
		question, options := call.Question()
		printf(&text, "The agent asks (%s):\n%s", call.GetId(), question)
		for i, option := range options {
			printf(&text, "\n  %d. %s", i+1, option)
		}
	case call.GetAwaits() == apiv1.AwaitsPlan && json.Unmarshal([]byte(call.GetArguments()), &handedIn) == nil && handedIn.Plan != "":
		printf(&text, "The agent's plan (%s):\n%s", call.GetId(), handedIn.Plan)
	default:
		printf(&text, "The agent asks to use %s (%s):\n", call.GetName(), call.GetId())
		if json.Indent(&text, []byte(call.GetArguments()), "", "  ") != nil {
			text.WriteString(call.GetArguments())
		}
	}
	if call.GetTruncated() {
		text.WriteString("\n(The call is longer than what is shown.)")
	}
	return printable(text.String())
}

func promptFor(call *apiv1.ToolCall) string {
	switch {
	case call.GetAwaits() == apiv1.AwaitsAnswer:
		return "Your answer:"
	case call.GetAwaits() == apiv1.AwaitsResult:
		return "Its result:"
	case call.GetAwaits() == apiv1.AwaitsPlan:
		return "Go ahead? [y/N, or say what to change]"
	case call.GetLike() != "":
		return fmt.Sprintf("Allow it? [y/N, a for every %s in this session, or say why not]", oneLine(call.GetLike(), lineWidth))
	}
	return "Allow it? [y/N, or say why not]"
}

// decisionFrom reads what was typed at a call's prompt. An empty line denies the call.
func decisionFrom(call *apiv1.ToolCall, line string) *apiv1.Decision {
	decision := &apiv1.Decision{ToolCallId: call.GetId()}
	switch word := strings.ToLower(line); {
	case line == "":
	case call.NeedsResult():
		decision.Result = new(chosenOption(call, line))
	case word == "y" || word == "yes":
		decision.Approved = true
	case call.GetLike() != "" && (word == "a" || word == "always"):
		decision.Approved = true
		decision.Remember = true
	case word != "n" && word != "no":
		decision.Note = line
	}
	return decision
}

// chosenOption takes a number for the option that was listed under it, unless that number is an option itself.
func chosenOption(call *apiv1.ToolCall, line string) string {
	_, options := call.Question()
	number, err := strconv.Atoi(line)
	if call.GetAwaits() != apiv1.AwaitsAnswer || err != nil || number < 1 || number > len(options) || slices.Contains(options, line) {
		return line
	}
	return options[number-1]
}
