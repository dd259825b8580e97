//go:build integration

package image_test

import (
	"archive/tar"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/test/dockertest"
)

// The stage is applied to the engine's own architecture, so that its result can be run.
func TestCrossStageDoesWhatTheScriptDoes(t *testing.T) {
	base, _ := variant(t, `
		rm -rf /usr/local/bin/* /workspace /runtime /home/agent /etc/gitconfig /var/lib/turnstead; chmod 700 /tmp
		sed -i /:1000:/d /etc/passwd /etc/group
		printf 'agent:x:7:7::/:/bin/sh\nnode:x:1000:50::/home/node:/bin/false' >>/etc/passwd
		mkdir /opt/tools; echo 'echo outdated' >/opt/tools/claude; chmod +x /opt/tools/claude
		echo kept >/opt/codex.js; ln -s /opt/codex.js /usr/local/bin/codex`,
		"ENV PATH=/opt/tools:/usr/bin:/bin LANG=POSIX", "USER node", `ENTRYPOINT ["false"]`)
	found, err := dockertest.Client(t).ImageInspect(t.Context(), base)
	must(t, err)
	tag := dockertest.Tag(t)
	must(t, image.CrossPrepare(t.Context(), base, found.Architecture, tag, map[string]string{
		"claude": "echo '" + harnesses.Claude.Version + " (Claude Code)'", "codex": "echo codex-cli " + harnesses.Codex.Version, "codex-code-mode-host": "",
	}))
	got := dockertest.Bash(t, tag, nil, report+`echo "$(id -un):$(id -gn) $(id -u agent) $(cat /opt/codex.js) $(stat -c %a /var/lib/turnstead)"`)
	if want := wantReport("POSIX") + "node:agent 7 kept 700\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPlatformRefusals(t *testing.T) {
	base := dockertest.Import(t, func(*tar.Writer) {})
	found, err := dockertest.Client(t).ImageInspect(t.Context(), base)
	must(t, err)
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[found.Architecture]
	for platform, want := range map[string]string{"windows/amd64": "use linux/amd64 or linux/arm64", "Linux/" + other: "make build CROSS_ARCH=" + other} {
		if err := image.Build(t.Context(), image.Options{Base: base, Platform: platform}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
	if err := image.CrossPrepare(t.Context(), base, other, "", nil); err == nil || !strings.Contains(err.Error(), "docker pull --platform linux/"+other) {
		t.Errorf("a base for the wrong architecture: %v", err)
	}
}
