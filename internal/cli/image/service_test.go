//go:build integration

package image_test

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/x509"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/test/dockertest"
)

// emptyProgram has only the header of one for the machine. test/compose runs the real thing.
func emptyProgram(t *testing.T, machine elf.Machine) string {
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var content bytes.Buffer
	must(t, binary.Write(&content, binary.LittleEndian, header))
	path := filepath.Join(t.TempDir(), "turnstead")
	must(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

func TestServiceImageForEachPlatform(t *testing.T) {
	docker := dockertest.Client(t)
	ctx := t.Context()
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		tag := dockertest.Tag(t)
		must(t, image.BuildService(ctx, image.ServiceOptions{Tag: tag, Platform: "linux/" + arch, Program: emptyProgram(t, machine)}))
		built, err := docker.ImageInspect(ctx, tag)
		must(t, err)
		if built.Architecture != arch || built.Config.User != "65532:65532" || strings.Join(built.Config.Entrypoint, " ") != "turnstead" {
			t.Errorf("the image for %s is for %s, with %+v", arch, built.Architecture, built.Config)
		}

		created, err := docker.ContainerCreate(ctx, &container.Config{Image: tag}, &container.HostConfig{NetworkMode: "none"}, nil, nil, "")
		must(t, err)
		t.Cleanup(func() { _ = docker.ContainerRemove(context.Background(), created.ID, container.RemoveOptions{}) })
		copied, _, err := docker.CopyFromContainer(ctx, created.ID, "/etc/ssl/certs/ca-certificates.crt")
		must(t, err)
		archive := tar.NewReader(copied)
		_, err = archive.Next()
		must(t, err)
		roots, err := io.ReadAll(archive)
		must(t, err)
		must(t, copied.Close())
		if !x509.NewCertPool().AppendCertsFromPEM(roots) || bytes.Count(roots, []byte("BEGIN CERTIFICATE")) < 50 {
			t.Errorf("the image has %d bytes of root certificates", len(roots))
		}
	}
}

func TestServiceImageRefusals(t *testing.T) {
	_, dynamic := variant(t, "true")
	for want, opts := range map[string]image.ServiceOptions{
		"needs a C library":                {Program: dynamic},
		"is not a program for linux/arm64": {Program: emptyProgram(t, elf.EM_X86_64), Platform: "arm64"},
		"not a valid tag":                  {Tag: "Not Valid"},
	} {
		if err := image.BuildService(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
	if err := image.CheckPushable(image.DefaultServiceTag); err == nil || !strings.Contains(err.Error(), "a name in a repository") {
		t.Errorf("pushing the default tag: %v", err)
	}
}

// After `go install`, no guest lies beside the program.
func TestGuestIsCompiledFromTheSource(t *testing.T) {
	image.UseSource(t)
	tag := dockertest.Tag(t)
	must(t, image.Build(t.Context(), image.Options{Tag: tag}))
	if got := dockertest.Bash(t, tag, nil, "turnstead-guest no-such-mode 2>&1 || true"); !strings.Contains(got, "turnstead-guest") || strings.Contains(got, "bash:") {
		t.Errorf("the guest printed %q", got)
	}
}
