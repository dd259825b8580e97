package relay

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// api is the part of a vendor's API that one harness uses.
type api struct {
	// targets are paths with their queries, relative to the base URL.
	targets                         []string
	requestHeaders, responseHeaders []string
	authorize                       func(header http.Header, key string)
	rules
}

// apis is keyed by harness.
var apis = map[string]api{
	"claude": {
		targets: []string{
			"/v1/messages", "/v1/messages?beta=true",
			"/v1/messages/count_tokens", "/v1/messages/count_tokens?beta=true",
		},
		requestHeaders: []string{"Accept", "Anthropic-Beta", "Anthropic-Version", "User-Agent", "X-App"},
		// Without Retry-After, a turn fails in seconds instead of waiting unseen.
		responseHeaders: []string{"Content-Type", "Request-Id", "X-Should-Retry"},
		authorize:       func(header http.Header, key string) { header.Set("X-Api-Key", key) },
		rules: rules{
			opaque:  []string{"input", "inputschema", "inputexamples", "schema", "text", "data", "contextmanagement"},
			refused: []string{"mcpservers", "container", "websearchoptions", "fileid", "fileids", "url", "imageurl", "fileurl"},
			kind:    anthropicKind,
		},
	},
}

// vendorTool matches the dated types of the vendor's own tools, such as web_search_20250305.
var vendorTool = regexp.MustCompile(`_20\d{6}$`)

func anthropicKind(parent, kind string) error {
	switch {
	case parent == "tools" && kind != "custom", vendorTool.MatchString(kind):
		return fmt.Errorf("tools that run at the vendor (%.60q) reach past the sandbox, and are refused", kind)
	case parent == "source" && !slices.Contains([]string{"base64", "text", "content"}, kind):
		return fmt.Errorf("content from a source of type %.60q reaches past the sandbox, and is refused", kind)
	}
	return nil
}
