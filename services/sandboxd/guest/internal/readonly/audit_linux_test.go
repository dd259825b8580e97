package readonly_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
)

func TestAudit(t *testing.T) {
	const listing = `find . -printf '%p %m %T@\n' | sort`
	for _, test := range []struct {
		script        string
		writesRefused bool
		fault         string
	}{
		{"cat d/f; ls -R", false, ""},
		{"echo two > d/f", false, `f" was changed`},
		{"chmod 600 d/f", false, `f" was changed`},
		{"touch new", false, "was"},
		{"rm d/f", false, "was"},
		{"touch -h link d/f .; chmod 0 d/f d", true, ""},
		{"echo more >> d/f", true, `f" was changed`},
	} {
		dir := t.TempDir()
		shell := func(script string) string {
			out, err := exec.CommandContext(t.Context(), "sh", "-ec", `cd "$0"; `+script, dir).CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v: %s", script, err, out)
			}
			return string(out)
		}
		before := shell("mkdir d; echo one > d/f; ln -s d link; touch -hd @1000 . d d/f link; " + listing)
		audit := readonly.NewAudit(dir)
		// A change is seen by its time, which moves in ticks.
		shell(`tick=$(mktemp); until [ "$(stat -c %z "$tick")" != "$(stat -c %z link)" ] && [ "$(stat -c %z "$tick")" != "$(stat -c %z d/f)" ]; do touch "$tick"; done; rm "$tick"; ` + test.script)
		err := audit.Finish(test.writesRefused)
		if test.fault == "" && (err != nil || shell(listing) != before) || test.fault != "" && (err == nil || !strings.Contains(err.Error(), test.fault)) {
			t.Errorf("%s: got %v, want %q", test.script, err, test.fault)
		}
	}
}
