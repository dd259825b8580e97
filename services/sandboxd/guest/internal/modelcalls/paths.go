package modelcalls

import (
	"net/http"

	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// finalStatusOf reports whether a path is that of a model call. If so, it returns a status
// that the call's harness neither repeats nor tries to repair, and whose message it reports.
func finalStatusOf(path string) (status int, isModelCall bool) {
	switch {
	case path == "/v1/messages", path == relay.BedrockPrefix+"/v1/messages", relay.IsVertexModelCall(path):
		// After a 400 Claude Code tries again without each of its betas, and after a 402 with another model.
		return http.StatusTooManyRequests, true
	case path == "/v1/responses":
		// Codex repeats all but 400 and 429, and drops the message of a 429.
		return http.StatusBadRequest, true
	}
	return 0, false
}
