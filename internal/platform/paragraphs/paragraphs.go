// Package paragraphs builds one text from parts that may be absent.
package paragraphs

import (
	"slices"
	"strings"
)

// Join joins the texts that are not empty, with a blank line between each two.
func Join(texts ...string) string {
	present := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	return strings.Join(present, "\n\n")
}
