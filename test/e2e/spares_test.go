//go:build integration

package e2e

import (
	"slices"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/dockertest"
)

const oneSpare = "sandbox: {image: IMAGE, spare_computers: 1}"

// spares names those that the API lists.
func (r *replica) spares() (names []string) {
	r.t.Helper()
	for _, computer := range must(r.Computers.ListComputers(r.t.Context(), &apiv1.ListComputersRequest{}))(r.t).GetComputers() {
		if computer.GetUse() == "spare" {
			names = append(names, computer.GetName())
		}
	}
	return names
}

// awaitSpare waits until there is exactly one, which runs and is not the one named. It returns its name.
func (r *replica) awaitSpare(not string) (name string) {
	r.t.Helper()
	pgtest.Eventually(r.t, "there is a new spare", func() bool {
		spares := r.spares()
		if len(spares) != 1 || spares[0] == not {
			return false
		}
		name = spares[0]
		return slices.ContainsFunc(r.containers(), func(c container.Summary) bool { return c.Names[0] == "/"+name && c.State == container.StateRunning })
	})
	return name
}

func TestASpareServesOneSessionOnce(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, oneSpare)).start()
		spare := r.awaitSpare("")
		labels := r.computer().Labels
		equal(t, "a spare's session and generation", labels["turnstead.session"]+labels["turnstead.generation"], "")
		_, first := r.shell("s", plant+"; echo secret > /tmp/note")
		equal(t, "the first start", startOf(first), "spare")
		warm := r.execOn("warm", "s", inventory)

		spare = r.awaitSpare(spare)
		equal(t, "what another session finds", r.execOn("spare", "other", "ls -A; test ! -e /tmp/note"), "")
		r.awaitSpare(spare)
		r.succeed("retire", "s")
		second := r.complete("s", "@say again")
		equal(t, "the start after a restore", startOf(second), "spare")
		r.sameHistory(first, second)
		equal(t, "the files", r.execOn("warm", "s", inventory), warm)
	})
}

func TestASparesDiskBecomesItsSessions(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", neverWarm, onDisk("spare_computers: 1"))).start()
	spare := r.awaitSpare("")
	want := r.execOn("spare", "s", plant+";"+inventory)
	r.awaitSpare(spare)
	equal(t, "the files", r.execOn("parked", "s", inventory), want)
	equal(t, "another session's", r.execOn("spare", "other", "ls -A"), "")
}

func TestASpareGivesWayBeforeAWarmComputer(t *testing.T) {
	t.Parallel()
	r := newWorld(t, `
nodes: {max_computers: 2}
agents:
  - {id: coder, harness: claude, sandbox: {image: IMAGE}}
  - {id: quick, harness: claude, sandbox: {image: IMAGE, cpus: 1, spare_computers: 1}}
`).start()
	r.awaitSpare("")
	r.execOn("cold", "a", "true")
	r.execOn("cold", "b", "true")
	equal(t, "spares on a full node", len(r.spares()), 0)
	r.execOn("warm", "a", "true")
	r.succeed("retire", "b")
	r.awaitSpare("")
}

func TestASpareIsReplaced(t *testing.T) {
	t.Parallel()
	first, current := dockertest.Tag(t), dockertest.Tag(t)
	w := newWorld(t, "queue: {lease_seconds: 3}\n"+agent("claude", oneSpare))
	sandbox := w.cfg.Agents[0].Sandbox
	sandbox.Image = current
	w.commitImage(first, "opt/first")
	check(t, w.docker.ImageTag(t.Context(), first, current))
	r := w.start()

	spare := r.awaitSpare("")
	w.commitImage(current, "opt/second")
	equal(t, "the image of a turn right after a rebuild", r.exec("a", "ls /opt/first /opt/second 2>/dev/null"), "/opt/second")

	spare = r.awaitSpare(spare)
	check(t, w.docker.ContainerRemove(t.Context(), spare, container.RemoveOptions{Force: true}))
	spare = r.awaitSpare("")
	check(t, w.docker.ContainerKill(t.Context(), spare, "SIGKILL"))
	equal(t, "a turn right after a spare has died", r.exec("b", "echo fine"), "fine")

	spare = r.awaitSpare(spare)
	r.stop()
	sandbox.Environment = map[string]string{"SETTING": "new"}
	r = w.start()
	r.awaitSpare(spare)
	equal(t, "the settings", r.execOn("spare", "c", "echo $SETTING"), "new")
}
