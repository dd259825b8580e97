package proxy

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// maxUpdates bounds the start of a push, which lists the edges of a shallow clone before its updates.
const maxUpdates = 256 << 10

var (
	// update matches the old id, the new id, the ref, and after a NUL the client's capabilities.
	update      = regexp.MustCompile("^[0-9a-f]{40,64} ([0-9a-f]{40,64}) ([^\x00\n]+)(?:\x00[^\x00\n]*)?\n?$")
	shallowEdge = regexp.MustCompile("^shallow [0-9a-f]{40,64}\n?$")

	errOtherUpdate = errors.New("the push does more than update its branch")
)

// checkUpdates refuses a push that does anything but create or move one branch.
func checkUpdates(req *http.Request, branch string) *refusal {
	if peek(req, maxUpdates, func(body io.Reader) error { return readUpdates(body, "refs/heads/"+branch) }) != nil {
		return refuse(http.StatusForbidden, "this run may push only the branch %+q", branch)
	}
	return nil
}

// readUpdates reads the lines before the pack. Each starts with its whole length in four hex digits, and 0000 ends them.
func readUpdates(body io.Reader, ref string) error {
	for {
		var digits [4]byte
		if _, err := io.ReadFull(body, digits[:]); err != nil {
			return err
		}
		length, err := strconv.ParseUint(string(digits[:]), 16, 16)
		switch {
		case err != nil || length == 0:
			return err
		case length <= uint64(len(digits)):
			return errOtherUpdate
		}
		line := make([]byte, length-uint64(len(digits)))
		if _, err := io.ReadFull(body, line); err != nil {
			return err
		}
		match := update.FindSubmatch(line)
		movesRef := match != nil && string(match[2]) == ref && strings.Trim(string(match[1]), "0") != ""
		if !movesRef && !shallowEdge.Match(line) {
			return errOtherUpdate
		}
	}
}
