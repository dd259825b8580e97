package gitrules

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Quote writes a name in a patch as git does: in C's notation, unless it is plain ASCII.
func Quote(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b >= utf8.RuneSelf-1:
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// WithTab marks the end of a name that holds a space.
func WithTab(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
