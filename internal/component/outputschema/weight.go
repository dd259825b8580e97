package outputschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
)

// Callers write schemas, and the library's work can be neither counted nor interrupted. So it is estimated beforehand.
const (
	maxDepth = 64
	// These bound all of a schema's patterns: their text, and their programs, which a short {1000} makes large.
	maxPatternBytes, maxInstructions = 8 << 10, 100_000
	// maxWork is in steps of a pattern over one byte, and comes to a few seconds at the worst.
	maxWork = 250_000_000
	// A keyword costs this much for each value that it meets, and for each byte that its error may quote.
	valueWork, byteWork = 150, 4
)

// weight is the size of a schema, as far as it makes work.
type weight struct{ tokens, depth, patternBytes, instructions int }

// weigh reads up to the first error in the text. Any string after a key `pattern` counts as one, whether it is or not.
func weigh(data []byte) weight {
	w := weight{}
	in := json.NewDecoder(bytes.NewReader(data))
	in.UseNumber()
	// keysArePatterns has an entry for each object or array that is open.
	keysArePatterns := []bool{false}
	previous := ""
	for token, err := in.Token(); err == nil; token, err = in.Token() {
		text, _ := token.(string)
		w.tokens++
		switch token {
		case json.Delim('{'), json.Delim('['):
			w.depth = max(w.depth, len(keysArePatterns))
			keysArePatterns = append(keysArePatterns, strings.EqualFold(previous, "patternProperties"))
		case json.Delim('}'), json.Delim(']'):
			keysArePatterns = keysArePatterns[:len(keysArePatterns)-1]
		}
		if keysArePatterns[len(keysArePatterns)-1] || strings.EqualFold(previous, "pattern") {
			w.patternBytes += len(text)
			if w.patternBytes > maxPatternBytes {
				break
			}
			if pattern, err := syntax.Parse(text, syntax.Perl); err == nil {
				w.instructions += instructions(pattern)
			}
		}
		previous = text
	}
	return w
}

func instructions(pattern *syntax.Regexp) int {
	size := 1
	if pattern.Op == syntax.OpLiteral {
		size = len(pattern.Rune)
	}
	for _, sub := range pattern.Sub {
		size += instructions(sub)
	}
	if pattern.Op == syntax.OpRepeat {
		size *= max(pattern.Min, pattern.Max, 1)
	}
	return size
}

// check refuses a schema that would be costly even to read.
func (w weight) check() error {
	switch {
	case w.depth > maxDepth:
		return fmt.Errorf("is nested too deeply: use at most %d levels", maxDepth)
	case w.patternBytes > maxPatternBytes:
		return errors.New("has more than 8KiB of patterns: use fewer")
	case w.instructions > maxInstructions:
		return errors.New("has patterns that repeat too much: bound a length with maxLength, not with {n,m}")
	}
	return nil
}

// checkCost refuses a value that could take too long, if every part of the schema were applied to every part of it.
func (w weight) checkCost(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	size := int64(len(data))
	values := int64(count(value))
	if int64(w.tokens)*(values*valueWork+size*byteWork)+int64(w.instructions)*size > maxWork {
		return errors.New("it is too large to be checked against so large a schema: send less, or simplify the schema")
	}
	return nil
}

// count returns how many values a decoded one is made of.
func count(value any) int {
	total := 1
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			total += count(item)
		}
	case map[string]any:
		for _, item := range v {
			total += count(item)
		}
	}
	return total
}
