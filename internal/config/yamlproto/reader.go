// Package yamlproto reads YAML that people write by hand into a protobuf message.
//
// It walks the YAML tree itself, for two reasons. Keys and values may then have
// any letter case and units. And it remembers the line of every key, so that a
// later check can blame that line by naming a path such as agents[0].sandbox.image.
//
// The package knows no particular message: a Dialect supplies what is special
// about the keys of one kind of file.
package yamlproto

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Reader reads one file. It gathers all of the file's problems, so that one edit can fix them.
type Reader struct {
	name    string
	dialect *Dialect
	// lines maps the path of each key that was written to its line.
	lines    map[string]int
	zeros    []zero
	problems []problem
	warnings []string
	// later holds the steps that need the whole file.
	later []func()
}

type problem struct {
	line int
	text string
}

// zero is a number that the file sets to 0.
type zero struct {
	parent protoreflect.Message
	field  protoreflect.FieldDescriptor
	path   string
}

// NewReader returns a reader whose errors begin with the file's name and a line.
// If the name is empty, the input is not a file, and errors have neither.
func NewReader(name string, dialect *Dialect) *Reader {
	return &Reader{name: name, dialect: dialect, lines: map[string]int{}}
}

// Read fills in m from root, which may be nil. It then calls complete, which
// should add the defaults and check the result. The paths of m's keys begin with path.
func (r *Reader) Read(root *yaml.Node, m protoreflect.Message, path string, complete func()) {
	if root != nil {
		r.message(root, m, path)
	}
	for _, step := range r.later {
		step()
	}
	// A key that was not understood would only cause more complaints.
	if r.Failed() {
		return
	}
	complete()
	r.refuseReplacedZeros()
}

// refuseReplacedZeros keeps a default from silently taking the place of a written 0.
func (r *Reader) refuseReplacedZeros() {
	for _, z := range r.zeros {
		if !z.parent.Get(z.field).Equal(z.field.Default()) {
			r.Complain(z.path, "cannot be 0: write more, or remove the key for its default")
		}
	}
}

// Later runs step once every key has been read, and before the defaults are added.
func (r *Reader) Later(step func()) { r.later = append(r.later, step) }

// Written reports whether the file has a key, whatever its value.
func (r *Reader) Written(path string) bool {
	_, ok := r.lines[path]
	return ok
}

// Line returns the line on which a key was written, or 0.
func (r *Reader) Line(path string) int { return r.lines[path] }

// MarkWritten records a key that a dialect has read by itself. A key keeps the first line that it was given.
func (r *Reader) MarkWritten(path string, line int) {
	if !r.Written(path) {
		r.lines[path] = line
	}
}

// WrittenZero reports whether the file sets a number to 0, which its message cannot tell from a missing key.
func (r *Reader) WrittenZero(path string) bool {
	return slices.ContainsFunc(r.zeros, func(z zero) bool { return z.path == path })
}

// Complain records a problem on the line of path, or of its nearest parent that was written.
func (r *Reader) Complain(path, format string, args ...any) {
	line := 1
	for at := path; at != ""; at = parent(at) {
		if known, ok := r.lines[at]; ok {
			line = known
			break
		}
	}
	r.ComplainAt(line, path, format, args...)
}

// ComplainAt records a problem on a given line. The path may be empty.
func (r *Reader) ComplainAt(line int, path, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if path != "" {
		text = path + ": " + text
	}
	r.problems = append(r.problems, problem{line, text})
}

// WarnAt records something that works, but should be changed.
func (r *Reader) WarnAt(line int, path, format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf("%s:%d: %s: %s", r.name, line, path, fmt.Sprintf(format, args...)))
}

// Warnings returns those that were recorded.
func (r *Reader) Warnings() []string { return r.warnings }

// Failed reports whether there is a problem so far.
func (r *Reader) Failed() bool { return len(r.problems) > 0 }

// Err joins the problems in the order of the file. It returns nil if there are none.
func (r *Reader) Err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Or(a.line-b.line, strings.Compare(a.text, b.text)) })
	var errs []error
	for _, p := range r.problems {
		if r.name == "" {
			errs = append(errs, errors.New(p.text))
		} else {
			errs = append(errs, fmt.Errorf("%s:%d: %s", r.name, p.line, p.text))
		}
	}
	return errors.Join(errs...)
}

// Join adds a key to a path, which may be empty.
func Join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// parent drops the last key or index of a path.
func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, ".["))] }
