//go:build integration

package docker_test

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	engines "github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/providertest"
	"github.com/turnstead/turnstead/test/dockertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sandbox(image string) *configv1.Sandbox {
	return &configv1.Sandbox{
		Image: image, Network: "none", Cpus: 4096, MemoryBytes: 64 << 20, MaxProcesses: 128,
		WorkspaceBytes: 4 << 20, RuntimeBytes: 4 << 20, TmpBytes: 4 << 20, HomeBytes: 4 << 20,
	}
}

func open(t *testing.T, engine *client.Client, namespace, installation string) provider.Provider {
	p, err := docker.New(t.Context(), engine, namespace, installation, slog.New(slog.NewTextHandler(t.Output(), nil)))
	check(t, err)
	return p
}

func awaitExit(t *testing.T, name string) {
	exited, failed := dockertest.Client(t).ContainerWait(t.Context(), name, container.WaitConditionNotRunning)
	select {
	case <-exited:
	case err := <-failed:
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	namespace := dockertest.Namespace(t)
	providertest.Run(t, providertest.Subject{
		Sandbox: sandbox(dockertest.Image(t)),
		Open: func(t *testing.T, installation string) provider.Provider {
			return open(t, dockertest.Client(t), namespace, installation)
		},
		End: func(t *testing.T, name string) {
			check(t, dockertest.Client(t).ContainerKill(t.Context(), name, "KILL"))
			awaitExit(t, name)
		},
	})
}

// create makes a computer from the sandbox image with these Dockerfile lines,
// and with a script in place of the guest unless that is empty.
func create(t *testing.T, guest string, changes ...string) (p provider.Provider, name string, err error) {
	return createWith(t, tar.Header{Mode: 0o755}, guest, changes...)
}

// createWith is create for a guest's file that has this mode and these attributes.
func createWith(t *testing.T, file tar.Header, guest string, changes ...string) (p provider.Provider, name string, err error) {
	t.Parallel()
	engine := dockertest.Client(t)
	var derived container.CommitResponse
	t.Cleanup(func() {
		_, _ = engine.ImageRemove(context.Background(), derived.ID, image.RemoveOptions{Force: true})
	})
	name = dockertest.Namespace(t)
	base, err := engine.ContainerCreate(t.Context(), &container.Config{
		Image: dockertest.Image(t), Labels: map[string]string{dockertest.NamespaceLabel: name},
	}, &container.HostConfig{NetworkMode: "none"}, nil, nil, "")
	check(t, err)
	if guest != "" {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		file.Name = layout.Guest[1:]
		file.Size = int64(len(guest))
		check(t, w.WriteHeader(&file))
		_, err := w.Write([]byte(guest))
		check(t, err)
		check(t, w.Close())
		check(t, engine.CopyToContainer(t.Context(), base.ID, "/", &archive, container.CopyToContainerOptions{}))
	}
	derived, err = engine.ContainerCommit(t.Context(), base.ID, container.CommitOptions{Changes: changes})
	check(t, err)
	p = open(t, engine, name, "test")
	return p, name, p.Create(t.Context(), provider.Spec{Name: name, Sandbox: sandbox(derived.ID)})
}

func TestImageSettingsDoNoHarm(t *testing.T) {
	p, name, err := create(t, "", `ENTRYPOINT ["false"]`, "USER root", "WORKDIR /nowhere", `VOLUME ["/data", "/workspace/", "/home"]`, "HEALTHCHECK CMD false")
	check(t, err)
	conn, err := p.Connect(t.Context(), name)
	check(t, err)
	defer conn.Close()
	_, err = guestv1.NewGuestServiceClient(conn).Enrol(t.Context(), &guestv1.EnrolRequest{Secret: []byte("s"), ProtocolVersion: layout.ProtocolVersion})
	check(t, err)
	found, err := dockertest.Client(t).ContainerInspect(t.Context(), name)
	check(t, err)
	if len(found.Mounts) != 0 || found.State.Health != nil || found.Config.User != "1000:1000" {
		t.Errorf("mounts %+v, health %+v, user %s", found.Mounts, found.State.Health, found.Config.User)
	}
}

func TestVolumeInTheWorkspaceIsRefused(t *testing.T) {
	if _, _, err := create(t, "", "VOLUME /workspace/node_modules"); !failure.Is(err, failure.ComputerFailed) || !strings.Contains(err.Error(), "VOLUME") {
		t.Errorf("got %v", err)
	}
}

func TestImageWithoutGuest(t *testing.T) {
	t.Parallel()
	engine := dockertest.Client(t)
	var tag string
	t.Cleanup(func() { _, _ = engine.ImageRemove(context.Background(), tag, image.RemoveOptions{Force: true}) })
	tag = dockertest.Namespace(t)
	emptyArchive := bytes.NewReader(make([]byte, 1024))
	messages, err := engine.ImageImport(t.Context(), image.ImportSource{Source: emptyArchive, SourceName: "-"}, tag, image.ImportOptions{})
	check(t, err)
	_, err = engines.Await(messages)
	check(t, err)
	err = open(t, engine, tag, "test").Create(t.Context(), provider.Spec{Name: tag, Sandbox: sandbox(tag)})
	if !failure.Is(err, failure.GuestIncompatible) || !strings.Contains(err.Error(), "turnstead image build --base "+tag) {
		t.Errorf("got %v", err)
	}
}

func TestGuestThatDoesNotStart(t *testing.T) {
	// The kernel refuses a program that needs a capability, here NET_ADMIN, which the sandbox has dropped.
	needsCapability := map[string]string{"SCHILY.xattr.security.capability": "\x01\x00\x00\x02\x00\x10" + strings.Repeat("\x00", 14)}
	for name, c := range map[string]struct {
		file   tar.Header
		guest  string
		reason failure.Reason
		text   string
	}{
		"refused by the kernel": {tar.Header{Mode: 0o755, PAXRecords: needsCapability}, trueProgram(t), failure.ComputerFailed, "turnstead-guest: operation not permitted"},
		"not executable":        {tar.Header{Mode: 0o644}, "#!/bin/sh\n", failure.ComputerFailed, "permission denied"},
		"of another kind":       {tar.Header{Mode: 0o755}, "\x7fELF", failure.GuestIncompatible, "image build --platform"},
		"with last words":       {tar.Header{Mode: 0o755}, "#!/bin/sh\nprintf 'first\\n\\033[2Jlast\\n\\n' >&2; echo out; exit 3", failure.GuestIncompatible, `status 3 and the line "\x1b[2Jlast"`},
	} {
		t.Run(name, func(t *testing.T) {
			p, name, err := createWith(t, c.file, c.guest)
			if err == nil {
				awaitExit(t, name)
				err = p.Find(t.Context(), name)
			}
			if lost, ok := errors.AsType[*provider.Lost](err); ok {
				err = lost.AtStart("the-image")
			}
			if !failure.Is(err, c.reason) || !strings.Contains(err.Error(), c.text) {
				t.Errorf("got %v, want %s with %q", err, c.reason, c.text)
			}
		})
	}
}

// trueProgram returns a real program of the sandbox image. A script would not do, since the kernel ignores its capabilities.
func trueProgram(t *testing.T) string {
	program, err := base64.StdEncoding.DecodeString(dockertest.Bash(t, dockertest.Image(t), nil, "base64 /usr/bin/true"))
	check(t, err)
	return string(program)
}

func TestKilledForMemory(t *testing.T) {
	p, name, err := create(t, "#!/bin/bash\nsleep 0.5; hoard=$(yes | head -c 200M)\n")
	check(t, err)
	awaitExit(t, name)
	if err := p.Find(t.Context(), name); !failure.Is(err, failure.OutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestSilentEngineGivesNoReason(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	engine, err := client.NewClientWithOpts(client.WithHost("tcp://" + server.Listener.Addr().String()))
	check(t, err)
	p := open(t, engine, "n", "i")
	server.Close()
	for _, err := range []error{p.Find(t.Context(), "c"), p.Destroy(t.Context(), "c"), p.Create(t.Context(), provider.Spec{Name: "c"})} {
		if _, final := failure.From(err); err == nil || final {
			t.Errorf("got %v, want an error that may be repeated", err)
		}
	}
}
