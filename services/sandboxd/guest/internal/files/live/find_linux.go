package live

import (
	"slices"
	"strings"
)

// Find returns the paths of the workspace's entries that have one of these names, as of
// the last capture or restore. It passes over the directories that are named in skip.
func (t *Tree) Find(names, skip []string) (paths []string) {
	var parents []string
	var search func(d *dir)
	search = func(d *dir) {
		for _, name := range names {
			if d.find(name) != nil {
				paths = append(paths, strings.Join(append(parents, name), "/"))
			}
		}
		for _, i := range d.subdirs {
			if n := &d.nodes[i]; !slices.Contains(skip, n.Name) {
				parents = append(parents, n.Name)
				search(n.dir)
				parents = parents[:len(parents)-1]
			}
		}
	}
	if workspace := t.last.Load().workspace; workspace != nil {
		search(workspace)
	}
	return paths
}
