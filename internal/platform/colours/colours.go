// Package colours takes a terminal's colours out of what a program has printed.
package colours

import "regexp"

var sequences = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|c)`)

// Strip removes the escape sequences with which servers colour their output and clear
// the screen. It leaves all others, so its result is not yet safe to show on a terminal.
func Strip(text string) string { return sequences.ReplaceAllString(text, "") }
