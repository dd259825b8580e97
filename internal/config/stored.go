package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// storedPath is where complaints about a lone component begin.
const storedPath = "config"

// ParseStored reads the config of a stored component. It has the file's schema, less all that reaches past a sandbox.
func ParseStored(cfg *configv1.Config, kind, id string, document map[string]any) (Component, error) {
	document = maps.Clone(document)
	if key := keyFor(document, "id"); document[key] == nil {
		document[key] = id
	}
	c, err := parseComponent(cfg, kind, document, true)
	if err == nil && c.GetId() != id {
		return nil, fmt.Errorf("%s.id: is %q, and the component's is %q: remove it", storedPath, c.GetId(), id)
	}
	return c, err
}

func parseComponent(cfg *configv1.Config, kind string, document map[string]any, stored bool) (Component, error) {
	c := map[string]Component{AgentType: &configv1.AgentSpec{}, TeamType: &configv1.Team{}, WorkflowType: &configv1.Workflow{}}[kind]
	if c == nil {
		return nil, fmt.Errorf("there is no type of component %q: run one release of every service", kind)
	}
	r := &reader{lines: map[string]int{}, stored: stored}
	r.read(nodeOf(document), c.ProtoReflect(), storedPath, func() {
		applyComponentDefaults(cfg, c, stored)
		r.validateComponent(cfg, c, storedPath)
	})
	if err := r.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// restrict refuses the settings with which a stored agent could choose what lies outside its sandbox.
func (r *reader) restrict(agent *configv1.AgentSpec, path string) {
	if !r.stored {
		return
	}
	r.forbid(path+".command_secrets", "name the server's variables")
	r.forbid(path+".vendor_tools", "use the vendor's tools, which reach other hosts")
	for name := range McpServers(agent) {
		at := path + "." + agent.Harness + ".mcp_servers." + name
		r.forbid(at+".url", "name a host")
		r.forbid(at+".env", "set variables")
	}
}

func (r *reader) forbid(path, what string) {
	if r.written(path) {
		r.complain(path, "a stored component cannot %s: remove it, or have the operator define this in the config file", what)
	}
}

// McpServers returns those of either harness.
func McpServers(agent *configv1.AgentSpec) map[string]*configv1.McpServer {
	if agent.GetCodex() != nil {
		return agent.GetCodex().GetMcpServers()
	}
	return agent.GetClaude().GetMcpServers()
}

// Document is a component as a file has it, not yet checked.
type Document struct {
	Type, ID, Name, Description string
	Line                        int
	Config                      map[string]any
}

// ReadDocuments reads a file with only the keys agents, teams and workflows, and returns the agents first.
func ReadDocuments(name string, data []byte) ([]Document, error) {
	r := &reader{name: name, lines: map[string]int{}}
	var documents []Document
	if root := r.document(data); root != nil {
		for _, p := range r.pairs(root, "", fold, 0) {
			documents = append(documents, r.documents(p)...)
		}
	}
	if err := r.err(); err != nil {
		return nil, err
	} else if len(documents) == 0 {
		return nil, errors.New(name + " defines nothing: add a list under `agents`, `teams` or `workflows`")
	}
	slices.SortStableFunc(documents, func(a, b Document) int { return slices.Index(Types, a.Type) - slices.Index(Types, b.Type) })
	return documents, nil
}

func (r *reader) documents(list pair) (documents []Document) {
	at := slices.IndexFunc(Types, func(kind string) bool { return kind+"s" == fold(list.key.Value) })
	switch {
	case isExtension(list.key.Value) || at >= 0 && isNull(list.value):
		return nil
	case at < 0:
		r.complainAt(list.key.Line, list.key.Value, "cannot be applied: keep only `agents`, `teams` and `workflows` here; the rest belongs in the server's config file")
		return nil
	case list.value.Kind != yaml.SequenceNode:
		r.complainAt(list.key.Line, list.key.Value, "expected a list, found %s: start each item with `- `", describe(list.value))
		return nil
	}
	for i, item := range list.value.Content {
		path := fmt.Sprintf("%ss[%d]", Types[at], i)
		config, _ := r.plain(item, path).(map[string]any)
		text := func(key string) string { return nodeOf(config[keyFor(config, key)]).Value }
		document := Document{Type: Types[at], ID: text("id"), Name: text("name"), Description: text("description"), Line: item.Line, Config: config}
		switch {
		case isNull(item):
		case document.ID == "":
			r.complainAt(item.Line, path+".id", "missing: give the %s an id, such as `coder`", Types[at])
		case slices.ContainsFunc(documents, func(d Document) bool { return d.ID == document.ID }):
			r.complainAt(item.Line, path+".id", "%q is already the id of another: choose a new one", document.ID)
		default:
			documents = append(documents, document)
		}
	}
	return documents
}

// keyFor returns the spelling of key that an object has, or else key.
func keyFor(object map[string]any, key string) string {
	if _, ok := object[key]; ok {
		return key
	}
	for _, written := range slices.Sorted(maps.Keys(object)) {
		if fold(written) == fold(key) {
			return written
		}
	}
	return key
}
