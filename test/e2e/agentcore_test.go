//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/agentcore"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
)

const onAgentCore = "sandbox: {provider: agentcore, runtime_arn: '" + agentcore.RuntimeARN + "'}"

// withAgentCore adds the emulator. Its microVMs count among the world's containers.
func (w *world) withAgentCore(options agentcore.Options) *world {
	options.Image, options.Namespace, options.Reach = dockertest.Image(w.t), w.cfg.GetNamespace(), []string{w.model.URL}
	w.aws = agentcore.Start(w.t, options)
	maps.Copy(w.env, w.aws.Env())
	return w
}

// endMicroVM waits until only one is left, and takes it away.
func (w *world) endMicroVM() {
	w.t.Helper()
	w.aws.End(w.computer().Labels[agentcore.SessionLabel])
}

func (w *world) noMicroVMIsLeft() {
	w.t.Helper()
	pgtest.Eventually(w.t, "every microVM is stopped", func() bool { return len(w.aws.Live()) == 0 })
}

func TestAgentCoreSessionSurvivesItsMicroVMAndEveryService(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, onAgentCore)).withAgentCore(agentcore.Options{}).start()
		_, first := r.shell("s", `printf '#!/bin/sh\necho ran >> log; cat log\n' > tool.sh && chmod +x tool.sh`)
		r.endMicroVM()
		output, second := r.shell("s", "./tool.sh")
		equal(t, "output after the microVM was replaced", output, "ran")

		// With every service away, the turn goes on to its next model call.
		third := r.submit("s", "@run ./tool.sh", "@hold middle", "@run cat log", "@hold end")
		r.arrival("middle")
		r.stop()
		r.model.Release("middle")
		r.arrival("end")
		r = r.start()
		r.model.Release("end")
		third = r.await(third, statusCompleted)
		equal(t, "attempt of the adopted run", third.GetAttempt(), 1)
		equal(t, "its tool ran once", third.GetContent(), "ran\nran")
		started := slices.DeleteFunc(r.events(third), func(e *apiv1.RunEvent) bool { return e.GetStarted() == nil })
		equal(t, "started events", len(started), 1)

		lost := r.submit("s", "@run echo spoilt > log", "@hold lost")
		r.arrival("lost")
		r.endMicroVM()
		equal(t, "reason", r.await(lost, statusFailed).GetFailure().GetReason(), "computer_lost")
		r.noMicroVMIsLeft()

		output, fourth := r.shell("s", "cat log")
		equal(t, "output after a lost turn", output, "ran\nran")
		r.sameHistory(first, second, third, fourth)
		for i, run := range []*apiv1.Run{first, second, third, fourth} {
			equal(t, "resumed", resumed(run), i == 2)
			equal(t, "conversation", run.GetMetadata().GetSandbox().GetConversationId(), first.GetMetadata().GetSandbox().GetConversationId())
		}
		r.fail("native_state_missing", "s", "@run truncate -s 100 "+transcripts)
		r.noMicroVMIsLeft()
	})
}

func TestSessionMovesFromDockerToAgentCoreAndBack(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		w := newWorld(t, agent(harness)).withAgentCore(agentcore.Options{})
		onDocker := w.cfg.Agents
		moved := must(config.Parse("moved.yaml", []byte(agent(harness, onAgentCore))))(t).Agents
		var runs []*apiv1.Run
		for i, place := range []string{"docker", "agentcore", "docker"} {
			w.cfg.Agents = onDocker
			if place == "agentcore" {
				w.cfg.Agents = moved
			}
			r := w.start()
			output, run := r.shell("s", fmt.Sprintf("echo -n %d >> log; ln -sf log link; cat link; stat -c ' %%u:%%g' log", i))
			equal(t, "files on "+place, output, "012"[:i+1]+" 1000:1000")
			runs = append(runs, run)
			r.sameHistory(runs...)
			// No agent uses the former provider now, and yet its computer is removed.
			equal(t, "is a microVM", r.computer().Labels[agentcore.SessionLabel] != "", place == "agentcore")
			r.stop()
		}
		w.noMicroVMIsLeft()
	})
}

func TestAgentCoreWorkloadGetsNothingOfTheGuest(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", onAgentCore)).withAgentCore(agentcore.Options{}).start()
	req := r.request("s", "@run env")
	req.Attachments = []*apiv1.Attachment{{Name: "a.txt", Data: []byte("attached")}}
	run := r.await(must(r.Submit(t.Context(), req))(t), statusCompleted)
	contains(t, "the environment", run.GetContent(), "HOME=/home/agent")
	if strings.Contains(run.GetContent(), launch.Key) || strings.Contains(run.GetContent(), "_proxy=") {
		t.Errorf("the environment has the key or a proxy:\n%s", run.GetContent())
	}
	for _, c := range [][3]string{
		{"identity", `grep -E '^(Uid|Gid|Groups|CapPrm|CapEff|NoNewPrivs):' /proc/self/status | xargs; pwd`,
			"Uid: 1000 1000 1000 1000 Gid: 1000 1000 1000 1000 Groups: CapPrm: 0000000000000000 CapEff: 0000000000000000 NoNewPrivs: 1\n/workspace"},
		{"files of others", `find /workspace /runtime /home/agent ! -uid 1000 -o ! -gid 1000; cat .agno/uploads/*/a.txt`, "attached"},
		{"the key", `cat /proc/*/environ /proc/*/cmdline $(find /runtime /home/agent /tmp -type f) 2>/dev/null | grep -ac ` + launch.Key[:5] + "[" + launch.Key[5:6] + "]" + launch.Key[6:], "0"},
		{"inherited descriptors", `ls /proc/self/fd | xargs`, "0 1 2 3"},
		{"the guest's processes", `for p in $(pgrep -x turnstead-guest); do kill -0 $p || cat /proc/$p/environ || echo refused; done 2>/dev/null`, "refused\nrefused"},
		// The frame says only that the guest is someone else's.
		{"the port", `body='{"auth":"guess","call":""}'; exec 5<>/dev/tcp/127.0.0.1/8080
			printf 'POST /invocations HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s' ${#body} "$body" >&5; grep data: <&5`, "data: KAE="},
		{"a background job", `setsid sleep 1000 >/dev/null 2>&1 & echo started`, "started"},
		{"that job in the next turn", `pgrep -xc sleep`, "0"},
		{"links to root's files", `ln -s /etc/shadow shadow; rm -r .agno; ln -s /etc .agno; echo linked`, "linked"},
	} {
		equal(t, c[0], r.exec("s", c[1]), c[2])
	}
	r.endMicroVM()
	equal(t, "the links, restored", r.exec("s", "readlink shadow .agno; ls /etc/.gitignore 2>/dev/null"), "/etc/shadow\n/etc")
}

