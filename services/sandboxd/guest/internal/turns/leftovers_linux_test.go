package turns

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

func TestLeftoverWarning(t *testing.T) {
	const secret = `s3cret"token`
	for want, leftovers := range map[string][]workload.Leftover{
		"":                                  {{Command: "bash", Shell: true}, {Command: "renderer", Helper: true}},
		`"sleep 9", "db" (killed after 3s)`: {{Command: "sleep 9"}, {Command: "sleep 9"}, {Command: "db", Stayed: true}},
		`"curl -u *** \x1b[2J\n"`:           {{Command: "curl -u " + secret + " \x1b[2J\n"}},
		`"curl -u ..."`:                     {{Command: "curl -u " + secret[:8], Cut: true}},
		`"watch 'a b'"`:                     {{Command: `/bin/bash -c source /r/shell-snapshots/s.sh || true && eval 'watch '"'"'a b'"'"'' < /dev/null && pwd -P >| /tmp/cwd`}},
	} {
		_, got, _ := strings.Cut(leftoverWarning(leftovers, []string{secret}), ": ")
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	var many []workload.Leftover
	for i := range 20 {
		many = append(many, workload.Leftover{Command: fmt.Sprint(i, strings.Repeat("\x01é\xff", 1000)), Stayed: true})
	}
	got := leftoverWarning(many, nil)
	if len(got) > layout.MaxNote || !strings.HasSuffix(got, "and 12 more") || strings.ContainsFunc(got, unicode.IsControl) {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}
