package instructions

import (
	"os"
	"path"
	"regexp"
	"strings"
)

// maxImportDepth is as far as Claude Code follows imports.
const maxImportDepth = 5

var (
	// mention is an @ at the start of a word, and a path in which a backslash escapes a space.
	mention  = regexp.MustCompile(`(?:^|[\s(*_])@((?:\\ |[^\s#])+)`)
	codeSpan = regexp.MustCompile("`+[^`]*`+")
)

// importsOf returns the files that a text imports with @path, from the directory of
// the file that it is in. A mention of anything but a file of the workspace is only a word.
func importsOf(root *os.Root, name, text string) (names []string) {
	for _, written := range mentions(text) {
		// The punctuation of a sentence may follow a path.
		for _, candidate := range []string{written, strings.TrimRight(written, `.,;:!?)*_"'`)} {
			imported := path.Join(path.Dir(name), candidate)
			if path.IsAbs(candidate) {
				// The root refuses a path that is still absolute after this.
				imported = strings.TrimPrefix(path.Clean(candidate), root.Name()+"/")
			}
			if info, err := root.Stat(imported); err == nil && info.Mode().IsRegular() {
				names = append(names, imported)
				break
			}
		}
	}
	return names
}

// mentions returns what follows each @ of a Markdown text that is not in code.
func mentions(text string) (paths []string) {
	// fence opened the block of code that the line is in.
	fence := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "~~~"):
			fence = "~~~"
		case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			fence = line[:len(line)-len(strings.TrimLeft(line, "`"))]
		default:
			for _, match := range mention.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, " "), -1) {
				paths = append(paths, strings.ReplaceAll(match[1], `\ `, " "))
			}
		}
	}
	return paths
}
