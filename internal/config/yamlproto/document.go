package yamlproto

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

var (
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// Text copied from a web page often has no-break spaces around its keys.
	indentation = regexp.MustCompile(`(?m)^[ \x{A0}]*(-[ \x{A0}]+)?([\w-]+\x{A0}*:[ \x{A0}]*)?`)
	codeFence   = regexp.MustCompile("(?m)^```")
	tabIndent   = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
)

// Document returns the file's one YAML document, or nil if it is empty or broken.
func (r *Reader) Document(data []byte) *yaml.Node {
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
			r.explainSyntax(data, err)
			return nil
		case len(doc.Content) == 0 || IsNull(doc.Content[0]):
			continue
		case root != nil:
			r.ComplainAt(doc.Line, "", "a second YAML document starts here: remove the `---` line")
			return nil
		}
		root = doc.Content[0]
	}
}

// explainSyntax looks for the usual causes first, since the parser's own errors do not name them.
func (r *Reader) explainSyntax(data []byte, err error) {
	if at := tabIndent.FindIndex(data); at != nil {
		r.ComplainAt(lineOf(data, at[0]), "", "YAML cannot be indented with tabs: use spaces")
		return
	}
	if at := codeFence.FindIndex(data); at != nil {
		r.ComplainAt(lineOf(data, at[0]), "", "a Markdown code fence is not YAML: remove the lines that start with ```")
		return
	}
	line := 1
	cause := err.Error()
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
	r.ComplainAt(line, "", "not valid YAML (%s): %s", cause, remedy)
}

func lineOf(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
