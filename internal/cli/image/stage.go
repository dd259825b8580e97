package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/docker/docker/api/types/build"

	"github.com/turnstead/turnstead/deploy/images"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/internal/platform/panics"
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
	if b.cross {
		opts.Platform = "linux/" + b.arch
	}
	if !s.network {
		opts.NetworkMode = "none"
	}
	buildContext, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := panics.Catch(func() error { return s.writeContext(w) })
		w.CloseWithError(err)
		written <- err
	}()
	id := ""
	response, err := b.docker.ImageBuild(ctx, buildContext, opts)
	if err == nil {
		id, err = engine.Await(response.Body)
	}
	_ = buildContext.Close()
	if writeErr := <-written; writeErr != nil && !errors.Is(writeErr, io.ErrClosedPipe) {
		return "", writeErr
	}
	if err == nil && id == "" {
		err = fmt.Errorf("the engine built no image from %s", s.dockerfile)
	}
	return id, err
}

func (s stage) writeContext(to io.Writer) error {
	dockerfile, err := images.Files.ReadFile(s.dockerfile)
	if err != nil {
		return err
	}
	w := tar.NewWriter(to)
	if err := writeFile(w, "Dockerfile", dockerfile); err != nil {
		return err
	}
	if s.files != nil {
		if err := s.files(w); err != nil {
			return err
		}
	}
	return w.Close()
}

// programHeader has no time or owner, so that equal content hits the engine's cache.
func programHeader(name string, size int64) *tar.Header {
	return &tar.Header{Name: name, Mode: 0o755, Size: size}
}

func writeFile(w *tar.Writer, name string, content []byte) error {
	if err := w.WriteHeader(programHeader(name, int64(len(content)))); err != nil {
		return err
	}
	_, err := w.Write(content)
	return err
}
