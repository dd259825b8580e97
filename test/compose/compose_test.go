//go:build integration

package compose

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/visitor"
)

const (
	authKey = "compose-auth-key-7c1e5b09a4d3f862"
	// password would break a URL that held it.
	password = "p@ss/w:rd #1%"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project is one installation of docker-compose.yml.
type project struct {
	t       *testing.T
	command []string
	env     []string
}

func newProject(t *testing.T, name string, env ...string) *project {
	cache, _ := os.UserCacheDir()
	// scripts/setup.sh accepts or installs one of these.
	for _, command := range [][]string{{"docker", "compose"}, {filepath.Join(cache, "turnstead/docker-compose/bin/docker-compose")}} {
		if exec.Command(command[0], append(command[1:], "version")...).Run() == nil {
			// A developer's own .env must not count.
			command = append(command, "--project-name", name, "--env-file", os.DevNull, "--file", "../../docker-compose.yml")
			return &project{t, command, append(launch.Environment(), env...)}
		}
	}
	t.Fatal("Docker Compose is missing; run: scripts/setup.sh test")
	return nil
}

func (p *project) try(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.command[0], slices.Concat(p.command[1:], args)...)
	cmd.Env = p.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (p *project) compose(args ...string) string {
	p.t.Helper()
	out, err := p.try(args...)
	if err != nil {
		p.t.Fatalf("compose %s: %v\n%s", args[0], err, out)
	}
	return out
}

func TestSecretsAreRequired(t *testing.T) {
	all := []string{"TURNSTEAD_KEY=a", "POSTGRES_PASSWORD=b", "ANTHROPIC_API_KEY=c"}
	newProject(t, "secrets", all...).compose("config")
	for i, variable := range all {
		name, _, _ := strings.Cut(variable, "=")
		// Empty, as in an unedited copy of env.example.
		env := slices.Replace(slices.Clone(all), i, i+1, name+"=")
		if out, err := newProject(t, "secrets", env...).try("config"); err == nil || !strings.Contains(out, name) {
			t.Errorf("without %s: %v\n%s", name, err, out)
		}
	}
}

func modelImage(t *testing.T, arch string) string {
	path := filepath.Join(t.TempDir(), "model")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", path, "../model/serve")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the scripted model: %v\n%s", err, out)
	}
	program, err := os.ReadFile(path)
	must(t, err)
	return dockertest.Import(t, func(w *tar.Writer) {
		must(t, w.WriteHeader(&tar.Header{Name: "model", Mode: 0o755, Size: int64(len(program))}))
		_, err := w.Write(program)
		must(t, err)
	})
}

// configFile is the shipped config, with the test's namespace, sandbox image and model.
func configFile(t *testing.T, namespace string) string {
	shipped, err := os.ReadFile("../../deploy/compose/turnstead.yaml")
	must(t, err)
	config := strings.NewReplacer("namespace: compose", "namespace: "+namespace, image.DefaultTag, dockertest.Image(t),
		"# previews: {web: {command: npm run dev,", fmt.Sprintf("previews: {web: {command: %q,", visitor.FileServer)).Replace(string(shipped))
	path := filepath.Join(t.TempDir(), "turnstead.yaml")
	must(t, os.WriteFile(path, []byte(config+"models: {anthropic: {base_url: 'http://model:7799'}}\n"), 0o644))
	must(t, os.Chmod(path, 0o644))
	return path
}

