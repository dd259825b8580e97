// Package image builds sandbox images (a base, the harnesses and the guest) and the service image.
package image

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/deploy/images"
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/platform/engine"
)

// DefaultTag is the image that agents use unless they name another.
const DefaultTag = providers.DefaultImage

// Options says what to build. Every field has a default.
type Options struct {
	// Base is any image with glibc and bash. The default is Debian with git.
	Base string
	// Tag names the result. The default is DefaultTag.
	Tag string
	// Guest is the path of the Linux guest. The default is the one beside this program.
	Guest string
	// Platform is linux/amd64 or linux/arm64. The default is the engine's.
	Platform string
	// Versions maps a harness's name to its version, in any form that ParseVersion takes. The default is the pinned one.
	Versions map[string]string
	// AgentCore makes the image start the guest as the root server of a microVM.
	AgentCore bool
	// Progress receives a line for each step.
	Progress io.Writer
}

// builder works on one engine.
type builder struct {
	docker   *client.Client
	arch     string // the image's, as GOARCH spells it
	cross    bool   // arch is not the engine's, so nothing in the image is run
	progress io.Writer
}

func (b *builder) say(format string, args ...any) {
	_, _ = fmt.Fprintf(b.progress, format+"\n", args...)
}

func connect(ctx context.Context, progress io.Writer) (*builder, error) {
	docker, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	version, err := docker.ServerVersion(ctx)
	if err == nil && (version.Os != "linux" || !slices.Contains(harnesses.Architectures, version.Arch)) {
		err = fmt.Errorf("it runs %s/%s containers; use one for linux/amd64 or linux/arm64", version.Os, version.Arch)
	}
	if err != nil {
		_ = docker.Close()
		return nil, fmt.Errorf("check the Docker engine: %w", err)
	}
	if progress == nil {
		progress = io.Discard
	}
	return &builder{docker: docker, arch: version.Arch, progress: progress}, nil
}

// connectFor returns a builder for a platform, or for the engine's own if that is empty.
func connectFor(ctx context.Context, platform string, progress io.Writer) (*builder, error) {
	arch := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(platform)), "linux/")
	arch = strings.TrimSuffix(arch, "/v8")
	if platform != "" && !slices.Contains(harnesses.Architectures, arch) {
		return nil, fmt.Errorf("cannot build for the platform %q; use linux/amd64 or linux/arm64", platform)
	}
	b, err := connect(ctx, progress)
	if err == nil && arch != "" && arch != b.arch {
		b.arch = arch
		b.cross = true
	}
	return b, err
}

func parseTag(tag, fallback string) (string, error) {
	tag = cmp.Or(strings.TrimSpace(tag), fallback)
	if name, err := reference.ParseNormalizedNamed(tag); err != nil || strings.Contains(name.String(), "@") {
		return "", fmt.Errorf("%q is not a valid tag; use a lower-case name such as %s", tag, fallback)
	}
	return tag, nil
}

// Build makes a sandbox image in the engine that the docker command would use.
// The tag moves only if every step succeeds.
func Build(ctx context.Context, opts Options) error {
	tag, err := parseTag(opts.Tag, DefaultTag)
	if err != nil {
		return err
	}
	b, err := connectFor(ctx, opts.Platform, opts.Progress)
	if err != nil {
		return err
	}
	defer b.docker.Close()
	guest, err := b.readGuest(ctx, opts.Guest)
	if err != nil {
		return err
	}
	chosen, err := b.chooseReleases(ctx, opts.Versions)
	if err != nil {
		return err
	}
	base, err := b.usableBase(ctx, strings.TrimSpace(opts.Base))
	if err != nil {
		return err
	}
	build := b.buildNative
	if b.cross {
		build = b.buildCross
	}
	id, err := build(ctx, base, chosen, guest, opts.AgentCore)
	if err != nil {
		return err
	}
	if err := b.docker.ImageTag(ctx, id, tag); err != nil {
		return fmt.Errorf("tag %s: %w", tag, err)
	}
	if err := b.confirm(ctx, tag); err != nil {
		return err
	}
	if untested := chosen.untested(); len(untested) > 0 {
		b.say("This release of Turnstead was not tested with %s: run `turnstead image check %s`", untested, tag)
	}
	return nil
}

