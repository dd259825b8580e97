//go:build integration

package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/volume"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/dockertest"
)

// onDisk returns the setting of a sandbox whose workspace is on disk, with further keys.
func onDisk(keys ...string) string {
	return fmt.Sprintf("sandbox: {%s}", strings.Join(append(keys, "image: IMAGE", "workspace_storage: disk"), ", "))
}

const (
	// neverWarm parks a session's disk as soon as each run ends.
	neverWarm = "warm_computer_seconds: 0"
	// plant makes one entry of each kind that a checkpoint keeps.
	plant = `mkdir -p src/deep empty; echo one > src/a; echo two > src/deep/b; ln src/a twin; ln -s src/a link; truncate -s 1M hole; chmod 400 src/deep/b`
	// inventory prints all that a checkpoint keeps of the workspace.
	inventory = `find . -printf '%p %y %m %T@ %l %U' \( -type f -printf ' %s %n' -o -true \) -printf '\n' | sort; find . -type f -exec cksum {} + | sort`
)

func startOf(run *apiv1.Run) string { return run.GetMetadata().GetTiming().GetStart() }

// execOn runs a command, and checks how it got its computer.
func (r *replica) execOn(start, session, script string) string {
	r.t.Helper()
	run := r.await(r.submitFrom(session, script), statusCompleted)
	equal(r.t, "the start of `"+script+"`", startOf(run), start)
	equal(r.t, "its exit code, after "+run.GetContent(), run.GetExitCode(), 0)
	return strings.TrimSpace(run.GetContent())
}

func (w *world) volumes() (names []string) {
	w.t.Helper()
	for _, v := range must(w.docker.VolumeList(w.t.Context(), volume.ListOptions{Filters: w.ours().Filters}))(w.t).Volumes {
		names = append(names, v.Name)
	}
	return names
}

// awaitParked waits until no computer is left, and this many volumes are.
func (w *world) awaitParked(volumes int) (names []string) {
	w.t.Helper()
	pgtest.Eventually(w.t, fmt.Sprintf("only %d volumes are left", volumes), func() bool {
		names = w.volumes()
		return len(names) == volumes && len(w.containers()) == 0
	})
	return names
}

// inVolume runs a script on a disk that is parked, as someone with access to the engine could.
func (w *world) inVolume(name, script string) {
	w.t.Helper()
	ctx := w.t.Context()
	config := &container.Config{Image: dockertest.Image(w.t), Cmd: []string{"bash", "-ec", script}}
	created := must(w.docker.ContainerCreate(ctx, config, &container.HostConfig{NetworkMode: "none", Binds: []string{name + ":/workspace"}}, nil, nil, ""))(w.t)
	defer func() { check(w.t, w.docker.ContainerRemove(ctx, created.ID, container.RemoveOptions{Force: true})) }()
	check(w.t, w.docker.ContainerStart(ctx, created.ID, container.StartOptions{}))
	exited, failed := w.docker.ContainerWait(ctx, created.ID, container.WaitConditionNotRunning)
	select {
	case exit := <-exited:
		equal(w.t, "the exit code of `"+script+"`", exit.StatusCode, 0)
	case err := <-failed:
		w.t.Fatal(err)
	}
}

func TestAParkedDiskServesItsSessionsNextTurn(t *testing.T) {
	eachHarness(t, func(t *testing.T, harness string) {
		r := newWorld(t, agent(harness, onDisk())).start()
		kind, first := r.shell("s", plant+"; stat -f -c %T .")
		equal(t, "the first start", startOf(first), "cold")
		equal(t, "in memory", kind == "tmpfs", false)
		warm := r.execOn("warm", "s", inventory)

		r.succeed("retire", "s")
		disk := r.awaitParked(1)[0]
		contains(t, "the list of nodes", r.succeed("nodes").stdout, "PARKED", "1 (")
		second := r.complete("s", "@say again")
		equal(t, "the second start", startOf(second), "parked")
		r.sameHistory(first, second)
		equal(t, "the disk", fmt.Sprint(r.volumes()), "["+disk+"]")
		equal(t, "the files", r.execOn("warm", "s", inventory), warm)

		equal(t, "another session's files", r.execOn("cold", "other", "ls -A"), "")
		contains(t, "the sweep", r.succeed("sweep", "--all", "--disks").stdout, "DISKS")
		equal(t, "volumes after the sweep", len(r.volumes()), 0)
		equal(t, "the files after a restore", r.execOn("cold", "s", inventory), warm)
	})
}

