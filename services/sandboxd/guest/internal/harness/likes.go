package harness

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

var (
	// wrapped matches a command as Codex shows it, within the call of its shell.
	wrapped = regexp.MustCompile(`^\S*sh -l?c (?:'([^']*)'|([\w./-]+))$`)
	// plainCommand matches a program and its subcommand, with only such arguments as can start nothing else.
	plainCommand = regexp.MustCompile(`^([\w.-]+ [a-z][a-z-]*)(?: [\w ./:=@,+*-]*)?$`)
	// takesSubcommand has the programs whose second word says what they do. For any other, that word may be a file or another program.
	takesSubcommand = regexp.MustCompile(`^(?:git|go|npm|pnpm|yarn|bun|cargo|make|pip|pip3|uv|poetry|gradle|mvn|dotnet|bundle|composer|docker|kubectl|gh) `)
)

// likeOf names the calls that count as the same as this one, or returns "" if none should.
// For a shell that is the same subcommand or else the very same command, and for any other tool every call.
func likeOf(call *apiv1.ToolCall) string {
	if call.GetName() != "Bash" && call.GetName() != "shell" {
		return call.GetName()
	}
	var arguments struct{ Command string }
	if call.GetTruncated() || json.Unmarshal([]byte(call.GetArguments()), &arguments) != nil {
		return ""
	}
	command := strings.TrimSpace(wrapped.ReplaceAllString(arguments.Command, "$1$2"))
	like := "shell(" + command + ")"
	if match := plainCommand.FindStringSubmatch(command); match != nil && takesSubcommand.MatchString(command) {
		like = "shell(" + match[1] + " ...)"
	}
	if len(like) > layout.MaxName || strings.ContainsFunc(like, func(r rune) bool { return r < ' ' }) {
		return ""
	}
	return like
}

// SameJSON reports whether two texts are one value.
func SameJSON(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}
