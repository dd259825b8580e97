//go:build integration

package sandboxd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd"
)

func (c *computer) startCommand(command *apiv1.Command) error {
	c.setPhase("started")
	c.fence.Epoch++
	c.key = &guestv1.TurnKey{ExecutionId: uuid.NewString(), Turn: 1}
	req := c.request("")
	req.Command = command
	_, err := c.guests.StartTurn(c.t.Context(), req)
	return err
}

// command runs one to its result, acknowledging its events as a coordinator does.
func (c *computer) command(command *apiv1.Command) (o outcome) {
	c.t.Helper()
	check(c.t, c.startCommand(command))
	stream, err := c.guests.WatchTurn(c.t.Context(), &guestv1.WatchTurnRequest{Fence: c.fence, Key: c.key})
	check(c.t, err)
	for o.TurnResult == nil {
		batch, err := stream.Recv()
		check(c.t, err)
		o.events = append(o.events, batch.GetEvents()...)
		o.TurnResult = batch.GetResult()
		_, err = c.guests.AckTurn(c.t.Context(), &guestv1.AckTurnRequest{Fence: c.fence, Key: c.key, Seq: int64(len(o.events))})
		check(c.t, err)
	}
	return o
}

// exits runs a script that must end with this code.
func (c *computer) exits(code int32, script string, secrets ...string) outcome {
	c.t.Helper()
	o := c.command(&apiv1.Command{Script: script, Secrets: secrets})
	check(c.t, o.err())
	if o.ExitCode == nil || o.GetExitCode() != code {
		c.t.Fatalf("%.200q gave %.2000v, want exit code %d", script, o.TurnResult, code)
	}
	return o
}

func (o outcome) output(stderr bool) string {
	var joined strings.Builder
	for _, piece := range all(o, (*apiv1.RunEvent).GetOutput) {
		if piece.GetStderr() == stderr {
			joined.Write(piece.GetData())
		}
	}
	return joined.String()
}

func (o outcome) warned() (joined string) {
	for _, warning := range all(o, (*apiv1.RunEvent).GetWarning) {
		joined += warning.GetText() + "\n"
	}
	return joined
}

func TestCommands(t *testing.T) {
	c := newWorld(t).computer()
	o := c.exits(3, `pwd; ls -A; cat; printf 'a\377\0' >&2; exit 3`)
	if o.output(false) != "/workspace\n" || o.output(true) != "a\xff\x00" || len(o.GetContent()) != len("/workspace\na\uFFFD\uFFFD") {
		t.Errorf("got %v, %v", o.events, o.TurnResult)
	}
	c.exits(128+9, "kill -9 $$")
	c.exits(127, "--version")
	c.exits(4, "\uFEFFtrue\r\nexit 4\r\n")
	c.exits(5, "#"+strings.Repeat("x", 200<<10)+"\ncat; exit 5")
	wantText(t, c.exits(0, "setsid sleep 1000 & echo left; ls -A").GetContent(), "left")
	c.exits(1, "pgrep sleep || ls -A | grep .")

	// This is more than the log holds.
	o = c.exits(0, "yes | head -c 10000000")
	if o.output(false) != strings.Repeat("y\n", 5_000_000) || len(o.GetContent()) != 1<<20 || !strings.Contains(o.warned(), "1 MiB") {
		t.Errorf("got %d bytes, %d of content, and %q", len(o.output(false)), len(o.GetContent()), o.warned())
	}
	o = c.command(&apiv1.Command{Script: "trap '' TERM; sleep 1000", TimeoutSeconds: 0.2})
	wantReason(t, o.err(), failure.Timeout, "200ms")
	_, _, err := c.capture()
	wantReason(t, err, failure.InvalidState)
}

func TestCommandSecretsAndConversations(t *testing.T) {
	w := newWorld(t)
	w.stop()
	w.replica = w.start(key, func(opts *sandboxd.Options) {
		opts.Getenv = func(name string) string {
			return map[string]string{keyEnv: key, "TOKEN": "s3cret-token", "PEM": "s3cret-one\ns3cret-two\n", "UNLISTED": "x"}[name]
		}
	})
	c := w.computer()
	c.agent.CommandSecrets = []string{"TOKEN", "PEM", "UNSET", keyEnv}
	for _, name := range []string{"UNLISTED", "UNSET", keyEnv} {
		wantReason(t, c.startCommand(&apiv1.Command{Script: "true", Secrets: []string{name}}), failure.SecretMissing, name)
	}
	c.turn("@say remember-me")
	c.save()
	c.exits(0, `pgrep claude && test -z "$TOKEN"`)
	o := c.exits(0, `! pgrep claude || exit; echo $TOKEN >~/saved; echo $TOKEN >"$(mktemp)"; (exec -a "sleep-$TOKEN" sleep 1000) &
		printf %s ${TOKEN:0:5}; sleep 0.05; echo ${TOKEN:5} ${#TOKEN}; echo $PEM >&2`, "TOKEN", "PEM")
	if o.output(false) != "*** 12\n" || o.output(true) != "*** ***\n" || strings.Contains(o.GetContent(), "s3cret") {
		t.Errorf("got %v, %v", o.events, o.TurnResult)
	}
	wantText(t, o.warned(), `"sleep-*** 1000"`)
	_, captured := c.save()
	c.exits(1, `grep -rsl 's3cre[t]' /proc/[0-9]*/environ /home/agent /tmp /workspace | grep .`)
	for _, next := range []*computer{c, c.cold(captured)} {
		next.exits(0, "true")
		next.save()
		wantText(t, next.turn("@recall").GetContent(), "remember-me")
	}
	c.save()
	o = c.command(&apiv1.Command{Script: "find /runtime/conversations -name '*.jsonl' -exec truncate -s +1 {} +"})
	wantReason(t, o.err(), failure.NativeStateMissing, "the command changed")
}

func TestInstallsAreSaved(t *testing.T) {
	c := newWorld(t).computer()
	c.exits(0, `git init -q; for bin in $PYTHONUSERBASE/bin $NPM_CONFIG_PREFIX/bin; do mkdir -p $bin; cp /bin/true $bin/tool$((++n)); done
		test -z "$(git status --porcelain)"`)
	_, captured := c.save()
	o := c.cold(captured).exits(0, "bash -lc 'command -v tool1' && command -v tool2 && HOME=/ git status --porcelain")
	if want := []string{"/workspace/.agno/python/bin/tool1", "/workspace/.agno/npm/bin/tool2"}; !slices.Equal(strings.Fields(o.GetContent()), want) {
		t.Errorf("got %q", o.GetContent())
	}
}
