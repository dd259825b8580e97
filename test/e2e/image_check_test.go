//go:build integration

package e2e

import (
	"archive/tar"
	"bytes"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	descriptors "github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/test/dockertest"
)

// imageWithScripts returns the sandbox image with bash scripts added, by their paths. /opt/first comes first on its PATH.
func imageWithScripts(t *testing.T, scripts map[string]string) string {
	t.Helper()
	docker := dockertest.Client(t)
	tag := dockertest.Tag(t)
	config := &container.Config{Image: dockertest.Image(t), Labels: map[string]string{dockertest.NamespaceLabel: dockertest.Namespace(t)}}
	created := must(docker.ContainerCreate(t.Context(), config, &container.HostConfig{NetworkMode: "none"}, nil, nil, ""))(t)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for path, script := range scripts {
		content := []byte("#!/bin/bash\n" + script + "\n")
		check(t, w.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(content))}))
		must(w.Write(content))(t)
	}
	check(t, w.Close())
	check(t, docker.CopyToContainer(t.Context(), created.ID, "/", &archive, container.CopyToContainerOptions{}))
	changes := []string{"ENV PATH=/opt/first:/usr/local/bin:/usr/bin:/bin"}
	must(docker.ContainerCommit(t.Context(), created.ID, container.CommitOptions{Reference: tag, Changes: changes}))(t)
	return tag
}

// checkImage returns the report with single spaces. It checks the exit code, and that no container of the image is left.
func checkImage(t *testing.T, code int, image string, flags ...string) string {
	t.Helper()
	command := turnstead(t, nil, append([]string{"image", "check", image}, flags...)...)
	command.Dir = t.TempDir()
	got := command.result()
	if got.code != code {
		t.Errorf("want the exit code %d, got %+v", code, got)
	}
	ofImage := container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("ancestor", image))}
	equal(t, "containers that are left", len(must(dockertest.Client(t).ContainerList(t.Context(), ofImage))(t)), 0)
	return strings.Join(strings.Fields(got.stdout), " ")
}

// examineImage returns doctor's report for an agent of each harness.
func examineImage(t *testing.T, code int, image string) string {
	t.Helper()
	w := newWorld(t, strings.ReplaceAll(`
agents:
  - {id: a, harness: claude, sandbox: {image: "TAG"}}
  - {id: b, harness: codex, sandbox: {image: "TAG"}}
`, "TAG", image))
	return examine(t, code, w.yaml, nil, "--service", "sandboxd")
}

func TestImageCheckPassesThePinnedHarnesses(t *testing.T) {
	t.Parallel()
	image := imageWithScripts(t, nil)
	report := checkImage(t, 0, image)
	for _, h := range descriptors.All {
		contains(t, "the report", report, "ok "+h.Name+" version: "+h.Title+" "+h.Version)
		for _, step := range []string{"text", "warm turn", "tool", "usage", "savepoint", "send", "interrupt", "restore", "approval"} {
			contains(t, "the report", report, "ok "+h.Name+" "+step+":")
		}
	}
	if all := report + examineImage(t, 0, image); strings.Contains(all, "warn claude") || strings.Contains(all, "warn codex") || strings.Contains(all, "image check") {
		t.Errorf("the pinned harnesses got a warning: %s", all)
	}
}

// Both harnesses start and answer here, so nothing short of a session shows what is wrong with them.
func TestImageCheckFindsWhatDoctorOnlySuspects(t *testing.T) {
	t.Parallel()
	image := imageWithScripts(t, map[string]string{
		// This Claude Code never asks for approval.
		"opt/first/claude": `[ "$1" != --version ] || { echo 'update 1.2.3 is out' >&2; echo '9.9.9 (Claude Code)'; exit; }
			exec /usr/local/bin/claude "${@/#--permission-mode=*/--permission-mode=bypassPermissions}"`,
		"usr/local/bin/codex-code-mode-host": "exit 1",
	})
	contains(t, "doctor's report", examineImage(t, 0, image), "starts, and has claude and codex",
		"warn docker the image "+image+" has Claude Code 9.9.9, and this release was tested with "+descriptors.Claude.Version, "`turnstead image check "+image+"`")
	contains(t, "the report", checkImage(t, 1, image),
		"warn claude version: Claude Code 9.9.9", "ok claude restore:",
		"fail claude approval: the turn ended before approval was asked for", "--claude-version, such as "+descriptors.Claude.Version,
		"ok codex warm turn:", "fail codex tool:", "`turnstead image build`", "skip codex restore:")
}

func TestImageCheckOfHarnessesThatDoNotAnswer(t *testing.T) {
	t.Parallel()
	image := imageWithScripts(t, map[string]string{
		"opt/first/claude": `printf 'no \033[31mlibfoo' >&2; exit 3`,
		"opt/first/codex":  `[ "$1" = --version ] || exec sleep infinity`,
	})
	contains(t, "doctor's report", examineImage(t, 1, image), "`claude --version` exited with 3", "warn docker", "Codex of an unknown version")
	contains(t, "the report", checkImage(t, 1, image, "--timeout", "2s"), "fail claude", `no \x1b[31mlibfoo`, "fail codex text: it did not end in 2s")
}
