package turns

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/mask"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

const (
	// leftoverGrace is how long a turn's leftovers have between SIGTERM and SIGKILL.
	leftoverGrace = 3 * time.Second
	// A warning names so many leftovers, each by so many bytes. Together they stay within layout.MaxNote.
	maxNamedLeftovers = 8
	maxLeftoverName   = 160
)

// leftoverWarning names a turn's leftovers. It is empty if there is none worth naming.
func leftoverWarning(leftovers []workload.Leftover, secrets []string) string {
	var names []string
	unnamed := 0
	for _, leftover := range leftovers {
		if leftover.Shell || leftover.Helper && !leftover.Stayed {
			continue
		}
		name := quoteCommand(leftover, secrets)
		if leftover.Stayed {
			name += fmt.Sprintf(" (killed after %v)", leftoverGrace)
		}
		switch {
		case slices.Contains(names, name):
		case len(names) < maxNamedLeftovers:
			names = append(names, name)
		default:
			unnamed++
		}
	}
	if len(names) == 0 {
		return ""
	}
	if unnamed > 0 {
		names = append(names, fmt.Sprintf("and %d more", unnamed))
	}
	return "no process outlives a turn, so these were ended: " + strings.Join(names, ", ")
}

// quoteCommand makes a command line short and printable. Secrets are masked
// first, since one that had been cut or escaped would not be recognised.
func quoteCommand(leftover workload.Leftover, secrets []string) string {
	masked := string(mask.New(secrets).Next([]byte(leftover.Command), !leftover.Cut))
	masked = unwrap(masked)
	shown := truncate.Bytes(strings.ToValidUTF8(masked, "\uFFFD"), maxLeftoverName)
	// An escape takes more room than the character that it stands for.
	for len(strconv.Quote(shown)) > maxLeftoverName {
		shown = truncate.Bytes(shown, len(shown)-1)
	}
	if leftover.Cut || len(shown) < len(masked) {
		shown += "..."
	}
	return strconv.Quote(shown)
}

// wrapped finds the model's command in the long script with which Claude Code runs it.
var wrapped = regexp.MustCompile(`(?s)^\S+ -c source \S+/shell-snapshots/.*? && eval '(.*?)(' < /dev/null && pwd .*|' && pwd .*)?$`)

// unwrap returns the model's command if Claude Code has wrapped it, and any other as it is.
func unwrap(command string) string {
	match := wrapped.FindStringSubmatch(command)
	if match == nil {
		return command
	}
	return strings.ReplaceAll(match[1], `'"'"'`, "'")
}
