package image

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

const (
	binDir      = "/usr/local/bin"
	debianSuite = "bookworm"
	// DefaultBase is the local tag of the base that Build makes when it is given none.
	DefaultBase = "turnstead-base:" + debianSuite
)

var (
	basePackages = []string{"git", "ca-certificates", "procps", "git-lfs", "curl"}
	glibcLoaders = map[string]string{"amd64": "/lib64/ld-linux-x86-64.so.2", "arm64": "/lib/ld-linux-aarch64.so.1"}
)

type base struct {
	name, id string
	env      []string
	bash     string // its path
}

// variable returns "" for one that the base does not set.
func (b base) variable(name string) string {
	for _, variable := range b.env {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

func (b base) searchPath() []string { return filepath.SplitList(b.variable("PATH")) }

// pathSuffix puts binDir on a PATH that lacks it. The engine's default PATH has it.
func (b base) pathSuffix() string {
	if dirs := b.searchPath(); len(dirs) > 0 && !slices.Contains(dirs, binDir) {
		return ":" + binDir
	}
	return ""
}

// platform is nil for the engine's own.
func (b *builder) platform() *ocispec.Platform {
	if !b.cross {
		return nil
	}
	return &ocispec.Platform{OS: "linux", Architecture: b.arch}
}

// ensureBase is ensureImage for the architecture being built.
func (b *builder) ensureBase(ctx context.Context, name string) (image.InspectResponse, error) {
	if !b.cross {
		return b.ensureImage(ctx, name)
	}
	var options []client.ImageInspectOption
	// Newer engines can keep several platforms under one name.
	if versions.GreaterThanOrEqualTo(b.docker.ClientVersion(), "1.49") {
		options = append(options, client.ImageInspectWithPlatform(b.platform()))
	}
	if found, err := b.docker.ImageInspect(ctx, name, options...); !cerrdefs.IsNotFound(err) {
		return found, err
	}
	// A pull could take the name away from an image that the user runs, so that is left to them.
	if found, err := b.docker.ImageInspect(ctx, name); err == nil {
		return found, nil
	}
	b.say("Pulling %s for linux/%s", name, b.arch)
	messages, err := b.docker.ImagePull(ctx, name, image.PullOptions{Platform: "linux/" + b.arch})
	if err == nil {
		_, err = engine.Await(messages)
	}
	if err != nil {
		return image.InspectResponse{}, fmt.Errorf("pull %s: %w", name, err)
	}
	return b.docker.ImageInspect(ctx, name, options...)
}

func (b *builder) ensureImage(ctx context.Context, name string) (image.InspectResponse, error) {
	return engine.EnsureImage(ctx, b.docker, name, func() { b.say("Pulling %s", name) })
}

// usableBase gets the named or default base into the engine, and refuses one that cannot run the harnesses.
func (b *builder) usableBase(ctx context.Context, name string) (base, error) {
	if name == "" && b.cross {
		name = crossBase
	} else if name == "" {
		name = DefaultBase
		if err := b.ensureDefaultBase(ctx); err != nil {
			return base{}, err
		}
	}
	found, err := b.ensureBase(ctx, name)
	if err != nil {
		return base{}, fmt.Errorf("get the base image: %w; check its name, or fetch it with docker pull if it needs a login", err)
	}
	if found.Architecture != b.arch {
		return base{}, fmt.Errorf("the base %s is for %s, and not %s; run: docker pull --platform linux/%[3]s %[1]s", name, found.Architecture, b.arch)
	}
	usable := base{name: name, id: found.ID}
	usable.bash, err = b.checkBase(ctx, name)
	if err != nil {
		return base{}, err
	}
	if found.Config != nil {
		usable.env = found.Config.Env
		for path := range found.Config.Volumes {
			b.say("Warning: %s declares the volume %s, which is neither saved nor bounded in a sandbox", name, path)
		}
	}
	return usable, nil
}

// checkBase looks into a container that is never started, since the base may be able to run nothing.
func (b *builder) checkBase(ctx context.Context, name string) (bash string, err error) {
	id, remove, err := b.create(ctx, name, b.platform(), "bash")
	if err != nil {
		return "", fmt.Errorf("look into the base %s: %w", name, err)
	}
	defer remove()
	var statErr error
	exists := func(path string) bool {
		_, err := b.docker.ContainerStatPath(ctx, id, path)
		if err != nil && !cerrdefs.IsNotFound(err) {
			statErr = err
		}
		return err == nil
	}
	hasGlibc := exists(glibcLoaders[b.arch])
	shells := []string{"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"}
	shell := slices.IndexFunc(shells, exists)
	switch {
	case statErr != nil:
		return "", fmt.Errorf("look into the base %s: %w", name, statErr)
	case !hasGlibc:
		return "", fmt.Errorf("the base %s has no glibc, which Claude Code needs (Alpine has musl instead); use one based on Debian, Ubuntu or Fedora", name)
	case shell < 0:
		return "", fmt.Errorf("the base %s has no bash, which Claude Code needs; install bash in it", name)
	}
	return shells[shell], nil
}

// create makes a container with no network.
func (b *builder) create(ctx context.Context, name string, platform *ocispec.Platform, command ...string) (id string, remove func(), err error) {
	created, err := b.docker.ContainerCreate(ctx, &container.Config{Image: name, Entrypoint: command}, &container.HostConfig{NetworkMode: "none"}, nil, platform, "")
	return created.ID, func() {
		_ = b.docker.ContainerRemove(context.WithoutCancel(ctx), created.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
	}, err
}

// ensureDefaultBase also replaces a base that an earlier release has made with fewer packages.
func (b *builder) ensureDefaultBase(ctx context.Context) error {
	_, err := b.docker.ImageInspect(ctx, DefaultBase)
	if cerrdefs.IsNotFound(err) {
		return b.makeDefaultBase(ctx)
	}
	if err != nil {
		return err
	}
	id, remove, err := b.create(ctx, DefaultBase, nil, "bash")
	if err != nil {
		return fmt.Errorf("look into the base %s: %w", DefaultBase, err)
	}
	_, err = b.docker.ContainerStatPath(ctx, id, "/usr/bin/git-lfs")
	remove()
	if !cerrdefs.IsNotFound(err) {
		return err
	}
	if err := b.makeDefaultBase(ctx); err != nil {
		b.say("Warning: %s lacks git-lfs and curl, and is used as it is: %v", DefaultBase, err)
	}
	return ctx.Err()
}

func (b *builder) makeDefaultBase(ctx context.Context) error {
	debian, pullErr := b.ensureImage(ctx, "debian:"+debianSuite+"-slim")
	if pullErr == nil {
		pullErr = b.installPackages(ctx, debian.ID, DefaultBase)
	}
	if pullErr == nil || ctx.Err() != nil {
		return pullErr
	}
	if _, err := exec.LookPath("debootstrap"); err != nil || os.Geteuid() != 0 || runtime.GOARCH != b.arch {
		return fmt.Errorf("make the default base: %w; name an image that the engine has with --base, or run this as root with debootstrap installed", pullErr)
	}
	b.say("The engine cannot fetch Debian; making %s with debootstrap, which takes a minute or two", DefaultBase)
	if err := b.debootstrap(ctx); err != nil {
		return fmt.Errorf("make the default base: %w", err)
	}
	return nil
}

// installPackages adds basePackages to an image of Debian. It is the only stage that has a network.
func (b *builder) installPackages(ctx context.Context, from, tag string) error {
	args, err := b.proxyArgs()
	if err != nil {
		return err
	}
	packages := strings.Join(basePackages, " ")
	args["PACKAGES"] = &packages
	b.say("Installing %s in it", packages)
	_, err = b.build(ctx, stage{dockerfile: "base.Dockerfile", from: from, tag: tag, network: true, args: args})
	return err
}

func (b *builder) debootstrap(ctx context.Context) error {
	// The work is not done in /tmp, which is often mounted nodev or noexec.
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(cache, "debootstrap-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	root := filepath.Join(work, "root")
	// In namespaces of its own, its mounts and children end with it.
	cmd := exec.CommandContext(ctx, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", `umask 022; exec debootstrap "$@"`, "sh", "--variant=minbase", "--include="+strings.Join(basePackages, ","), debianSuite, root)
	cmd.Args = append(cmd.Args, debianMirror(ctx)...)
	cmd.WaitDelay = 5 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("debootstrap: %w, after printing %q", err, out[max(0, len(out)-400):])
	}
	b.say("Importing %s", DefaultBase)
	pack := exec.CommandContext(ctx, "tar", "-c", "--numeric-owner", "-C", root, "--exclude=./var/cache/apt/archives/*.deb",
		"--exclude=./var/lib/apt/lists/*_*", "--exclude=./etc/resolv.conf", "--exclude=./etc/hostname", "-f", filepath.Join(work, "root.tar"), ".")
	if out, err := pack.CombinedOutput(); err != nil {
		return fmt.Errorf("tar: %w, after printing %q", err, out)
	}
	archive, err := os.Open(filepath.Join(work, "root.tar"))
	if err != nil {
		return err
	}
	defer archive.Close()
	messages, err := b.docker.ImageImport(ctx, image.ImportSource{Source: archive, SourceName: "-"}, DefaultBase, image.ImportOptions{})
	if err == nil {
		_, err = engine.Await(messages)
	}
	return err
}

// debianMirror is the mirror that this machine's apt uses, if any; debootstrap has a default.
func debianMirror(ctx context.Context) []string {
	out, _ := exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").Output()
	for mirror := range strings.FieldsSeq(string(out)) {
		if strings.HasPrefix(mirror, "http") {
			return []string{mirror}
		}
	}
	return nil
}
