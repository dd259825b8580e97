// Package config reads the config file into its protobuf, with defaults filled
// in. Every complaint names the line, the key and the remedy.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
)

// Load reads the file at path, and logs a warning for each deprecated key.
func Load(path string, log *slog.Logger) (*configv1.Config, error) {
	cfg, warnings, err := Read(path)
	for _, warning := range warnings {
		log.Warn(warning)
	}
	return cfg, err
}

// Read is Load for a caller that wants the warnings.
func Read(path string) (cfg *configv1.Config, warnings []string, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no config file at %s: write one with `turnstead init`, or name another with --config", path)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read config: %w", err)
	}
	r := &reader{name: path, lines: map[string]int{}}
	cfg, err = r.parse(data)
	return cfg, r.warnings, err
}

// Parse reads YAML or JSON. The name appears in errors.
func Parse(name string, data []byte) (*configv1.Config, error) {
	return (&reader{name: name, lines: map[string]int{}}).parse(data)
}

func (r *reader) parse(data []byte) (*configv1.Config, error) {
	cfg := &configv1.Config{}
	r.read(r.document(data), cfg.ProtoReflect(), "", func() {
		applyDefaults(cfg)
		r.validate(cfg)
	})
	if err := r.err(); err != nil {
		return nil, err
	}
	return cfg, nil
}

// read fills in m from root, which may be nil, and then has complete add the defaults and check it.
func (r *reader) read(root *yaml.Node, m protoreflect.Message, path string, complete func()) {
	if root != nil {
		r.message(root, m, path)
	}
	for _, step := range r.late {
		step()
	}
	// A key that was not understood would only cause more complaints.
	if len(r.problems) == 0 {
		complete()
		r.refuseReplacedZeros()
	}
}

// err joins the problems, in the order of the file. What has no name is no file, and has no lines.
func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Or(a.line-b.line, strings.Compare(a.text, b.text)) })
	errs := make([]error, len(r.problems))
	for i, p := range r.problems {
		if errs[i] = errors.New(p.text); r.name != "" {
			errs[i] = fmt.Errorf("%s:%d: %s", r.name, p.line, p.text)
		}
	}
	return errors.Join(errs...)
}

// Seconds converts the value of a *_seconds key.
func Seconds[T int32 | float64](seconds T) time.Duration {
	return time.Duration(float64(seconds) * float64(time.Second))
}

// Secret reads the variable that a *_env key names, less the white space that
// files and terminals leave around a value.
func Secret(getenv func(string) string, key, variable string) (string, error) {
	value := strings.TrimSpace(bom.Strip(getenv(variable)))
	if value == "" {
		return "", fmt.Errorf("%s names the variable %s, which is not set: export it, or name another", key, variable)
	}
	return value, nil
}

type problem struct {
	line int
	text string
}

// reader gathers all of a file's problems, so that one edit can fix them.
type reader struct {
	name string
	// lines maps a path such as agents[0].sandbox.image to where it was written.
	lines    map[string]int
	zeros    []zero
	problems []problem
	warnings []string
	// late holds the steps that need the whole file.
	late []func()
	// stored is set while reading a component that came through the API.
	stored bool
	// bridged is the first sandbox on the isolated network.
	bridged   *configv1.Sandbox
	bridgedAt string
}

// complain blames the line of path, or of its nearest parent that was written out.
func (r *reader) complain(path, format string, args ...any) {
	line := 1
	for at := path; at != ""; at = at[:max(0, strings.LastIndexAny(at, ".["))] {
		if known, ok := r.lines[at]; ok {
			line = known
			break
		}
	}
	r.complainAt(line, path, format, args...)
}

func (r *reader) complainAt(line int, path, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if path != "" {
		text = path + ": " + text
	}
	r.problems = append(r.problems, problem{line, text})
}

var (
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// Text copied from a web page often has no-break spaces around its keys.
	indentation = regexp.MustCompile(`(?m)^[ \x{A0}]*(-[ \x{A0}]+)?([\w-]+\x{A0}*:[ \x{A0}]*)?`)
	codeFence   = regexp.MustCompile("(?m)^```")
	tabIndent   = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
)

// document returns the file's one YAML document, or nil if it is empty or broken.
func (r *reader) document(data []byte) *yaml.Node {
	data = bom.Strip(data)
	data = indentation.ReplaceAllFunc(data, func(b []byte) []byte {
		return bytes.ReplaceAll(b, []byte("\u00A0"), []byte(" "))
	})
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.syntax(data, err)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			r.complainAt(doc.Line, "", "a second YAML document starts here: remove the `---` line")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

func (r *reader) syntax(data []byte, err error) {
	if at := tabIndent.FindIndex(data); at != nil {
		r.complainAt(1+bytes.Count(data[:at[0]], []byte("\n")), "", "YAML cannot be indented with tabs: use spaces")
		return
	}
	if at := codeFence.FindIndex(data); at != nil {
		r.complainAt(1+bytes.Count(data[:at[0]], []byte("\n")), "", "a Markdown code fence is not YAML: remove the lines that start with ```")
		return
	}
	line, cause := 1, err.Error()
	if match := yamlError.FindStringSubmatch(cause); match != nil {
		cause = match[2]
		if n, err := strconv.Atoi(match[1]); err == nil {
			line = n
		}
	}
	remedy := "check the indentation and quotes near this line"
	if strings.Contains(cause, "UTF") || strings.Contains(cause, "control characters") {
		remedy = "save the file as UTF-8"
	}
	r.complainAt(line, "", "not valid YAML (%s): %s", cause, remedy)
}
