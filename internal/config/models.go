package config

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/users"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/secrets"
)

var (
	// A region or a resource becomes part of a host's name, and a project part of a path.
	hostLabel = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	projectID = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]{0,127}$`)
	// pastedKey is far more likely a key than a file's name.
	pastedKey = regexp.MustCompile(`^(sk-|ABSK|bedrock-api-key-|ya29\.)[^/]{20}|^[A-Za-z0-9]{32,}$`)

	cloudSynonyms = map[string]string{
		"amazonbedrock": "bedrock", "awsbedrock": "bedrock", "mantle": "bedrock", "vertexai": "vertex", "microsoftfoundry": "foundry", "azureopenai": "azure",
	}

	// framingHeaders decide how a request or its answer is carried. With another encoding, the
	// relay could neither count an answer's tokens nor mask the secrets in it.
	framingHeaders = []string{
		"Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host",
		"Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	}
)

// applyModelDefaults gives every config an entry of `models` for each harness's API.
// An entry of the same name in the file overrides its keys.
func applyModelDefaults(cfg *configv1.Config) {
	if cfg.Models == nil {
		cfg.Models = map[string]*configv1.Model{}
	}
	for _, h := range harnesses.All {
		model := cmp.Or(cfg.Models[h.API.ModelProvider], &configv1.Model{})
		// The vendor's key must not go to a cloud, nor a cloud's key to the vendor.
		if model.Cloud == "" {
			yamlproto.SetDefault(&model.BaseUrl, h.API.BaseURL)
			setDefaultKey(model, h.API.KeyVariable)
		}
		cfg.Models[h.API.ModelProvider] = model
	}
	for _, model := range cfg.Models {
		applyCloudDefaults(model)
		model.BaseUrl = normalBaseURL(model)
		model.Auth = yamlproto.Spelled(model.Auth, clouds.Auths, nil)
		for _, headers := range []map[string]string{model.Headers, model.HeadersEnv} {
			for name, value := range headers {
				headers[name] = strings.TrimSpace(value)
			}
		}
	}
}

func setDefaultKey(model *configv1.Model, variable string) {
	if model.ApiKeyFile == "" && model.ApiKeySecret == "" {
		yamlproto.SetDefault(&model.ApiKeyEnv, variable)
	}
}

func applyCloudDefaults(model *configv1.Model) {
	model.Cloud = yamlproto.Spelled(model.Cloud, clouds.Names(), cloudSynonyms)
	cloud := clouds.Of(model)
	if cloud == nil {
		return
	}
	model.Region = strings.ToLower(model.Region)
	model.Project = strings.ToLower(model.Project)
	model.Resource = strings.ToLower(model.Resource)
	if cloud == clouds.Vertex {
		yamlproto.SetDefault(&model.Region, "global")
	}
	yamlproto.SetDefault(&model.BaseUrl, cloud.BaseURL(model))
	setDefaultKey(model, cloud.KeyVariable)
}

// normalBaseURL returns base_url with no slash at the end of its path. It also takes
// what the clouds' consoles show: the URL of the call itself, or Azure's bare endpoint.
func normalBaseURL(model *configv1.Model) string {
	base, query, _ := strings.Cut(model.BaseUrl, "?")
	base = strings.TrimRight(base, "/")
	cloud := clouds.Of(model)
	if cloud != nil {
		base = strings.TrimSuffix(base, "/v1/messages")
		base = strings.TrimSuffix(base, "/responses")
	}
	switch isEndpoint := strings.HasSuffix(strings.ToLower(base), ".azure.com"); {
	case isEndpoint && cloud == clouds.Foundry:
		base += "/anthropic"
	case isEndpoint && cloud == clouds.Azure && query == "":
		base += "/openai/v1"
	case isEndpoint && cloud == clouds.Azure:
		base += "/openai"
	}
	if query == "" {
		return base
	}
	return base + "?" + query
}

func (r checker) checkModel(model *configv1.Model, path string) {
	if r.checkCloud(model, path) {
		r.checkBaseURL(model.BaseUrl, path+".base_url")
		r.checkKey(model, path)
	}
	r.checkHeaders(model, path)
	r.checkPrices(model, path+".prices")
	users.Check(r.Reader, model.AllowedUsers, path+".allowed_users")
}

// checkCloud reports whether `cloud`, and the keys from which base_url is made, are in order.
func (r checker) checkCloud(model *configv1.Model, path string) bool {
	if model.Cloud != "" && !r.OneOf(path+".cloud", model.Cloud, clouds.Names()) {
		return false
	}
	cloud := clouds.Of(model)
	inOrder := true
	for _, key := range []struct {
		name, value, remedy string
		form                *regexp.Regexp
		takenBy             []string
		required            bool
	}{
		{"region", model.Region, "the region's name, such as us-east-1", hostLabel, []string{clouds.Bedrock.Name, clouds.Vertex.Name}, true},
		{"project", model.Project, "the Google Cloud project's id", projectID, []string{clouds.Vertex.Name}, true},
		{"resource", model.Resource, "the resource's name alone, or set base_url", hostLabel, []string{clouds.Foundry.Name, clouds.Azure.Name}, model.BaseUrl == ""},
	} {
		at := path + "." + key.name
		taken := cloud != nil && slices.Contains(key.takenBy, cloud.Name)
		switch {
		case key.value != "" && !taken:
			r.Complain(at, "applies only to `cloud: %s`: set that, or remove this", strings.Join(key.takenBy, "` or `cloud: "))
		case key.value == "" && taken && key.required:
			r.Complain(at, "missing: write %s", key.remedy)
		case key.value != "" && !key.form.MatchString(key.value):
			r.Complain(at, "cannot use %q: write %s", key.value, key.remedy)
		default:
			continue
		}
		inOrder = false
	}
	return inOrder
}

func (r checker) checkBaseURL(baseURL, path string) {
	r.CheckURL(path, baseURL)
	_, query, _ := strings.Cut(baseURL, "?")
	_, err := url.ParseQuery(query)
	switch {
	case strings.Contains(baseURL, "#"):
		r.Complain(path, "what follows # would never be sent: remove it, or write %%23")
	case err != nil || strings.Contains(query, " "):
		r.Complain(path, "its query is malformed: write name=value pairs with & between them, and escape spaces, semicolons and percent signs")
	}
}

func (r checker) checkKey(model *configv1.Model, path string) {
	identity := clouds.IdentityOf(model)
	switch {
	case model.ApiKeyEnv != "" && model.ApiKeyFile != "":
		r.Complain(path+".api_key_file", "api_key_env is set too: keep one of the two")
	case !clouds.HasSharedKey(model) && model.ApiKeySecret == "" && identity == nil:
		r.Complain(path+".api_key_env", "missing: name the variable that holds the key, or set api_key_file or api_key_secret")
	case model.Auth != "" && identity != nil:
		r.Complain(path+".auth", "says how a key is sent, and this entry uses sandboxd's %s: remove it, or set api_key_env", identity.Title)
	case model.Auth != "":
		r.OneOf(path+".auth", model.Auth, clouds.Auths)
	}
	r.CheckVariable(path+".api_key_env", model.ApiKeyEnv)
	r.checkKeyFile(model.ApiKeyFile, path+".api_key_file")
	if name := model.ApiKeySecret; name != "" && (secrets.CheckName(name) != nil || pastedKey.MatchString(name)) {
		r.Complain(path+".api_key_secret", "write the name under which each user stores a key, such as model_key, and not a key itself")
	}
}

// checkKeyFile keeps a key out of the errors of runs, which quote the file's name.
func (r checker) checkKeyFile(file, path string) {
	switch {
	case pastedKey.MatchString(file):
		r.Complain(path, "this looks like a key: put it in a file, and write that file's path")
	case strings.HasPrefix(file, "~"), strings.HasPrefix(file, "$"):
		r.Complain(path, "~ and variables are not expanded here: write the whole path")
	}
}

// checkHeaders never quotes a value, which may be a secret that was pasted in by mistake.
func (r checker) checkHeaders(model *configv1.Model, path string) {
	seen := map[string]bool{}
	checkName := func(name, at string) {
		canonical := http.CanonicalHeaderKey(name)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			r.Complain(at, "not a header's name: use letters, digits and dashes")
		case slices.Contains(framingHeaders, canonical):
			r.Complain(at, "the relay decides this header itself: remove it")
		case seen[canonical]:
			r.Complain(at, "this header is already set: keep one of the two")
		}
		seen[canonical] = true
	}
	for _, name := range slices.Sorted(maps.Keys(model.Headers)) {
		at := path + ".headers." + name
		checkName(name, at)
		switch value := model.Headers[name]; {
		case slices.Contains(slices.Collect(maps.Values(clouds.KeyHeaders)), http.CanonicalHeaderKey(name)):
			r.Complain(at, "keys do not belong in this file: put the value in a variable, and name that under headers_env")
		case value == "" || !httpguts.ValidHeaderFieldValue(value):
			r.Complain(at, "write the header's value, on one line")
		case strings.HasPrefix(value, "$") && yamlproto.IsVariableName(strings.Trim(value, "${}")):
			r.Complain(at, "variables are not expanded here: name the variable under headers_env")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(model.HeadersEnv)) {
		at := path + ".headers_env." + name
		checkName(name, at)
		// CheckVariable allows an empty name, which here is a mistake.
		r.CheckVariable(at, cmp.Or(model.HeadersEnv[name], "?"))
	}
}
