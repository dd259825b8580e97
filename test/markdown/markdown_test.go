package markdown

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	page := Parse([]byte(strings.Join([]string{
		"# The workspace's `own_files`",
		"## 1. Limits",
		"## 1. Limits",
		"A [link](a.md#b), an ![image](c.svg), and `[code](not.md)`.",
		"",
		"| page |",
		"|---|",
		"| [in a table](d.md) |",
		"",
		"```sh server",
		"# [no heading](and-no-link.md)",
		"```",
	}, "\n")))

	if want := []string{"a.md#b", "c.svg", "d.md"}; !slices.Equal(page.Links, want) {
		t.Errorf("the links are %q, want %q", page.Links, want)
	}
	anchors := slices.Sorted(maps.Keys(page.Anchors))
	if want := []string{"1-limits", "1-limits-1", "the-workspaces-own_files"}; !slices.Equal(anchors, want) {
		t.Errorf("the anchors are %q, want %q", anchors, want)
	}
	if want := []Block{{"sh", []string{"server"}, "# [no heading](and-no-link.md)\n"}}; !reflect.DeepEqual(page.Blocks, want) {
		t.Errorf("the blocks are %q, want %q", page.Blocks, want)
	}
}
