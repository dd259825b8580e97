package component

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/outputschema"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const noHost = "it is a host-only setting, and every agent runs in a sandbox; "

var typedSettings = noHost + "use the typed settings under `" + strings.Join(harnesses.Names(), "` or `") + "`"

// dialect is that of the config file, and of every component outside it.
var dialect = &yamlproto.Dialect{
	Root: "Config",
	Refused: map[string]string{
		"cwd":            noHost + "remove it: the agent always works in /workspace",
		"env":            noHost + "put variables under `sandbox.environment`",
		"retries":        noHost + "set `queue.max_attempts`",
		"keep_uploads":   noHost + "remove it: uploads are always kept in the workspace",
		"codex_bin":      noHost + "remove it: the harness comes from `sandbox.image`",
		"options":        typedSettings,
		"options_kwargs": typedSettings,
		"client_options": typedSettings,
		"thread_kwargs":  typedSettings,
		"api_key":        "keys do not belong in this file; put the key in a variable and name that in `models.<name>.api_key_env`",
		"security_key":   "keys do not belong in this file; put the key in a variable and name that in `auth.security_key_env`",
	},
	Derived: []protoreflect.FullName{
		"turnstead.config.v1.AgentSpec.members", "turnstead.config.v1.AgentSpec.git_access", "turnstead.config.v1.Factory.template",
	},
	CaseSensitive: []protoreflect.Name{"mcp_servers", "users"},
	Verbatim:      []protoreflect.Name{"stdin"},
	Prose:         []protoreflect.Name{"name", "description", "refusal", "prompt", "stdin", "message", "title", "body"},
	Dollars:       []protoreflect.Name{"usd", "max_budget_usd", "input", "output", "cache_read", "cache_write"},
	JSONKeys:      []string{"outputschema", "inputschema", "factoryinputschema"},
	MaxJSONBytes:  outputschema.MaxBytes,
	ReadKey:       readKey,
	AfterMessage:  keepTemplate,
}

// NewReader returns a reader for a file that may hold components. The name appears in errors.
func NewReader(name string) *yamlproto.Reader { return yamlproto.NewReader(name, dialect) }

// otherKeys holds the keys of a message that are not its fields' names. They are folded.
type otherKeys struct {
	// aliases maps the names that other systems have for our keys to ours.
	aliases map[string]string
	// unsupported maps the settings that cannot be honoured to what to do instead.
	unsupported map[string]string
	// hasSchema says that a JSON Schema may be written in the message as a mapping.
	hasSchema bool
}

var otherKeysOf = func() map[protoreflect.Name]otherKeys {
	byMessage := map[protoreflect.Name]otherKeys{
		"McpServer":  {aliases: map[string]string{"httpheaders": "headers"}},
		"Factory":    {aliases: map[string]string{"factoryinputschema": "input_schema"}, hasSchema: true},
		"CallerTool": {aliases: map[string]string{"parameters": "input_schema"}, hasSchema: true},
		"Step": {
			aliases:     map[string]string{"condition": "if", "when": "if", "run": "command"},
			unsupported: map[string]string{"env": "pass data to a command as `args` or `stdin`"},
		},
	}
	for _, h := range harnesses.All {
		byMessage[h.Field().Message().Name()] = otherKeys{aliases: h.Aliases, unsupported: h.Unsupported, hasSchema: true}
	}
	return byMessage
}()

// readKey reads the keys that are not simply a field, and reports whether it has
// dealt with p. It may instead rewrite p into a key that is a field.
func readKey(r *yamlproto.Reader, p *yamlproto.Pair, m protoreflect.Message, path string) (done bool) {
	message := m.Descriptor()
	others := otherKeysOf[message.Name()]
	key := yamlproto.Fold(p.Key.Value)
	at := yamlproto.Join(path, p.Key.Value)
	if remedy, ok := others.unsupported[key]; ok {
		r.ComplainAt(p.Key.Line, at, "not supported: %s", remedy)
		return true
	}
	for _, h := range harnesses.All {
		if h.ReadKey != nil && h.ReadKey(r, p, m, path) {
			return true
		}
	}
	_, inAgent := m.Interface().(*configv1.AgentSpec)
	_, inServer := m.Interface().(*configv1.McpServer)
	switch {
	case inAgent && r.Field(message, key) == nil:
		if sections := sectionsWith(r, key); sections != "" {
			r.ComplainAt(p.Key.Line, at, "unknown key here: move it under %s", sections)
			return true
		}
	case inServer && key == "type":
		// Other systems need a server's type. Here `command` or `url` implies it.
		r.MarkWritten(at, p.Key.Line)
		r.OneOf(at, strings.ToLower(p.Value.Value), []string{"stdio", "http"})
		return true
	case others.hasSchema && r.IsJSON(*p):
		p.Value = yamlproto.Scalar(r.JSONText(p.Value, at), p.Value.Line)
	case others.aliases[key] != "":
		p.Key = yamlproto.Scalar(others.aliases[key], p.Key.Line)
	}
	if field := r.Field(message, p.Key.Value); others.aliases != nil && field != nil && m.Has(field) {
		first := r.Line(yamlproto.Join(path, string(field.Name())))
		r.ComplainAt(p.Key.Line, at, "already set on line %d under another name: keep one of the two", first)
		return true
	}
	return false
}

// sectionsWith names the harnesses whose settings take this folded key.
func sectionsWith(r *yamlproto.Reader, key string) string {
	var names []string
	for _, h := range harnesses.All {
		if r.Field(h.Field().Message(), key) != nil || h.Aliases[key] != "" {
			names = append(names, "`"+h.Name+"`")
		}
	}
	return strings.Join(names, " or ")
}