func (b *builder) confirm(ctx context.Context, tag string) error {
	if _, err := b.docker.ImageInspect(ctx, tag); err != nil {
		return fmt.Errorf("check that %s is in the engine: %w", tag, err)
	}
	b.say("Built %s (linux/%s) in the engine at %s", tag, b.arch, b.docker.DaemonHost())
	return nil
}

// buildNative returns the id of a sandbox image for the engine's own architecture.
func (b *builder) buildNative(ctx context.Context, base base, chosen releases, guest []byte, agentCore bool) (string, error) {
	inputs := fmt.Append(nil, base.id, chosen.packages())
	for _, name := range []string{"prepare.Dockerfile", "prepare.sh", "harnesses.Dockerfile"} {
		content, err := images.Files.ReadFile(name)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, content...)
	}
	tag := cacheTag(inputs)
	id, err := b.reuseOrBuild(ctx, tag, chosen, func(programs programWriter) (string, error) {
		prepared, err := b.prepare(ctx, base)
		if err != nil {
			return "", err
		}
		id, err := b.build(ctx, stage{dockerfile: "harnesses.Dockerfile", from: prepared, tag: tag, args: harnessArgs(), files: func(w *tar.Writer) error {
			return programs(w, "bin")
		}})
		if err != nil && !errors.Is(err, errIncomplete) {
			err = fmt.Errorf("add the harnesses, which need glibc: %w", err)
		}
		return id, err
	})
	if err != nil {
		return "", err
	}

	b.say("Adding the guest")
	id, err = b.build(ctx, stage{dockerfile: "guest.Dockerfile", from: id, labels: chosen.labels(), files: func(w *tar.Writer) error {
		return writeFile(w, "turnstead-guest", guest)
	}})
	if err != nil {
		return "", fmt.Errorf("add the guest: %w", err)
	}
	if agentCore {
		id, err = b.build(ctx, stage{dockerfile: "agentcore.Dockerfile", from: id})
		if err != nil {
			return "", fmt.Errorf("set the entrypoint: %w", err)
		}
	}
	return id, nil
}

// prepare returns the id of the base with the sandbox's user and directories.
func (b *builder) prepare(ctx context.Context, base base) (string, error) {
	b.say("Preparing %s for UID 1000", base.name)
	args := harnessArgs()
	args["PATH_SUFFIX"] = new(base.pathSuffix())
	id, err := b.build(ctx, stage{
		dockerfile: "prepare.Dockerfile", from: base.id,
		args: args,
		files: func(w *tar.Writer) error {
			script, err := images.Files.ReadFile("prepare.sh")
			if err != nil {
				return err
			}
			return writeFile(w, "prepare.sh", script)
		},
	})
	if err != nil {
		return "", fmt.Errorf("prepare %s: %w", base.name, err)
	}
	return id, nil
}

// cacheTag names an image that lacks only the guest after its inputs, since the engine's own
// cache would need all 700 MB sent again to find it. The inputs must include each package's
// version and checksum, so that one set of harnesses is never taken for another.
func cacheTag(inputs []byte) string {
	key := sha256.Sum256(inputs)
	return fmt.Sprintf("turnstead-harnesses:%x", key[:8])
}

// programWriter writes the harnesses' programs to a directory of an archive.
type programWriter func(w *tar.Writer, dir string) error

// reuseOrBuild returns the id of the image with a cacheTag. If the engine
// lacks it, the harnesses are fetched, and build must make and tag it.
func (b *builder) reuseOrBuild(ctx context.Context, tag string, chosen releases, build func(programWriter) (string, error)) (id string, err error) {
	if built, err := b.docker.ImageInspect(ctx, tag); err == nil {
		b.say("Reusing %s from %s", chosen, tag)
		return built.ID, nil
	}
	packages := chosen.packages()
	archives := make([]*os.File, len(packages))
	for i, h := range packages {
		archives[i], err = b.fetch(ctx, h)
		if err != nil {
			return "", err
		}
		defer archives[i].Close()
	}
	return build(func(w *tar.Writer, dir string) error {
		b.say("Adding %s", chosen)
		for i, h := range packages {
			if err := h.extract(archives[i], w, dir); err != nil {
				return fmt.Errorf("unpack %s %s: %w", h.pkg, h.version, err)
			}
		}
		return nil
	})
}
