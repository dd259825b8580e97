package expression

import (
	"encoding/json"
	"errors"
	"strings"
)

const (
	opening, closing = "${{", "}}"
	maxParts         = 64
)

// Template is text with expressions between `${{` and `}}`. What they give is never read again.
type Template struct {
	// texts has one entry more than expressions, and surrounds them.
	texts       []string
	expressions []*Expression
}

// Template compiles text. Its errors name the remedy.
func (s *Scope) Template(text string) (*Template, error) {
	t := &Template{}
	for {
		before, rest, found := strings.Cut(text, opening)
		t.texts = append(t.texts, before)
		if !found {
			return t, nil
		}
		end := expressionEnd(rest)
		if end < 0 {
			return nil, errors.New("has a `${{` with no `}}`: close it, or write ${{ '${{' }} for those characters themselves")
		} else if len(t.expressions) == maxParts {
			return nil, errors.New("has more than 64 expressions: use fewer")
		}
		e, err := s.Compile(rest[:end])
		if err != nil {
			return nil, err
		}
		t.expressions = append(t.expressions, e)
		text = rest[end+len(closing):]
	}
}

// expressionEnd finds the first `}}` that is outside CEL's own quotes and braces.
func expressionEnd(text string) int {
	var quote byte
	depth := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case quote != 0 && c == '\\':
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case depth == 0 && strings.HasPrefix(text[at:], closing):
			return at
		case c == '}':
			depth--
		}
	}
	return -1
}

// Render writes a string as it is, and any other value as JSON.
func (t *Template) Render(values Values) (string, error) {
	var out strings.Builder
	out.WriteString(t.texts[0])
	for i, e := range t.expressions {
		value, err := e.Value(values)
		if err != nil {
			return "", err
		}
		text, ok := value.(string)
		if !ok {
			var encoded strings.Builder
			encoder := json.NewEncoder(&encoded)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(value); err != nil {
				return "", err
			}
			text = strings.TrimSuffix(encoded.String(), "\n")
		}
		out.WriteString(text + t.texts[i+1])
		if out.Len() > MaxBytes {
			return "", errTooLarge
		}
	}
	return out.String(), nil
}