func TestAParkedDiskThatIsBehindIsBroughtUpToDate(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", neverWarm, onDisk())).start()
	first := r.await(r.submitFrom("s", plant+";"+inventory), statusCompleted)
	r.execOn("parked", "s", "rm -rf src/deep twin link; echo more >> src/a; mkdir link; rmdir empty; echo file > empty; chmod 700 src")
	disk := r.awaitParked(1)[0]
	r.succeed("rewind", "s", first.GetId())
	equal(t, "the files", r.execOn("parked", "s", inventory), strings.TrimSpace(first.GetContent()))
	equal(t, "the disk", r.awaitParked(1)[0], disk)
}

func TestAParkedDiskThatHasChangedIsThrownAway(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", neverWarm, onDisk())).start()
	want := r.execOn("cold", "s", plant+";"+inventory)
	for _, script := range []string{
		"cp -p src/a /tmp/a; echo 111 > src/a; touch -r /tmp/a src/a",
		"touch -r src /tmp/src; touch src/extra; touch -r /tmp/src src",
		"rm -f src/deep/b",
	} {
		disk := r.awaitParked(1)[0]
		r.inVolume(disk, script)
		equal(t, "the files after `"+script+"`", r.execOn("cold", "s", inventory), want)
		equal(t, "the same disk", r.awaitParked(1)[0] == disk, false)
	}
	check(t, r.docker.VolumeRemove(t.Context(), r.awaitParked(1)[0], false))
	equal(t, "the files after its removal", r.execOn("cold", "s", inventory), want)
}

func TestNoDiskOutlastsItsUse(t *testing.T) {
	t.Parallel()
	t.Run("a cancelled run's", func(t *testing.T) {
		t.Parallel()
		r := newWorld(t, agent("claude", onDisk())).start()
		r.execOn("cold", "s", "echo saved > file")
		run := r.submit("s", "@run echo unsaved > file", "@hold working")
		r.arrival("working")
		r.succeed("cancel", run.GetId())
		r.awaitParked(0)
		equal(t, "the file", r.execOn("cold", "s", "cat file"), "saved")
	})
	t.Run("a deleted session's", func(t *testing.T) {
		t.Parallel()
		r := newWorld(t, agent("claude", neverWarm, onDisk())).start()
		r.execOn("cold", "s", "echo private > file")
		r.awaitParked(1)
		must(r.Sessions.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: "s"}))(t)
		equal(t, "the files of a new session of that name", r.execOn("cold", "s", "ls -A"), "")
		r.awaitParked(1)
	})
	t.Run("one whose time is up", func(t *testing.T) {
		t.Parallel()
		r := newWorld(t, agent("claude", neverWarm, onDisk("parked_seconds: 1"))).start()
		r.execOn("cold", "s", "touch file")
		r.awaitParked(0)
	})
	t.Run("those that do not fit the node", func(t *testing.T) {
		t.Parallel()
		r := newWorld(t, "nodes: {max_parked_bytes: 2500KiB}\n"+agent("claude", neverWarm, onDisk())).start()
		for i, session := range []string{"oldest", "older", "newest"} {
			r.execOn("cold", session, "head -c 1M /dev/zero > file")
			r.succeed("sweep")
			r.awaitParked(min(i+1, 2))
		}
		r.execOn("parked", "older", "true")
		r.execOn("cold", "oldest", "true")
	})
	t.Run("one that has no row", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, agent("claude", neverWarm, onDisk()))
		r := w.start()
		r.execOn("cold", "s", "touch file")
		kept := r.awaitParked(1)[0]
		labels := must(w.docker.VolumeInspect(t.Context(), kept))(t).Labels
		labels["turnstead.disk"] += "-stray"
		must(w.docker.VolumeCreate(t.Context(), volume.CreateOptions{Name: kept + "-stray", Labels: labels}))(t)
		r.stop()
		r = w.start()
		equal(t, "the disk that is left", r.awaitParked(1)[0], kept)
		r.execOn("parked", "s", "test -e file")
	})
}

