package component

import (
	"fmt"
	"maps"
	"slices"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// storedPath begins the paths in complaints about a component that is not in a file.
const storedPath = "config"

// ParseStored reads the config of a stored component. It has the keys of the config file, less those that are the operator's.
func ParseStored(cfg *configv1.Config, kind, id string, document map[string]any) (Component, error) {
	document = maps.Clone(document)
	if key := keyFor(document, "id"); document[key] == nil {
		document[key] = id
	}
	c, err := parse(cfg, kind, document, true)
	if err == nil && c.GetId() != id {
		return nil, fmt.Errorf("%s.id: is %q, and the component's is %q: remove it", storedPath, c.GetId(), id)
	}
	return c, err
}

// parse reads one component from JSON values, completes it and checks it.
func parse(cfg *configv1.Config, kind string, document map[string]any, stored bool) (Component, error) {
	c := newComponent(kind)
	if c == nil {
		return nil, fmt.Errorf("there is no type of component %q: run one release of every service", kind)
	}
	r := newChecker(NewReader(""), cfg, stored)
	r.Read(yamlproto.NodeOf(document), c.ProtoReflect(), storedPath, func() {
		applyComponentDefaults(cfg, c, stored)
		r.checkComponent(c, storedPath)
		if stored {
			r.checkTenantFields(c.ProtoReflect(), storedPath)
		}
	})
	if err := r.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// newComponent returns an empty component of one of Types, and otherwise nil.
func newComponent(kind string) Component {
	switch kind {
	case AgentType:
		return &configv1.AgentSpec{}
	case TeamType:
		return &configv1.Team{}
	case WorkflowType:
		return &configv1.Workflow{}
	}
	return nil
}

// keyFor returns the spelling of key that an object has, or else key.
func keyFor(object map[string]any, key string) string {
	if _, ok := object[key]; ok {
		return key
	}
	for _, written := range slices.Sorted(maps.Keys(object)) {
		if yamlproto.Fold(written) == yamlproto.Fold(key) {
			return written
		}
	}
	return key
}

// textAt returns the text of an object's scalar, however its key is spelled.
func textAt(object map[string]any, key string) string {
	return yamlproto.NodeOf(object[keyFor(object, key)]).Value
}
