//go:build integration

package e2e

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestDamageIsFoundAndRewound(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "warm_computer_seconds: 0")).start()
	r.exec("s", "echo kept > file")
	r.exec("s", "head -c 100000 /dev/urandom > noise")
	contains(t, "verify", r.succeed("checkpoints", "verify").stderr, "nothing is damaged", "checkpoints: 2")

	pack := r.packs()[1]
	flipped := bytes.Clone(must(os.ReadFile(pack))(t))
	flipped[len(flipped)/2] ^= 1
	check(t, os.WriteFile(pack, flipped, 0o600))
	found := r.cli("checkpoints", "verify", "s").result()
	equal(t, "exit code", found.code, 1)
	contains(t, "findings", found.stdout, strings.TrimPrefix(pack, r.store+"/"), "the recovery point")

	advice := regexp.MustCompile("`turnstead (rewind .*?)`").FindStringSubmatch(r.fail("checkpoint_damaged", "s", "never sent").GetFailure().GetMessage())
	if advice == nil {
		t.Fatal("the run's failure names no checkpoint to rewind to")
	}
	r.succeed(strings.Fields(advice[1])...)
	equal(t, "files", r.exec("s", "cat *"), "kept")
	equal(t, "files after the next capture", r.exec("s", "cat *"), "kept")
}

func TestDeletedAndExpiredSessionsLeaveNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude"))
	w.cfg.Checkpoints.CollectIntervalSeconds, w.cfg.Checkpoints.GraceSeconds, w.cfg.Checkpoints.Keep = 0.02, new(0.0), 1
	r := w.start()
	for id, user := range map[string]string{"a": "ann", "b": "ann", "c": "bob"} {
		must(r.Sessions.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: &apiv1.Session{Id: id, UserId: user}}))(t)
	}
	command := func(session, user, script string) *apiv1.Run {
		return must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: session, UserId: user, Command: &apiv1.Command{Script: script}}))(t)
	}
	// A warm guest goes on through repacks.
	for turn := range 8 {
		equal(t, "warm", resumed(r.await(command("c", "bob", "echo -n x >> log"), statusCompleted)), turn > 0)
	}
	r.removeComputer()
	equal(t, "log", r.await(command("c", "bob", "cat log"), statusCompleted).GetContent(), "xxxxxxxx")
	r.await(command("a", "ann", "echo a > file"), statusCompleted)
	command("a", "ann", "sleep 600")

	refusal(t, r.cli("sessions", "delete", "--user", ""), "user_id")
	refusal(t, r.cli("sessions", "delete", "c", "--user", "ann"), "arguments")
	contains(t, "delete", r.succeed("sessions", "delete", "--user", "ann").stderr, "deleted: 2")
	r.holds("c")
	r.stop()

	w.cfg.SessionTtlSeconds = 0.1
	r = w.start()
	r.holds()
	pgtest.Eventually(t, "every pack to be deleted", func() bool { return len(must(os.ReadDir(w.store+"/packs"))(t)) == 0 })
	equal(t, "sessions left", r.succeed("sessions", "--json").stdout, "")
}
