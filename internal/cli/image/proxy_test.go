//go:build integration

package image_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/test/dockertest"
)

func TestTheBaseIsBuiltThroughTheProxy(t *testing.T) {
	docker := dockertest.Client(t)
	t.Setenv("DOCKER_HOST", docker.DaemonHost())
	const password = "pr0xy-password"
	for name, c := range map[string]struct {
		env          map[string]string
		config, want string
	}{
		"from the environment": {
			env:  map[string]string{"HTTP_PROXY": " me:" + password + "@proxy.invalid:3128", "https_proxy": "http://localhost:3128", "NO_PROXY": "localhost,.internal"},
			want: "HTTP_PROXY=http://me:P@proxy.invalid:3128 NO_PROXY=localhost,.internal http_proxy=http://me:P@proxy.invalid:3128 no_proxy=localhost,.internal",
		},
		"from Docker's settings": {
			env:    map[string]string{"http_proxy": "http://shell.invalid"},
			config: `{"proxies": {"default": {"httpsProxy": "http://me:` + password + `@docker.invalid"}, "tcp://other:2376": {"httpProxy": "http://other.invalid"}}}`,
			want:   "HTTPS_PROXY=http://me:P@docker.invalid https_proxy=http://me:P@docker.invalid",
		},
	} {
		t.Run(name, func(t *testing.T) {
			// This apt-get only notes its variables. The engine's cache ignores those, so each case has a base of its own.
			base, _ := variant(t, `printf '#!/bin/sh\nenv | grep -i _proxy= | LC_ALL=C sort >/seen\n' >/usr/local/bin/apt-get; chmod +x /usr/local/bin/apt-get`)
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(c.config), 0o600))
			t.Setenv("DOCKER_CONFIG", dir)
			for _, variable := range strings.Fields("http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY") {
				t.Setenv(variable, c.env[variable])
			}
			tag := dockertest.Tag(t)
			must(t, image.InstallPackages(t.Context(), base, tag))

			got := strings.TrimSpace(dockertest.Bash(t, tag, nil, "xargs </seen"))
			got = strings.ReplaceAll(got, password, "P")
			if got != c.want {
				t.Errorf("apt-get saw %q, want %q", got, c.want)
			}
			found, err := docker.ImageInspect(t.Context(), tag)
			must(t, err)
			history, err := docker.ImageHistory(t.Context(), tag)
			must(t, err)
			described, err := json.Marshal([]any{found, history})
			must(t, err)
			if strings.Contains(string(described), password) {
				t.Errorf("the image records the proxy's password: %s", described)
			}
		})
	}
}
