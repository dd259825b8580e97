package component

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
)

// Document is a component as a file has it, not yet checked.
type Document struct {
	Type, ID, Name, Description string
	Line                        int
	Config                      map[string]any
}

// ReadDocuments reads a file with only the keys agents, teams and workflows, and returns the agents first.
func ReadDocuments(name string, data []byte) ([]Document, error) {
	r := NewReader(name)
	var documents []Document
	if root := r.Document(data); root != nil {
		for _, p := range r.Pairs(root, "", yamlproto.Fold) {
			documents = append(documents, readList(r, p)...)
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, errors.New(name + " defines nothing: add a list under `agents`, `teams` or `workflows`")
	}
	slices.SortStableFunc(documents, func(a, b Document) int { return slices.Index(Types, a.Type) - slices.Index(Types, b.Type) })
	return documents, nil
}

// readList reads the components under one key of a file.
func readList(r *yamlproto.Reader, list yamlproto.Pair) (documents []Document) {
	at := slices.IndexFunc(Types, func(kind string) bool { return kind+"s" == yamlproto.Fold(list.Key.Value) })
	switch {
	case yamlproto.IsExtension(list.Key.Value) || at >= 0 && yamlproto.IsNull(list.Value):
		return nil
	case at < 0:
		r.ComplainAt(list.Key.Line, list.Key.Value, "cannot be applied: keep only `agents`, `teams` and `workflows` here; the rest belongs in the server's config file")
		return nil
	case list.Value.Kind != yaml.SequenceNode:
		r.ComplainAt(list.Key.Line, list.Key.Value, "expected a list, found %s: start each item with `- `", yamlproto.Describe(list.Value))
		return nil
	}
	for i, item := range list.Value.Content {
		path := fmt.Sprintf("%ss[%d]", Types[at], i)
		config, _ := r.Plain(item, path).(map[string]any)
		document := Document{Type: Types[at], ID: textAt(config, "id"), Name: textAt(config, "name"), Description: textAt(config, "description"), Line: item.Line, Config: config}
		switch {
		case yamlproto.IsNull(item):
			continue
		case document.ID == "":
			r.ComplainAt(item.Line, path+".id", "missing: give the %s an id, such as `coder`", Types[at])
		case slices.ContainsFunc(documents, func(d Document) bool { return d.ID == document.ID }):
			r.ComplainAt(item.Line, path+".id", "%q is already the id of another: choose a new one", document.ID)
		default:
			documents = append(documents, document)
		}
	}
	return documents
}
