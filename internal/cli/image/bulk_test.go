//go:build integration && !race

package image_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	dockerimage "github.com/docker/docker/api/types/image"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/test/dockertest"
)

// It unpacks 700 MB, which takes minutes under the race detector.
func TestBulkBuildOnAnAwkwardBase(t *testing.T) {
	base, guest := variant(t, `
		rm -rf /usr/local/bin/* /workspace /runtime /home/agent /etc/gitconfig; chmod 700 /tmp
		sed -i /:1000:/d /etc/passwd /etc/group
		printf 'agent:x:7:7::/:/bin/sh\nnode:x:1000:50::/home/node:/bin/false' >>/etc/passwd
		mkdir /opt/tools; echo 'echo outdated' >/opt/tools/claude; chmod +x /opt/tools/claude`,
		"ENV PATH=/opt/tools:/usr/bin:/bin LANG=POSIX TOOLCHAIN=kept", "USER node", `ENTRYPOINT ["false"]`)
	tag := dockertest.Tag(t)
	build := func(tag string) string {
		var progress strings.Builder
		must(t, image.Build(t.Context(), image.Options{Base: base, Tag: tag, Guest: guest, Progress: &progress}))
		return progress.String()
	}
	build(tag)
	got := dockertest.Bash(t, tag, nil, report+`turnstead-guest "$TOOLCHAIN" "$(id -un)"`)
	if want := wantReport("POSIX") + "kept node\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}

	content, err := os.ReadFile(guest)
	must(t, err)
	must(t, os.WriteFile(guest, append(content, "changed"...), 0o600))
	second := dockertest.Tag(t)
	reused := regexp.MustCompile(`Reusing .* from (\S+)`).FindStringSubmatch(build(second))
	if reused == nil {
		t.Fatal("a new guest made the harnesses be added again")
	}
	_, err = dockertest.Client(t).ImageRemove(t.Context(), reused[1], dockerimage.RemoveOptions{})
	must(t, err)
	if got := dockertest.Bash(t, second, nil, "tail -c 7 /usr/local/bin/turnstead-guest"); got != "changed" {
		t.Errorf("the image has the old guest, which ends in %q", got)
	}
}