func TestAgentCoreKeepsTheRelaysRules(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", onAgentCore, "max_tokens_per_run: 1000")).withAgentCore(agentcore.Options{}).start()
	equal(t, "after 429s", r.complete("s", "@status 429 2", "@say patient").GetContent(), "patient")
	run := r.complete("s", "@usage 600 0", "@run true", "@run true", "@run true", "@say never")
	equal(t, "stop reason", run.GetStopReason(), "max_tokens")
	equal(t, "tool calls within the limit", len(run.GetToolCalls()), 2)
	equal(t, "the next run's own count", r.complete("s", "@say anew").GetContent(), "anew")

	r.stop()
	r.cfg.Agents[0].AllowedModels = []string{"another-*"}
	r = r.start()
	contains(t, "the refusal", r.fail("model_error", "s", "never sent").GetFailure().GetMessage(), "allowed_models")
}

func TestAgentCoreReclaimsOnlyAnIdleMicroVM(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", onAgentCore, askFirst["claude"])).
		withAgentCore(agentcore.Options{IdleTimeout: 5 * time.Second, MaxStream: 2 * time.Second, PingInterval: 200 * time.Millisecond}).start()
	run := r.await(r.submit("waiting", "@run echo approved | tee log"), statusPaused)
	// The clock is a microVM that was last used later than the one that waits.
	equal(t, "output of a turn that outlasts a stream", r.exec("idle", "echo kept | tee file; sleep 2.2; echo late"), "kept\nlate")
	pgtest.Eventually(t, "the idle microVM is reclaimed", func() bool { return len(r.aws.Live()) == 1 })
	r.decide(run, true)
	equal(t, "the approved call", r.await(run, statusCompleted).GetContent(), "approved")
	equal(t, "the idle session's file", r.exec("idle", "cat file"), "kept")
}

func TestAgentCoreDoesNotReuseAnOldMicroVM(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", onAgentCore)).withAgentCore(agentcore.Options{})
	w.cfg.Agents[0].Sandbox.MaxLifetimeSeconds = 1
	r := w.start()
	r.exec("s", "echo kept > file; touch /tmp/warm; sleep 0.5")
	equal(t, "what the next run finds", r.exec("s", "cat file; ls /tmp"), "kept")
	equal(t, "microVMs", r.aws.Started(), 2)
}

func TestAgentCoreOutlastsEveryFaultOfTheService(t *testing.T) {
	t.Parallel()
	// The checkpoint needs several answers on its way out, and several requests on its way in.
	r := newWorld(t, agent("claude", onAgentCore)).withAgentCore(agentcore.Options{}).start()
	var requests, uploaded int
	r.aws.Inject(func(call agentcore.Call) agentcore.Fault {
		requests++
		if requests%2 == 0 {
			return agentcore.None
		}
		return agentcore.Faults[requests/2%len(agentcore.Faults)]
	})
	var want bytes.Buffer
	for i := range 15 {
		fmt.Fprintln(&want, i)
	}
	const script = "for i in {0..14}; do echo $i; sleep 0.1; done; echo once >> log; head -c 20M /dev/urandom > noise; sha256sum noise > sum"
	equal(t, "output", r.exec("s", script)+"\n", want.String())
	for range len(agentcore.Faults) {
		r.exec("s", "echo -n . >> log")
	}
	r.endMicroVM()
	equal(t, "after a restore", r.exec("s", "sha256sum -c sum; cat log"), "noise: OK\nonce\n.......")

	// A warm run moves nothing in, and stores only what has changed.
	r.aws.Inject(func(call agentcore.Call) agentcore.Fault {
		uploaded += len(call.Body)
		return agentcore.None
	})
	before := r.storedBytes()
	r.exec("s", "echo more >> log")
	r.aws.Inject(nil)
	if added := r.storedBytes() - before; added > 64<<10 || uploaded > 64<<10 {
		t.Errorf("a small change sent %d bytes in, and stored %d", uploaded, added)
	}
	must(r.Computers.RetireComputer(t.Context(), &apiv1.RetireComputerRequest{SessionId: "s"}))(t)
	r.noMicroVMIsLeft()
}

func (w *world) storedBytes() (total int64) {
	for _, pack := range w.packs() {
		total += must(os.Stat(pack))(w.t).Size()
	}
	return total
}
