package image

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/docker/docker/client"
	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/internal/platform/version"
)

const (
	// DefaultServiceTag is the image that Compose and the chart run unless told otherwise.
	DefaultServiceTag = "turnstead:local"
	serviceUser       = 65532
	serviceHome       = "/var/lib/turnstead"
)

// ServiceOptions says how to build the image of the five services. Every field has a default.
type ServiceOptions struct {
	// Tag names the result. The default is DefaultServiceTag.
	Tag string
	// Program is the path of a static turnstead for Linux. The default is this program.
	Program string
	// Platform is linux/amd64 or linux/arm64. The default is the engine's.
	Platform string
	// Progress receives a line for each step.
	Progress io.Writer
}

// BuildService makes the service image: turnstead, Mozilla's root certificates and a user.
// It is assembled here and loaded, since the classic builder marks an image
// with no base as its own architecture. The same program gives the same image.
func BuildService(ctx context.Context, opts ServiceOptions) error {
	tag, err := parseTag(opts.Tag, DefaultServiceTag)
	if err != nil {
		return err
	}
	b, err := connectFor(ctx, opts.Platform, opts.Progress)
	if err != nil {
		return err
	}
	defer b.docker.Close()
	service, err := b.readService(ctx, opts.Program)
	if err != nil {
		return err
	}
	archive, err := serviceArchive(service, b.arch, tag)
	if err != nil {
		return fmt.Errorf("assemble %s: %w", tag, err)
	}
	loaded, err := b.docker.ImageLoad(ctx, bytes.NewReader(archive), client.ImageLoadWithQuiet(true))
	if err == nil {
		_, err = engine.Await(loaded.Body)
	}
	if err != nil {
		return fmt.Errorf("load %s: %w", tag, err)
	}
	return b.confirm(ctx, tag)
}

// serviceArchive returns the image in the form that `docker save` writes.
func serviceArchive(service []byte, arch, tag string) ([]byte, error) {
	var roots []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is trusted only in part.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	layer, err := pack(
		entry{name: "etc/", mode: 0o755},
		entry{name: "etc/group", mode: 0o644, content: fmt.Appendf(nil, "root:x:0:\nturnstead:x:%d:\n", serviceUser)},
		entry{name: "etc/passwd", mode: 0o644, content: fmt.Appendf(nil, "root:x:0:0::/:\nturnstead:x:%d:%[1]d::%s:\n", serviceUser, serviceHome)},
		entry{name: "etc/ssl/", mode: 0o755},
		entry{name: "etc/ssl/certs/", mode: 0o755},
		entry{name: "etc/ssl/certs/ca-certificates.crt", mode: 0o644, content: roots},
		entry{name: "etc/turnstead/", mode: 0o755},
		entry{name: "tmp/", mode: 0o1777},
		entry{name: "usr/", mode: 0o755},
		entry{name: "usr/local/", mode: 0o755},
		entry{name: "usr/local/bin/", mode: 0o755},
		entry{name: "usr/local/bin/turnstead", mode: 0o755, content: service},
		entry{name: "var/", mode: 0o755},
		entry{name: "var/lib/", mode: 0o755},
		// A new volume takes the owner of the directory that it is mounted on.
		entry{name: "var/lib/turnstead/", mode: 0o755, owner: serviceUser},
		entry{name: "var/lib/turnstead/checkpoints/", mode: 0o700, owner: serviceUser},
		entry{name: "var/lib/turnstead/tls/", mode: 0o700, owner: serviceUser},
	)
	if err != nil {
		return nil, err
	}
	type object = map[string]any
	config, err := json.Marshal(object{
		"os": "linux", "architecture": arch, "created": "1970-01-01T00:00:00Z",
		"config": object{
			"User":       fmt.Sprintf("%d:%[1]d", serviceUser),
			"Env":        []string{"PATH=" + binDir, "HOME=" + serviceHome},
			"Entrypoint": []string{"turnstead"},
			"WorkingDir": "/etc/turnstead",
			"Labels":     object{"org.opencontainers.image.title": "turnstead", "org.opencontainers.image.version": version.Version},
		},
		"rootfs":  object{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
		"history": []object{{"created": "1970-01-01T00:00:00Z", "created_by": "turnstead image service"}},
	})
	if err != nil {
		return nil, err
	}
	if !strings.Contains(path.Base(tag), ":") {
		tag += ":latest"
	}
	manifest, err := json.Marshal([]object{{"Config": "config.json", "RepoTags": []string{tag}, "Layers": []string{"layer.tar"}}})
	if err != nil {
		return nil, err
	}
	return pack(
		entry{name: "config.json", mode: 0o644, content: config},
		entry{name: "layer.tar", mode: 0o644, content: layer},
		entry{name: "manifest.json", mode: 0o644, content: manifest},
	)
}
