//go:build integration

package image_test

import (
	"archive/tar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/test/dockertest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// variant commits the sandbox image after a script has run in it as root, and
// also returns a program for the engine's architecture, to stand for the guest.
func variant(t *testing.T, script string, changes ...string) (tag, guest string) {
	docker := dockertest.Client(t)
	ctx := t.Context()
	tag = dockertest.Tag(t)
	guest = filepath.Join(t.TempDir(), "guest")
	created, err := docker.ContainerCreate(ctx, &container.Config{
		Image: dockertest.Image(t), User: "0", Entrypoint: []string{"bash", "-ec", script},
		Labels: map[string]string{dockertest.NamespaceLabel: dockertest.Namespace(t)},
	}, &container.HostConfig{NetworkMode: "none"}, nil, nil, "")
	must(t, err)
	must(t, docker.ContainerStart(ctx, created.ID, container.StartOptions{}))
	exited, failed := docker.ContainerWait(ctx, created.ID, container.WaitConditionNotRunning)
	select {
	case err := <-failed:
		t.Fatal(err)
	case exit := <-exited:
		if exit.StatusCode != 0 {
			t.Fatalf("the script exited with %d", exit.StatusCode)
		}
	}
	_, err = docker.ContainerCommit(ctx, created.ID, container.CommitOptions{Reference: tag, Changes: changes})
	must(t, err)

	copied, _, err := docker.CopyFromContainer(ctx, created.ID, "/usr/bin/echo")
	must(t, err)
	defer copied.Close()
	archive := tar.NewReader(copied)
	_, err = archive.Next()
	must(t, err)
	f, err := os.Create(guest)
	must(t, err)
	defer f.Close()
	_, err = f.ReadFrom(archive)
	must(t, err)
	return tag, guest
}

const report = `
echo "$(id -u):$(id -g) $(grep -c ':1000:' /etc/passwd) $HOME $LANG"
stat -c '%n %a %u:%g' /tmp /workspace /runtime /home/agent
ls -A /tmp
git init -q . 2>/dev/null; git commit -qm first --allow-empty; git log --format=%an; git config safe.directory
claude --version; codex --version 2>/dev/null; test -x /usr/local/bin/codex-code-mode-host
`

func wantReport(lang string) string {
	return "1000:1000 1 /home/agent " + lang + `
/tmp 1777 0:0
/workspace 755 1000:1000
/runtime 755 1000:1000
/home/agent 755 1000:1000
Turnstead agent
*
` + harnesses.Claude.Version + " (Claude Code)\ncodex-cli " + harnesses.Codex.Version + "\n"
}

func TestDefaultImage(t *testing.T) {
	if got, want := dockertest.Bash(t, dockertest.Image(t), nil, report), wantReport("C.UTF-8"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	bashless, guest := variant(t, "rm /bin/bash")
	musl := dockertest.Import(t, func(w *tar.Writer) {
		for _, name := range []string{"lib/ld-musl-x86_64.so.1", "bin/bash"} {
			must(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o755}))
		}
	})
	tag := dockertest.Tag(t)
	for want, opts := range map[string]image.Options{
		"has no bash":        {Base: bashless, Tag: tag, Guest: guest},
		"has no glibc":       {Base: musl, Tag: tag, Guest: guest},
		"not a valid tag":    {Base: musl, Tag: "Not Valid", Guest: guest},
		"is not a program":   {Base: musl, Tag: tag, Guest: "build_test.go"},
		"no turnstead-guest": {Base: musl, Tag: tag},
	} {
		if err := image.Build(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
	if _, err := dockertest.Client(t).ImageInspect(t.Context(), tag); err == nil {
		t.Error("a refused build made its tag")
	}
}

func TestRegistryFromNpmInAContainer(t *testing.T) {
	withNpm, _ := variant(t, "ln -s /usr/bin/echo /usr/local/bin/npm")
	got, err := image.RegistryIn(t.Context(), withNpm)
	if err != nil || got != "config get registry\n" {
		t.Errorf("got %q, %v; want what npm printed", got, err)
	}
}
