package image

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/docker/docker/api/types/build"

	"github.com/turnstead/turnstead/deploy/images"
	"github.com/turnstead/turnstead/internal/platform/engine"
)

// stage is one Dockerfile of deploy/images applied to an image.
type stage struct {
	dockerfile string
	from       string
	tag        string
	args       map[string]*string
	labels     map[string]string
	network    bool
	files      func(*tar.Writer) error // writes the rest of the build context
}

// build returns the new image's id. It uses the classic builder, which needs no plugin.
func (b *builder) build(ctx context.Context, s stage) (string, error) {
	opts := build.ImageBuildOptions{
		Version: build.BuilderV1, Remove: true, ForceRemove: true,
		BuildArgs: map[string]*string{"BASE": &s.from}, Labels: s.labels,
	}
	maps.Copy(opts.BuildArgs, s.args)
	if s.tag != "" {
		opts.Tags = []string{s.tag}
	}
	if !s.network {
		opts.NetworkMode = "none"
	}
	id := ""
	err := streamArchive(s.writeContext, func(buildContext io.Reader) error {
		response, err := b.docker.ImageBuild(ctx, buildContext, opts)
		if err == nil {
			id, err = engine.Await(response.Body)
		}
		return err
	})
	if err == nil && id == "" {
		err = fmt.Errorf("the engine built no image from %s", s.dockerfile)
	}
	return id, err
}

func (s stage) writeContext(w *tar.Writer) error {
	dockerfile, err := images.Files.ReadFile(s.dockerfile)
	if err != nil {
		return err
	}
	if err := writeFile(w, "Dockerfile", dockerfile); err != nil {
		return err
	}
	if s.files == nil {
		return nil
	}
	return s.files(w)
}
