//go:build platforms

package platforms

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/test/launch"
)

func TestPodmanIsRefusedByName(t *testing.T) {
	// The test's own directory has too long a name for a socket.
	dir := must(os.MkdirTemp("", "podman-"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	host := "unix://" + filepath.Join(dir, "api.sock")
	podman := must(client.NewClientWithOpts(client.WithHost(host)))(t)
	defer func() { _ = podman.Close() }()
	answers := func() bool {
		_, err := podman.Ping(t.Context())
		return err == nil
	}
	serve(t, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}, answers, "unshare", "--net", "--mount", "podman",
		"--root", dir+"/root", "--runroot", dir+"/run", "--tmpdir", dir+"/tmp", "--network-config-dir", dir+"/networks",
		"--storage-driver", "vfs", "--cgroup-manager", "cgroupfs", "system", "service", "--time", "0", host)

	env := []string{"DOCKER_HOST=" + host}
	config := writeConfig(t, "models: {anthropic: {base_url: 'http://127.0.0.1:1', api_key_env: "+launch.KeyVariable+"}}\nagents: [{id: a, harness: claude}]")
	for _, args := range [][]string{{"doctor", "--config", config, "--timeout", "1m"}, {"image", "check"}} {
		output, err := turnstead(t, env, args...)
		equal(t, args[0]+" fails", err != nil, true)
		contains(t, "its output", output, "is Podman 5", "point DOCKER_HOST at a Docker engine")
	}
	server, err := launch.Start(t.Context(), launch.Program(t), env, "dev", "--config", config, "--data-dir", filepath.Join(dir, "data"), "--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0")
	if err == nil {
		_ = server.Stop()
		t.Fatal("turnstead dev started")
	}
	contains(t, "the error of dev", err.Error(), "is Podman 5")
}
