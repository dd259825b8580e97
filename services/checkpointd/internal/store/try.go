package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const cleanupTimeout = 2 * time.Second

// Try writes, reads and removes an object in a store, and returns its Marker, if
// it has one. Unlike Open, it does not make a directory that is missing.
func Try(ctx context.Context, location string) (Marker, error) {
	if u, err := url.Parse(strings.TrimSpace(location)); err == nil && u.Scheme == "file" {
		if root, err := directoryOf(u); err == nil && isAbsent(root) {
			return Marker{}, tryParent(root)
		}
	}
	s, err := Open(ctx, location)
	if err != nil {
		return Marker{}, err
	}
	defer func() { _ = s.Close() }()
	const remedy = "check checkpoints.url, and the credentials or permissions for it"
	marker, err := s.ReadMarker(ctx)
	if err != nil {
		return marker, fmt.Errorf("cannot read %s (%w): %s", location, err, remedy)
	}
	if err := s.roundTrip(ctx, "doctor-"+rand.Text()+"/probe"); err != nil {
		return marker, fmt.Errorf("cannot write, read and remove an object in %s (%w): %s", location, err, remedy)
	}
	return marker, nil
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// tryParent checks that a directory could be made.
func tryParent(root string) error {
	parent := root
	for isAbsent(parent) {
		parent = filepath.Dir(parent)
	}
	probe, err := os.MkdirTemp(parent, "turnstead-doctor-")
	if err != nil {
		return fmt.Errorf("%s does not exist and cannot be made (%w): mount it, or point checkpoints.url at a directory that this user can write to", root, err)
	}
	return os.Remove(probe)
}

func (s *Store) roundTrip(ctx context.Context, key string) (err error) {
	w, err := s.create(ctx, key)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		if removal := s.medium.remove(ctx, key); err == nil {
			err = removal
		}
	}()
	if _, err := w.Write([]byte(key)); err != nil {
		w.Abort()
		return err
	}
	if err := w.Commit(false); err != nil {
		return err
	}
	read, err := s.bucket.ReadAll(ctx, key)
	if err == nil && string(read) != key {
		return errors.New("it came back changed")
	}
	return err
}