func TestADiskIsHeldToItsLimitFromOutside(t *testing.T) {
	for name, script := range map[string]string{
		"many files":          "for i in $(seq 40); do head -c 1M /dev/zero > $i; done",
		"a closed directory":  "mkdir closed; head -c 40M /dev/zero > closed/file; chmod 0 closed",
		"a deleted open file": "exec 3> log; rm log; head -c 40M /dev/zero >&3",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newWorld(t, agent("claude", "max_resumes: 1", onDisk("workspace_bytes: 16MiB"))).start()
			r.execOn("cold", "s", "head -c 15M /dev/zero > fits")
			r.failsWith(r.submitFrom("s", "set -e; "+script+"; sleep 100"), "workspace_full", "raise sandbox.workspace_bytes")
			r.awaitParked(0)
			equal(t, "the files", r.execOn("cold", "s", "ls"), "fits")
		})
	}
}

func TestDoctorSaysHowADiskIsLimited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, agent("claude", onDisk()))
	contains(t, "the report", examine(t, 0, w.yaml, nil), "ok docker a workspace on disk is held to workspace_bytes by")
	equal(t, "containers and volumes", len(w.containers())+len(w.volumes()), 0)
}

func TestADiskHasNoFileOfTheImage(t *testing.T) {
	t.Parallel()
	image := dockertest.Tag(t)
	w := newWorld(t, agent("claude", onDisk()))
	w.cfg.Agents[0].Sandbox.Image = image
	w.commitImage(image, "workspace/package.json")
	equal(t, "the files", w.start().execOn("cold", "s", "ls -A; stat -c '%u %a' ."), "1000 755")
}

// commitImage makes an image that is the tests' own with one more file.
func (w *world) commitImage(tag, file string) {
	w.t.Helper()
	ctx := w.t.Context()
	created := must(w.docker.ContainerCreate(ctx, &container.Config{Image: dockertest.Image(w.t)}, nil, nil, nil, ""))(w.t)
	defer func() { check(w.t, w.docker.ContainerRemove(ctx, created.ID, container.RemoveOptions{})) }()
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	check(w.t, files.WriteHeader(&tar.Header{Name: file, Mode: 0o644}))
	check(w.t, files.Close())
	check(w.t, w.docker.CopyToContainer(ctx, created.ID, "/", &archive, container.CopyToContainerOptions{}))
	must(w.docker.ContainerCommit(ctx, created.ID, container.CommitOptions{Reference: tag}))(w.t)
}

func TestNewSessionsLieOverTheirCachedSetup(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", neverWarm, onDisk(), fmt.Sprintf("setup: {script: %q}", plant))).start()
	want := r.execOn("cold", "first", inventory)
	// The setup has one volume, and each session over it three.
	r.awaitParked(4)
	equal(t, "the second session's files", r.execOn("cached", "second", inventory), want)
	equal(t, "what it does to them", r.execOn("parked", "second", `echo mine >> twin; perl -e 'rename "src", "moved" or die $!'; cat moved/a`), "one\nmine")
	equal(t, "the third session's files", r.execOn("cached", "third", inventory), want)
	equal(t, "the first session's files", r.execOn("parked", "first", inventory), want)
	changed := r.execOn("parked", "second", inventory)

	r.succeed("sweep", "--all", "--disks")
	r.awaitParked(0)
	equal(t, "the second session's files after a restore", r.execOn("cold", "second", inventory), changed)
	equal(t, "the files on a node that had to fetch the setup", r.execOn("cached", "fourth", inventory), want)

	for _, name := range r.awaitParked(5) {
		if strings.HasSuffix(name, "-1-disk") {
			r.inVolume(name, "echo spoilt > src/a")
		}
	}
	equal(t, "the files when the setup's disk has changed", r.execOn("cold", "fifth", inventory), want)
}

