//go:build platforms

package platforms

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/turnstead/turnstead/internal/cli/image"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/test/dockertest"
)

type object = map[string]any

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// archiveOf packs files by their names. A content that starts with "-> " makes a symbolic link.
func archiveOf(t *testing.T, files map[string]string) string {
	var archive strings.Builder
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, isLink := strings.CutPrefix(files[name], "-> "); isLink {
			check(t, w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		check(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		must(io.WriteString(w, files[name]))(t)
	}
	check(t, w.Close())
	return archive.String()
}

// loadBase gives the engine one name for both architectures, as a pull from a registry does on the
// containerd store. A build for another architecture runs nothing, so the programs are empty.
func loadBase(t *testing.T, docker *client.Client) string {
	tag := dockertest.Tag(t)
	files := map[string]string{"oci-layout": `{"imageLayoutVersion": "1.0.0"}`}
	add := func(mediaType, content string) object {
		sum := sha256.Sum256([]byte(content))
		files[fmt.Sprintf("blobs/sha256/%x", sum)] = content
		return object{"mediaType": mediaType, "digest": fmt.Sprintf("sha256:%x", sum), "size": len(content)}
	}
	encode := func(value object) string { return string(must(json.Marshal(value))(t)) }
	var manifests []object
	for arch, loader := range map[string]string{"amd64": "lib64/ld-linux-x86-64.so.2", "arm64": "lib/ld-linux-aarch64.so.1"} {
		layer := add(ocispec.MediaTypeImageLayer, archiveOf(t, map[string]string{
			loader: "", "bin": "-> usr/bin", "usr/bin/bash": "", "usr/bin/claude": "outdated", "etc/passwd": "root:x:0:0:" + arch + ":/root:/bin/bash\n",
		}))
		config := add(ocispec.MediaTypeImageConfig, encode(object{
			"os": "linux", "architecture": arch, "rootfs": object{"type": "layers", "diff_ids": []any{layer["digest"]}},
			"config": object{"Env": []string{"PATH=/bin", "TOOLCHAIN=kept"}, "Entrypoint": []string{"false"}, "Labels": object{"base": "kept"}},
		}))
		manifest := add(ocispec.MediaTypeImageManifest, encode(object{"schemaVersion": 2, "mediaType": ocispec.MediaTypeImageManifest, "config": config, "layers": []object{layer}}))
		manifest["platform"] = object{"os": "linux", "architecture": arch}
		manifests = append(manifests, manifest)
	}
	index := add(ocispec.MediaTypeImageIndex, encode(object{"schemaVersion": 2, "mediaType": ocispec.MediaTypeImageIndex, "manifests": manifests}))
	index["annotations"] = object{"io.containerd.image.name": "docker.io/library/" + tag}
	files["index.json"] = encode(object{"schemaVersion": 2, "manifests": []object{index}})
	loaded := must(docker.ImageLoad(t.Context(), strings.NewReader(archiveOf(t, files))))(t)
	must(engine.Await(loaded.Body))(t)
	return tag
}

// emptyProgram returns a file that is marked as a program for an architecture.
func emptyProgram(t *testing.T, arch string) string {
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machines[arch]), Version: uint32(elf.EV_CURRENT)}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	path := filepath.Join(t.TempDir(), "guest")
	check(t, os.WriteFile(path, must(binary.Append(nil, binary.LittleEndian, header))(t), 0o600))
	return path
}

func TestBuildForAnotherArchitecture(t *testing.T) {
	docker := currentEngine(t)
	ctx := t.Context()
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	tag := dockertest.Tag(t)
	base := loadBase(t, docker)
	guest := emptyProgram(t, other)
	registry := []string{"npm_config_registry=" + os.Getenv("npm_config_registry")}
	must(turnstead(t, registry, "image", "build", "--platform", "linux/"+other, "--base", base, "--guest", guest, "--tag", tag))(t)

	var progress strings.Builder
	forAgentCore := image.Options{Platform: other, Base: base, Guest: guest, Tag: dockertest.Tag(t), AgentCore: true, Progress: &progress}
	check(t, image.Build(ctx, forAgentCore))
	contains(t, "the second build's output", progress.String(), "Reusing")
	server := must(docker.ImageInspect(ctx, forAgentCore.Tag))(t).Config
	equal(t, "the settings for AgentCore", fmt.Sprint(server.User, server.Entrypoint, server.Cmd, server.ExposedPorts),
		"0:0[/usr/local/bin/turnstead-guest agentcore] [] map[8080/tcp:{}]")

	built := must(docker.ImageInspect(ctx, tag))(t)
	equal(t, "the architecture", built.Architecture, other)
	equal(t, "the variables", strings.Join(slices.Sorted(slices.Values(built.Config.Env)), " "), "LANG=C.UTF-8 PATH=/bin:/usr/local/bin TOOLCHAIN=kept")
	equal(t, "the settings", fmt.Sprint(built.Config.User, built.Config.Entrypoint, built.Config.Cmd, built.Config.WorkingDir), "1000:1000[] [bash]/workspace")
	equal(t, "the labels", built.Config.Labels["base"]+" "+built.Config.Labels["turnstead.harness.claude"], "kept "+harnesses.Claude.Version)

	created := must(docker.ContainerCreate(ctx, &container.Config{Image: tag, Labels: map[string]string{dockertest.NamespaceLabel: dockertest.Namespace(t)}},
		&container.HostConfig{NetworkMode: "none"}, nil, &ocispec.Platform{OS: "linux", Architecture: other}, ""))(t)
	// read returns a file's header, and the start of its content.
	read := func(path string) (*tar.Header, []byte) {
		copied, _, err := docker.CopyFromContainer(ctx, created.ID, path)
		check(t, err)
		defer func() { _ = copied.Close() }()
		archive := tar.NewReader(copied)
		return must(archive.Next())(t), must(io.ReadAll(io.LimitReader(archive, 4096)))(t)
	}
	for _, program := range []string{"claude", "codex", "turnstead-guest"} {
		var header elf.Header64
		_, content := read("/usr/local/bin/" + program)
		check(t, binary.Read(bytes.NewReader(content), binary.LittleEndian, &header))
		equal(t, program+"'s machine", elf.Machine(header.Machine), machines[other])
	}
	_, users := read("/etc/passwd")
	contains(t, "/etc/passwd", string(users), "root:x:0:0:"+other, "agent:x:1000:1000:")
	for path, want := range map[string]string{"/bin": "0 usr/bin", "/usr/bin/claude": "0 /usr/local/bin/claude", "/workspace": "1000 ", "/home/agent": "1000 "} {
		header, _ := read(path)
		equal(t, "the owner and the target of "+path, fmt.Sprint(header.Uid, " ", header.Linkname), want)
	}
}

func TestImagePassesItsCheck(t *testing.T) {
	currentEngine(t)
	contains(t, "the report", strings.Join(strings.Fields(must(turnstead(t, nil, "image", "check"))(t)), " "), "ok claude approval", "ok codex approval")
}
