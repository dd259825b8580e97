package gitrules

import (
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

// pattern is one line of a .gitignore.
type pattern struct {
	// parts are in the syntax of path.Match, and "**" stands for any number of components.
	parts                      []string
	negated, dirOnly, anchored bool
}

// toMatchSyntax rewrites what git allows in a class and path.Match does not.
var toMatchSyntax = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\-`, `\-`, "[!", "[^", "[-", `[\-`, "-]", `\-]`, "[]", `[\]`,
	"[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z",
	"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t")

func parsePatterns(text string) (patterns []pattern) {
	for line := range strings.Lines(bom.StripUTF8(text)) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		if line == "" {
			continue
		}
		p.anchored = strings.Contains(line, "/")
		p.parts = strings.Split(toMatchSyntax.Replace(strings.TrimPrefix(line, "/")), "/")
		if last := len(p.parts) - 1; p.anchored && p.parts[last] == "**" {
			// It matches what is inside a directory, but not the directory.
			p.parts = slices.Insert(p.parts, last, "*")
		}
		patterns = append(patterns, p)
	}
	return patterns
}

func matchName(glob, name string) bool {
	matched, _ := path.Match(glob, name) // a malformed pattern matches nothing, as in git
	return matched
}

func (p *pattern) matches(names []string, isDir bool) bool {
	if p.dirOnly && !isDir {
		return false
	}
	if !p.anchored {
		return matchName(p.parts[0], names[len(names)-1])
	}
	// Parts and names are matched from left to right. A "**" at first takes no
	// name. When a later part does not match, the latest "**" takes one more name,
	// and matching goes on from the part after it. An earlier "**" never needs to
	// take more, so the work is at most quadratic.
	part := 0
	lastStar := -1 // the index in parts of the latest "**"
	afterStar := 0 // the index of the first name that it has not taken
	for name := 0; name < len(names); {
		switch {
		case part < len(p.parts) && p.parts[part] == "**":
			lastStar = part
			afterStar = name
			part++
		case part < len(p.parts) && matchName(p.parts[part], names[name]):
			part++
			name++
		case lastStar < 0:
			return false
		default:
			afterStar++
			name = afterStar
			part = lastStar + 1
		}
	}
	return !slices.ContainsFunc(p.parts[part:], func(rest string) bool { return rest != "**" })
}
