package harness

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func likeOfCommand(command string) string {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return likeOf(&apiv1.ToolCall{Name: "Bash", Arguments: string(arguments)})
}

func TestLikes(t *testing.T) {
	for command, want := range map[string]string{
		"git status":                         "shell(git status ...)",
		"/usr/bin/bash -c 'go test ./...'":   "shell(go test ...)",
		"git -c core.pager=evil log":         "shell(git -c core.pager=evil log)",
		"rm build":                           "shell(rm build)",
		"git status; rm -r .":                "shell(git status; rm -r .)",
		"git status\nrm -r .":                "",
		"echo " + strings.Repeat("x", 10000): "",
	} {
		if got := likeOfCommand(command); got != want {
			t.Errorf("%.40q: got %q, want %q", command, got, want)
		}
	}
}

func TestNoSecondCommandHidesInALike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	plain, active := []string{" ", "a", "-v", "./x", "=", "*"}, []string{";", "&", "|", "\n", "`", "$", "(", "<", ">", "'", `"`, `\`}
	for range 2000 {
		var before, after string
		for range random.IntN(4) {
			before += plain[random.IntN(len(plain))]
			after += plain[random.IntN(len(plain))]
		}
		command := "git status " + before + active[random.IntN(len(active))] + after + "x"
		for _, form := range []string{command, "bash -lc '" + command + "'"} {
			if likeOfCommand(form) == likeOfCommand("git status") {
				t.Fatalf("%q counts as git status", form)
			}
		}
	}
}
