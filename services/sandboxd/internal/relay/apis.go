package relay

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// api is the part of a vendor's API that the harnesses use.
type api struct {
	*harnesses.API
	// targets has each path and query that a harness may send to the vendor's own API.
	targets                         map[string]target
	requestHeaders, responseHeaders []string
	// modelList follows the base URL. Only TryKey asks for it.
	modelList string
	// finalStatus is one that the harness neither repeats nor tries to repair.
	finalStatus int
	rules
}

// retryHeaders come back from every API, and say whether and when to repeat a call.
// Date is the clock by which a date in Retry-After is read.
var retryHeaders = []string{"Date", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}

// apis has the rules of each API that the descriptor of a harness names.
var apis = map[*harnesses.API]api{
	harnesses.AnthropicMessages: {
		targets: map[string]target{
			"/v1/messages":                        {path: "/v1/messages"},
			"/v1/messages?beta=true":              {path: "/v1/messages?beta=true"},
			"/v1/messages/count_tokens":           {path: "/v1/messages/count_tokens", free: true},
			"/v1/messages/count_tokens?beta=true": {path: "/v1/messages/count_tokens?beta=true", free: true},
		},
		requestHeaders:  []string{"Accept", "Anthropic-Beta", "Anthropic-Version", "User-Agent", "X-App"},
		responseHeaders: []string{"Content-Type", "Request-Id"},
		modelList:       "/v1/models",
		// After a 400, Claude Code tries again without each of its betas.
		finalStatus: http.StatusPaymentRequired,
		rules: rules{
			opaque:  []string{"input", "inputschema", "inputexamples", "schema", "text", "data", "contextmanagement"},
			refused: []string{"mcpservers", "container", "websearchoptions", "fileid", "fileids", "imageurl", "fileurl"},
			inspect: inspectMessages,
		},
	},
	harnesses.OpenAIResponses: {
		targets: map[string]target{
			"/v1/responses":    {path: "/responses"},
			"/v1/alpha/search": {path: "/alpha/search", tool: "web_search"},
		},
		// X-Codex-Exclude is not passed on, since it asks for parts of the usage to be left out.
		requestHeaders: []string{
			"Accept", "Openai-Beta", "Originator", "Session-Id", "Thread-Id", "User-Agent", "X-Client-Request-Id", "X-Codex-Beta-Features",
			"X-Codex-Turn-Metadata", "X-Codex-Turn-State", "X-Codex-Window-Id", "X-Openai-Internal-Codex-Responses-Lite",
		},
		responseHeaders: []string{"Content-Type", "Openai-Model", "X-Codex-Turn-State", "X-Reasoning-Included", "X-Request-Id"},
		modelList:       "/models",
		finalStatus:     http.StatusBadRequest,
		rules: rules{
			opaque: []string{"parameters", "outputschema", "schema", "arguments", "metadata", "clientmetadata"},
			refused: []string{
				"previousresponseid", "conversation", "prompt", "container", "containerid", "websearchoptions",
				"fileid", "fileids", "fileurl", "vectorstoreids", "serverurl", "connectorid", "skillid",
			},
			inspect: inspectResponses,
		},
	},
}

// apiOf returns the rules for an agent's model calls. An agent with no known harness gets empty ones, which allow no call.
func apiOf(agent *configv1.AgentSpec) api {
	h := harnesses.Named(agent.GetHarness())
	if h == nil {
		return api{}
	}
	found := apis[h.API]
	found.API = h.API
	return found
}

var (
	// toolDate ends the types of the vendors' own tools, such as web_search_20250305.
	toolDate = regexp.MustCompile(`_20\d\d_?\d\d_?\d\d$`)

	errStored = errors.New("an object that is stored at the vendor reaches past the sandbox, and is refused")
)

// vendorTool refuses a tool that runs at the vendor, unless it is enabled with or without its date.
func vendorTool(kind string, enabled []string) error {
	if slices.Contains(enabled, kind) || slices.Contains(enabled, toolDate.ReplaceAllString(kind, "")) {
		return nil
	}
	return fmt.Errorf("the tool %.60q runs at the vendor and reaches past the sandbox; to allow it, add it to the agent's vendor_tools", kind)
}

func inspectMessages(o object, enabled []string) error {
	kind, typed := o.members["type"].(string)
	_, linked := o.members["url"]
	// The results of a search or a fetch come back in the history, and the vendor does not follow their links.
	found := len(enabled) > 0 && slices.Contains([]string{"web_search_result", "web_search_result_location", "web_fetch_result"}, kind)
	switch {
	case linked && !found:
		return errors.New("a URL that the vendor would fetch reaches past the sandbox, and is refused")
	case typed && (o.parent == "tools" && kind != "custom" || toolDate.MatchString(kind)):
		return vendorTool(kind, enabled)
	case typed && o.parent == "source" && !slices.Contains([]string{"base64", "text", "content"}, kind):
		return fmt.Errorf("content from a source of type %.60q reaches past the sandbox, and is refused", kind)
	}
	return nil
}

func inspectResponses(o object, enabled []string) error {
	kind, typed := o.members["type"].(string)
	if address, ok := o.members["imageurl"]; ok {
		if text, _ := address.(string); !strings.HasPrefix(text, "data:") {
			return errors.New("an image that the vendor would fetch reaches past the sandbox, and is refused")
		}
	}
	switch {
	case o.parent == "" && (o.asks("store") || o.asks("background")):
		return errStored
	// An item with neither a type nor a role is a reference too.
	case kind == "item_reference", o.parent == "input" && !typed && o.members["role"] == nil:
		return errStored
	case o.parent != "tools" && o.parent != "additionaltools",
		slices.Contains([]string{"function", "custom", "namespace", "local_shell", "apply_patch"}, kind),
		kind == "tool_search" && o.members["execution"] == "client":
		return nil
	}
	return vendorTool(kind, enabled)
}