func TestSessionOutlivesDownAndUp(t *testing.T) {
	docker, ctx := dockertest.Client(t), t.Context()
	engine, err := docker.ServerVersion(ctx)
	must(t, err)
	service := dockertest.Tag(t)
	if out, err := exec.CommandContext(ctx, launch.Program(t), "image", "service", "--tag", service).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	postgres, model := dockertest.PostgresImage(t, "postgres:17"), modelImage(t, engine.Arch)
	name := dockertest.Namespace(t)
	p := newProject(t, name, "TURNSTEAD_KEY="+authKey, "POSTGRES_PASSWORD="+password, "ANTHROPIC_API_KEY="+launch.Key,
		"TURNSTEAD_IMAGE="+service, "POSTGRES_IMAGE="+postgres, "MODEL_IMAGE="+model,
		"TURNSTEAD_CONFIG="+configFile(t, name), "TURNSTEAD_PUBLISH=127.0.0.1:")
	p.command = append(p.command, "--file", "testdata/model.yml")
	// Docker Desktop's socket is at the default path in its virtual machine.
	if socket, ok := strings.CutPrefix(docker.DaemonHost(), "unix://"); ok && runtime.GOOS == "linux" {
		p.env = append(p.env, "DOCKER_SOCKET="+socket)
	}
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := p.try("logs", "--tail", "30")
			t.Log(logs)
		}
		p.compose("down", "--volumes", "--timeout", "0")
	})

	// The client runs on the engine's host, which is where ports are published.
	client := func(key string, args ...string) (string, error) {
		server := "TURNSTEAD_SERVER=http://" + strings.TrimSpace(p.compose("port", "gateway", "7777"))
		cmd := exec.CommandContext(ctx, "docker", append([]string{"run", "--rm", "--interactive", "--network", "host", "--env", server, "--env", "TURNSTEAD_KEY=" + key, service}, args...)...)
		// Only `secrets put` reads this.
		cmd.Stdin = strings.NewReader("a-stored-token")
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("turnstead %s: %w: %s", args[0], err, &stderr)
		}
		return string(out), err
	}
	turn := func(message, want string) {
		t.Helper()
		if got, err := client(authKey, "run", "--agent", "coder", "--session", "s", message); err != nil || !strings.Contains(got, want) {
			t.Fatalf("the answer is %q, %v; want one with %q", got, err, want)
		}
	}

	p.compose("up", "--wait")
	wantLeastPrivilege(t, name)
	p.compose("run", "--rm", "--no-deps", "checkpointd", "doctor", "--service", "checkpointd")
	if _, err := client("wrong", "agents"); err == nil || !strings.Contains(err.Error(), "refused the token") {
		t.Errorf("with a wrong key: %v", err)
	}
	turn("@run echo $((6 * 7)) | tee answer.txt", "42")
	link, err := client(authKey, "preview", "s")
	must(t, err)
	// curl takes a name below localhost for loopback, as a browser does.
	page, err := exec.CommandContext(ctx, "docker", "run", "--rm", "--network", "host", "--entrypoint", "curl", dockertest.Image(t),
		"--silent", "--location", "--cookie", "", strings.Replace(strings.TrimSpace(link), "/?", "/answer.txt?", 1)).CombinedOutput()
	if err != nil || string(page) != "42\n" {
		t.Errorf("the preview at %s gave %q, %v", link, page, err)
	}
	console := "http://" + strings.TrimSpace(p.compose("port", "gateway", "7777")) + "/console/"
	page, err = exec.CommandContext(ctx, "docker", "run", "--rm", "--network", "host", "--entrypoint", "curl", dockertest.Image(t), "--silent", console).CombinedOutput()
	if err != nil || !strings.Contains(string(page), "/console/assets/") {
		t.Errorf("the console gave %q, %v", page, err)
	}
	_, err = client(authKey, "previews", "delete", "s")
	must(t, err)
	// Without its warm computer, the session can come only from the volumes.
	_, err = client(authKey, "sweep", "--all")
	must(t, err)

	_, err = client(authKey, "secrets", "put", "git", "--host", "git.example.com")
	must(t, err)

	// The key of the secrets is taken out and put back as in a backup.
	key := filepath.Join(t.TempDir(), "secrets.key")
	p.compose("cp", "sandboxd:/var/lib/turnstead/secrets/key", key)
	p.compose("down")
	must(t, docker.VolumeRemove(ctx, name+"_secrets-key", false))
	p.compose("create")
	p.compose("cp", key, "sandboxd:/var/lib/turnstead/secrets/key")
	p.compose("up", "--wait")
	// It counts the secrets that are under any other key.
	if counts, err := client(authKey, "secrets", "rotate-key", "--json"); err != nil || strings.Contains(counts, ":1") {
		t.Errorf("the key of the secrets has changed: %s, %v", counts, err)
	}
	turn("@run cat answer.txt", "42")
	turn("@recall", "tee answer.txt")
	if runs, err := client(authKey, "runs", "--json"); err != nil || strings.Count(runs, `"generation":2`) != 2 {
		t.Errorf("want two runs on a second computer, got %s, %v", runs, err)
	}
}

// wantLeastPrivilege checks which of the running containers got what.
func wantLeastPrivilege(t *testing.T, project string) {
	t.Helper()
	docker := dockertest.Client(t)
	all, err := docker.ContainerList(t.Context(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", "com.docker.compose.project="+project))})
	must(t, err)
	holders := map[string][]string{}
	for _, summary := range all {
		c, err := docker.ContainerInspect(t.Context(), summary.ID)
		must(t, err)
		service, env := c.Config.Labels["com.docker.compose.service"], strings.Join(c.Config.Env, "\n")
		mounts := func(path string) bool {
			return slices.ContainsFunc(c.Mounts, func(m container.MountPoint) bool { return strings.HasSuffix(m.Destination, path) })
		}
		for what, has := range map[string]bool{
			"the auth key":     strings.Contains(env, authKey),
			"the model key":    strings.Contains(env, launch.Key),
			"the secrets' key": mounts("secrets"),
			"the socket":       mounts("docker.sock"),
			"the store":        mounts("checkpoints"),
			"a published port": len(c.HostConfig.PortBindings) > 0,
			"a writable root":  !c.HostConfig.ReadonlyRootfs,
			"a health check":   c.State.Health != nil,
		} {
			if has {
				holders[what] = append(holders[what], service)
			}
		}
	}
	for what, want := range map[string]string{
		"the auth key": "gateway", "the model key": "sandboxd", "the socket": "sandboxd", "the store": "checkpointd",
		"the secrets' key": "sandboxd", "a published port": "gateway", "a writable root": "model postgres",
		"a health check": "checkpointd coordinator gateway postgres queue sandboxd",
	} {
		if got := strings.Join(slices.Sorted(slices.Values(holders[what])), " "); got != want {
			t.Errorf("these have %s: %q; want %q", what, got, want)
		}
	}
}