func TestOneBrokenOverlayDoesNotEndThemAll(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", neverWarm, onDisk(), fmt.Sprintf("setup: {script: %q}", plant))).start()
	want := r.execOn("cold", "first", inventory)
	for _, name := range r.awaitParked(4) {
		if strings.HasSuffix(name, "-1-disk") {
			check(t, r.docker.VolumeRemove(t.Context(), name, false))
		}
	}
	equal(t, "the files of the session that lay over the removed disk", r.execOn("cold", "first", inventory), want)
	equal(t, "the files of the next to ask for that disk", r.execOn("cold", "second", inventory), want)
	equal(t, "the files once the node has fetched the setup again", r.execOn("cached", "third", inventory), want)
}

func TestAnEarlierComputersFullDiskDoesNotExplainALoss(t *testing.T) {
	t.Parallel()
	r := newWorld(t, agent("claude", "max_resumes: 0", onDisk("workspace_bytes: 16MiB"))).start()
	r.execOn("cold", "s", "touch file")
	// This is what a meter leaves if it stops a computer just as its run completes.
	first := r.computer()
	labels := must(r.docker.VolumeInspect(t.Context(), first.Labels["turnstead.disk"]))(t).Labels
	must(r.docker.VolumeCreate(t.Context(), volume.CreateOptions{Name: first.Names[0][1:] + "-disk-full", Labels: labels}))(t)
	r.succeed("retire", "s")
	r.awaitParked(2)

	run := r.submit("s", "@hold working")
	r.arrival("working")
	check(t, r.docker.ContainerKill(t.Context(), r.computer().ID, "SIGKILL"))
	r.failsWith(run, "computer_lost")
}

func TestARepositoryOverItsCachedSetup(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	repository := f.Create(t, "app", "mkdir src; echo one > src/a; echo 1 > lock; echo installed > .gitignore; git add -A; git commit -qm first")
	sandbox := onDisk(fmt.Sprintf("git_hosts: [%q]", f.Address))
	r := f.start(t, agent("claude", neverWarm, sandbox, `setup: {script: "cat lock src/a > installed", cache_files: [lock]}`))
	const look = "git fsck --no-progress --no-dangling; git status --short; cat installed src/a"
	begin := func(start, session string) string {
		run := r.await(r.submitFrom(session, look, sourceOf(repository, "")), statusCompleted)
		equal(t, "the start of "+session, startOf(run), start)
		return strings.Join(strings.Fields(run.GetContent()), " ")
	}
	equal(t, "the first session", begin("cold", "first"), "1 one one")
	r.execOn("parked", "first", "git mv src lib; git -c user.name=a -c user.email=a@example.com commit -qm moved; git gc -q")

	repository.Change(t, "echo two > src/a; git commit -qam second")
	equal(t, "a session after a new commit", begin("cached", "second"), "1 one two")
	repository.Change(t, "echo 2 > lock; git commit -qam third")
	equal(t, "a session after a change of the lock", begin("cached", "third"), "2 two two")
	equal(t, "the session after that", begin("cached", "fourth"), "2 two two")
	equal(t, "the first session, whose setup has been replaced", r.execOn("parked", "first", "git status --short; cat installed lib/a"), "1\none\none")

	r.succeed("sweep", "--all", "--disks")
	r.awaitParked(0)
	equal(t, "the third session after a restore", r.execOn("cold", "third", look), "2\ntwo\ntwo")
}

func TestANodeFullOfWarmComputersStillGetsASetupsDisk(t *testing.T) {
	t.Parallel()
	r := newWorld(t, "nodes: {max_computers: 1}\n"+agent("claude", onDisk(), `setup: {script: "echo made > file"}`)).start()
	r.execOn("cold", "first", "true")
	r.succeed("sweep", "--all", "--disks")
	r.awaitParked(0)
	r.execOn("cold", "first", "true")
	equal(t, "the file", r.execOn("cached", "second", "cat file"), "made")
}
