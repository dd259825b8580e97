package image

import (
	"archive/tar"
	"context"
	"testing"

	"github.com/docker/docker/api/types/container"
)

// RegistryIn lets a test name an image that it has made.
func RegistryIn(ctx context.Context, name string) (string, error) {
	b, err := connect(ctx, nil)
	if err != nil {
		return "", err
	}
	defer b.docker.Close()
	return b.registryIn(ctx, name)
}

// CrossPrepare applies the stage for another architecture, with scripts in place of the harnesses.
func CrossPrepare(ctx context.Context, name, arch, tag string, scripts map[string]string) error {
	b, err := connect(ctx, nil)
	if err != nil {
		return err
	}
	defer b.docker.Close()
	b.arch = arch
	b.cross = true
	base, err := b.usableBase(ctx, name)
	if err != nil {
		return err
	}
	entries, err := b.preparedFiles(ctx, base)
	if err != nil {
		return err
	}
	for name, script := range scripts {
		entries = append(entries, entry{name: binDir[1:] + "/" + name, mode: 0o755, content: []byte("#!/bin/sh\n" + script)})
	}
	options := container.CommitOptions{Reference: tag, Config: base.sandboxConfig()}
	_, err = b.commit(ctx, name, options, func(w *tar.Writer) error { return writeEntries(w, entries) })
	return err
}

// InstallPackages applies the default base's stage to an image that a test has made.
func InstallPackages(ctx context.Context, from, tag string) error {
	b, err := connect(ctx, nil)
	if err != nil {
		return err
	}
	defer b.docker.Close()
	return b.installPackages(ctx, from, tag)
}

// checkout is where the guest is compiled from if none is at hand.
var checkout = source

// The tests see what a release does, unless they ask for the source.
func init() { source = "" }

// UseSource lasts until the test ends.
func UseSource(t *testing.T) {
	source = checkout
	t.Cleanup(func() { source = "" })
}
