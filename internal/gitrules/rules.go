// Package gitrules decides, as git does, which files of a tree are ignored. It
// runs no git, and takes bounded time and memory whatever the tree holds.
package gitrules

import (
	"strings"
	"unicode"
)

// Larger files than these are treated as missing.
const (
	maxIgnoreBytes = 256 << 10
	maxIndexBytes  = 128 << 20
)

// Files returns a regular file below one directory, or nil if there is none of
// at most limit bytes. The names are ".gitignore", EnclosingFile and those of files in ".git/".
type Files func(name string, limit int64) ([]byte, error)

// Rules are those in force in one directory.
type Rules struct {
	// path leads from the top of the repository to the directory.
	path     []string
	patterns *patternFile
	tracked  []index
	// excluded is set in an ignored directory, which matters only for what git tracks in it.
	excluded bool
	global   *patternFile
}

// patternFile is one file of patterns, which outranks those of outer.
type patternFile struct {
	patterns []pattern
	depth    int
	outer    *patternFile
}

func (f *patternFile) with(text []byte, depth int) *patternFile {
	if len(text) == 0 {
		return f
	}
	return &patternFile{parsePatterns(string(text)), depth, f}
}

// New returns the rules of a tree's top directory. global is the user's own
// file of patterns. If several versions of the directory are given, a file of
// patterns is the first one's that has it, and what any of them tracks is tracked.
func New(global []byte, versions ...Files) (*Rules, error) {
	r := &Rules{global: (*patternFile)(nil).with(global, 0)}
	r.patterns = r.global
	if err := r.enclose(versions); err != nil {
		return r, err
	}
	return r, r.load(versions)
}

// Enter returns the rules of a subdirectory.
func (r *Rules) Enter(name string, versions ...Files) (*Rules, error) {
	sub := *r
	sub.path = r.below(name)
	sub.excluded = r.matches(sub.path, true)
	return &sub, sub.load(versions)
}

func (r *Rules) below(name string) []string { return append(r.path[:len(r.path):len(r.path)], name) }

func (r *Rules) load(versions []Files) error {
	var tracked []index
	for _, files := range versions {
		data, err := files(".git/index", maxIndexBytes)
		if err != nil {
			return err
		}
		if data == nil {
			continue
		}
		paths, sharedName := parseIndex(data)
		tracked = append(tracked, paths)
		if sharedName == "" {
			continue
		}
		// A split index has only the changes to a shared one. What it deletes from that still counts as tracked.
		data, err = files(".git/"+sharedName, maxIndexBytes)
		if err != nil {
			return err
		}
		paths, _ = parseIndex(data)
		tracked = append(tracked, paths)
	}
	if tracked != nil {
		// This directory is the top of a repository, so the rules of an outer repository do not apply in it.
		*r = Rules{patterns: r.global, global: r.global, tracked: tracked}
	}
	for _, name := range []string{".git/info/exclude", ".gitignore"} {
		for _, files := range versions {
			text, err := files(name, maxIgnoreBytes)
			if err != nil {
				return err
			}
			if text != nil {
				r.patterns = r.patterns.with(text, len(r.path))
				break
			}
		}
	}
	return nil
}

// Ignores reports whether git would ignore an entry of the directory. It never
// ignores a tracked file, or a directory that holds one.
func (r *Rules) Ignores(name string, isDir bool) bool {
	path := r.below(name)
	return r.matches(path, isDir) && !r.Tracks(name)
}

// Tracks reports whether an entry of the directory is a file that git tracks, or holds one.
func (r *Rules) Tracks(name string) bool {
	for _, tracked := range r.tracked {
		if tracked.has(strings.Join(r.below(name), "/")) {
			return true
		}
	}
	return false
}

// IgnoresAnyName reports whether a new file in the directory would be ignored whatever
// it is called, as it is in an ignored directory, or under a pattern such as "build/*".
func (r *Rules) IgnoresAnyName() bool {
	// No pattern can name this file, so only a wildcard matches it.
	return r.matches(r.below("\x00"), false)
}

// Excluded reports whether the directory itself is ignored, but for what is tracked in it.
func (r *Rules) Excluded() bool { return r.excluded }

func (r *Rules) matches(path []string, isDir bool) bool {
	if r.excluded {
		return true
	}
	for file := r.patterns; file != nil; file = file.outer {
		for i := len(file.patterns) - 1; i >= 0; i-- {
			if p := &file.patterns[i]; p.matches(path[file.depth:], isDir) {
				return !p.negated
			}
		}
	}
	return false
}

// IsGitDir reports whether some file system would take the name for ".git".
func IsGitDir(name string) bool {
	// HFS+ ignores format characters; NTFS has streams and short names, and drops final dots and spaces.
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	if end := strings.IndexAny(name, `:\`); end >= 0 {
		name = name[:end]
	}
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}
