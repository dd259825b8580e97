package relay

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// BedrockPrefix comes before the path of each call that Claude Code makes in its mode for Bedrock. The
// paths are otherwise those of Anthropic's own API, so nothing else would show that the mode is not on.
const BedrockPrefix = "/bedrock"

// vertexCall finds the model and the method. The project and the location are the config's, whatever the harness sends.
var vertexCall = regexp.MustCompile(
	`^/v1/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/([A-Za-z0-9][A-Za-z0-9._@-]{0,255}):(streamRawPredict|rawPredict)(?:\?beta=true)?$`)

// vertexCounter stands in the place of the model in a call that only counts tokens.
const vertexCounter = "count-tokens"

// target is one kind of call that a harness may make.
type target struct {
	// path follows that of the base URL, and may have a query.
	path string
	// model is set if the path names it.
	model string
	// free is set for a call that uses no tokens.
	free bool
	// tool is set for a call to a vendor's tool, which vendor_tools must list, and which need not name a model.
	tool string
}

// targetOf finds out what a request is. The URI is compared byte
// for byte as it was sent, so no other spelling can slip through.
func targetOf(api api, entry *configv1.Model, method, uri string) (target, *refusal) {
	own, isVendors := api.targets[uri]
	found, ok := own, isVendors
	switch clouds.Of(entry) {
	case clouds.Bedrock:
		rest, prefixed := strings.CutPrefix(uri, BedrockPrefix)
		found, ok = api.targets[rest]
		ok = ok && prefixed
	case clouds.Vertex:
		found, ok = vertexTarget(entry, uri)
	}
	switch {
	case ok && method == http.MethodPost:
		return found, nil
	case isVendors && method == http.MethodPost:
		return target{}, refuse(api.finalStatus,
			"the image's guest is too old for `cloud: %s`; run `turnstead image build` with this version of turnstead", entry.GetCloud())
	}
	return target{}, refuse(http.StatusNotFound, "only the harness's own model calls are relayed")
}

func vertexTarget(entry *configv1.Model, uri string) (target, bool) {
	match := vertexCall.FindStringSubmatch(uri)
	if match == nil {
		return target{}, false
	}
	model, method := match[1], match[2]
	if model == vertexCounter {
		return target{path: vertexPath(entry, model, method), free: true}, true
	}
	return target{path: vertexPath(entry, model, method), model: model}, true
}

func vertexPath(entry *configv1.Model, model, method string) string {
	return "/projects/" + entry.GetProject() + "/locations/" + entry.GetRegion() + "/publishers/anthropic/models/" + model + ":" + method
}

// IsVertexModelCall reports whether a path asks a model on Vertex for an answer.
func IsVertexModelCall(path string) bool {
	found, ok := vertexTarget(nil, path)
	return ok && !found.free
}
