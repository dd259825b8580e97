package git

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// quotedLines of git's own words go into an error.
	quotedLines = 4
	// quotedHostLines is more, since a host may list several rules that a push breaks.
	quotedHostLines = 20
)

var (
	loginRefused = regexp.MustCompile(`could not read Username|Authentication failed|returned error: 401|Authorization error|credentials for .* not found`)
	forbidden    = regexp.MustCompile(`returned error: 403`)
	absent       = regexp.MustCompile(`repository '.*' not found|returned error: 404|not valid: is this a git repository`)
	unconnected  = regexp.MustCompile(`CONNECT tunnel failed|from proxy after CONNECT|Failed to connect|Connection reset|Empty reply|handshake`)
	declined     = regexp.MustCompile(`\[remote rejected\] \S+ -> \S+ \((.*)\)`)
)

// lastWords returns the end of what git has said, on one line and without its hints.
func lastWords(said string) string {
	var lines []string
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(line)
		if line != "" && line != "remote:" && !strings.HasPrefix(line, "hint:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(len(lines)-quotedLines, 0):], "; ")
}

// hostWords returns the start of what the host has said through git, on one line. A host
// gives its reason first, and advice or decoration after it.
func hostWords(said string) string {
	var lines []string
	for line := range strings.Lines(said) {
		line, fromHost := strings.CutPrefix(line, "remote:")
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "error:"))
		if fromHost && strings.ContainsFunc(line, unicode.IsLetter) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[:min(len(lines), quotedHostLines)], "; ")
}

// explain gives the error of a git that has called a host its cause and its remedy. secret is the name of the one that was sent, if any.
func explain(err error, secret string) error {
	f, ok := errors.AsType[*failed](err)
	if !ok {
		return err
	}
	if _, refusal, refused := strings.Cut(f.said, layout.ProxyRefusalMarker); refused {
		refusal, _, _ = strings.Cut(refusal, "\n")
		return errors.New(refusal)
	}
	// This comes first, since a host's own words could match any of the patterns below.
	if reason := declined.FindStringSubmatch(f.said); reason != nil {
		return fmt.Errorf("the host declined it (%s): %s", reason[1], cmp.Or(hostWords(f.said), "it said no more"))
	}
	words := lastWords(f.said)
	switch {
	case strings.Contains(f.said, "No space left on device"):
		return errors.New("it does not fit in the workspace: give the source a depth, or raise sandbox.workspace_bytes")
	case loginRefused.MatchString(f.said) && secret == "":
		return errors.New("the host asks for authentication, as it does for a private repository and for one that does not exist: check the URL, and name a secret that holds a token")
	case loginRefused.MatchString(f.said):
		return fmt.Errorf("authentication failed, since the host refused the token in the secret %s: put one that is valid and has the permission for this", secret)
	case forbidden.MatchString(f.said):
		return fmt.Errorf("the host does not allow it (%s): use a secret whose token has that permission", words)
	case absent.MatchString(f.said):
		return fmt.Errorf("the repository was not found (%s): check the URL, and that the token can see it", words)
	case unconnected.MatchString(f.said):
		return fmt.Errorf("the host cannot be reached (%s): check the URL, and that the host is up", words)
	}
	return err
}
