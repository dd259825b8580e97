package gitrules

// This file has what `turnstead push` adds to a workspace, so that the sandbox and the server see its files as their owner's git does.

import (
	"bytes"
	"strings"
)

const (
	// UnfilteredDir, within a pushed repository's git directory, has an empty file for each blob
	// that was stored without its filter, since the sandbox lacks that. The blob's id is its name.
	UnfilteredDir = "turnstead/unfiltered"

	// EnclosingFile holds an Enclosing, in a workspace that is a subdirectory of a repository.
	EnclosingFile = ".agno/enclosing"
	// MaxEnclosingBytes is the size above which that file counts as missing.
	MaxEnclosingBytes = 1 << 20
	maxEnclosingDepth = 64
)

// Enclosing is what a workspace must know of the repository that it was taken from.
type Enclosing struct {
	// Prefix leads from the top of the repository to the workspace, and has no slash at either end.
	Prefix string
	// Patterns has the text of .git/info/exclude, and then that of the .gitignore of each directory above the workspace, from the top.
	Patterns []string
	// Tracked lists the files that git tracks though a pattern matches them, relative to the workspace.
	Tracked []string
}

// Encode ends each text with a NUL, which none of them can hold.
func (e Enclosing) Encode() []byte {
	var out bytes.Buffer
	for _, texts := range [][]string{{e.Prefix}, e.Patterns, e.Tracked} {
		for _, text := range texts {
			out.WriteString(strings.ReplaceAll(text, "\x00", "") + "\x00")
		}
	}
	return out.Bytes()
}

// DecodeEnclosing returns false for anything that Encode has not written.
func DecodeEnclosing(data []byte) (Enclosing, bool) {
	text, ended := strings.CutSuffix(string(data), "\x00")
	fields := strings.Split(text, "\x00")
	depth := strings.Count(fields[0], "/") + 1
	// The prefix is followed by info/exclude, and by a .gitignore for each of its names.
	if !ended || fields[0] == "" || depth > maxEnclosingDepth || len(fields) < depth+2 {
		return Enclosing{}, false
	}
	return Enclosing{Prefix: fields[0], Patterns: fields[1 : depth+2], Tracked: fields[depth+2:]}, true
}

// enclose starts a workspace's rules with those of the repository around it, if the first version that knows of one says so.
func (r *Rules) enclose(versions []Files) error {
	for _, files := range versions {
		data, err := files(EnclosingFile, MaxEnclosingBytes)
		if err != nil {
			return err
		}
		e, ok := DecodeEnclosing(data)
		if !ok {
			continue
		}
		r.path = strings.Split(e.Prefix, "/")
		for i, text := range e.Patterns {
			r.patterns = r.patterns.with([]byte(text[:min(len(text), maxIgnoreBytes)]), max(i-1, 0))
		}
		tracked := index{}
		for _, path := range e.Tracked {
			if whole := e.Prefix + "/" + path; len(whole) <= maxIndexPath {
				tracked.add([]byte(whole))
			}
		}
		r.tracked = []index{tracked}
		break
	}
	return nil
}

// SetupList, within a cloned repository's git directory, has the paths that the session's setup has left
// uncommitted, each ended by a NUL. Its own modification time is when the setup ended.
const SetupList = "turnstead-setup"
