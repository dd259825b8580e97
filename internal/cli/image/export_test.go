package image

import (
	"archive/tar"
	"context"
	"testing"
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
	s, _, err := b.crossStage(ctx, base)
	if err != nil {
		return err
	}
	prepared := s.files
	s.tag = tag
	s.files = func(w *tar.Writer) error {
		for name, script := range scripts {
			if err := writeFile(w, "bin/"+name, []byte("#!/bin/sh\n"+script)); err != nil {
				return err
			}
		}
		return prepared(w)
	}
	_, err = b.build(ctx, s)
	return err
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
