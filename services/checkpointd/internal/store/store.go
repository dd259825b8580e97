// Package store keeps packs durably, in a directory or an S3 bucket.
package store

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
)

const contentType = "application/octet-stream"

// ErrMissing means that the store is there, but lacks a pack or a part of one.
var ErrMissing = errors.New("it is missing from the store, or has the wrong size")

// medium is what differs between a directory and a bucket.
type medium interface {
	// create starts an object. It writes nothing unless mayWrite has returned nil.
	create(ctx context.Context, key string, mayWrite func() error) (objectWriter, error)
	// size fails with ErrMissing if there is no such object.
	size(ctx context.Context, key string) (int64, error)
	// remove also removes what a killed writer left. It may be repeated.
	remove(ctx context.Context, key string) error
	// probe makes a small write, which need not be repeated within probeInterval.
	probe(ctx context.Context) error
	probeInterval() time.Duration
	// writerBytes is the most memory that one of its writers holds, beside what that borrows.
	writerBytes() int64
	// isRemote reports whether each request waits for a round trip.
	isRemote() bool
}

// objectWriter writes an object, which appears only at commit.
type objectWriter interface {
	io.Writer
	// commit is as Writer.Commit.
	commit(first bool) error
	// abort discards the object, unless it is committed, and leaves nothing running. It may be repeated.
	abort()
}

// writeFreely is the mayWrite of objects that are written whether or not the store has its marker.
func writeFreely() error { return nil }

// Store holds packs under keys of the form packs/<directory>/<name>. Until it
// is given its Marker with Expect, only ReadMarker and WriteMarker work.
// The errors of those two are for operators. All others may reach users, and name no path or host.
type Store struct {
	bucket   *blob.Bucket
	medium   medium
	location string
	marker   Marker
	proof    proof
}

// Open opens the store that a file:// or s3:// URL names.
func Open(ctx context.Context, location string) (*Store, error) {
	const forms = "file:///absolute/path or s3://bucket/prefix"
	if location == "" {
		return nil, errors.New("no checkpoint store is configured: set checkpoints.url to " + forms)
	}
	s := &Store{location: location}
	u, err := url.Parse(strings.TrimSpace(location))
	switch {
	case err == nil && u.Scheme == "file":
		s.bucket, s.medium, err = openDirectory(u)
	case err == nil && u.Scheme == "s3":
		s.bucket, s.medium, err = openS3(ctx, u)
	default:
		err = errors.New("checkpoints.url must be " + forms + ", with a % written as %25")
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Location returns the URL that the store was opened with.
func (s *Store) Location() string { return s.location }

// Close releases the store.
func (s *Store) Close() error { return s.bucket.Close() }

// IsRemote reports whether each request waits for a round trip, so that it pays to make several at once.
// For a directory, the kernel reads ahead and writes behind by itself.
func (s *Store) IsRemote() bool { return s.medium.isRemote() }

// Writer writes one pack. It must end with Commit or Abort.
type Writer struct {
	object objectWriter
	// explain is applied to the outcome of each write, and of the commit.
	explain func(error) error
}

// WriterBytes is the most memory that a Writer holds, beside what it borrows from the Spare of its context.
func (s *Store) WriterBytes() int64 { return s.medium.writerBytes() }

// Create starts a pack, which appears under its key only at Commit. Nothing is written to a
// store that lacks its marker, but a remote one may report that only at a Write or at Commit.
func (s *Store) Create(ctx context.Context, key string) (*Writer, error) {
	if err := failpoint.Reach(ctx, failpoint.StorePack, key); err != nil {
		return nil, err
	}
	object, err := s.medium.create(ctx, key, func() error { return s.Present(ctx) })
	if err != nil {
		return nil, s.writeFailed(err)
	}
	return &Writer{object: object, explain: s.writeFailed}, nil
}

// writeFailed conceals the error of a pack, if there is one, and has Ready look at the store again.
func (s *Store) writeFailed(err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	s.proof.at.Store(nil)
	return concealWrite(err)
}

func (s *Store) create(ctx context.Context, key string) (*Writer, error) {
	object, err := s.medium.create(ctx, key, writeFreely)
	if err != nil {
		return nil, err
	}
	return &Writer{object: object, explain: func(err error) error { return err }}, nil
}

func (w *Writer) Write(b []byte) (int, error) {
	n, err := w.object.Write(b)
	return n, w.explain(err)
}

// Commit makes the pack durable. first must be set unless the caller knows of a
// durable pack in the same directory, since a new directory must be made durable too.
func (w *Writer) Commit(first bool) error {
	defer w.Abort()
	return w.explain(w.object.commit(first))
}

// Abort discards the pack, unless it is committed.
func (w *Writer) Abort() { w.object.abort() }

// ReadAt fills b from a pack.
func (s *Store) ReadAt(ctx context.Context, key string, b []byte, offset int64) error {
	if err := failpoint.Reach(ctx, failpoint.StoreRead, key); err != nil {
		return err
	}
	return s.confirmMissing(ctx, func() error {
		r, err := s.bucket.NewRangeReader(ctx, key, offset, int64(len(b)), nil)
		if gcerrors.Code(err) == gcerrors.NotFound || isPastEnd(err) {
			return ErrMissing
		}
		if err != nil {
			return err
		}
		defer r.Close()
		if r.Size() < offset+int64(len(b)) {
			return ErrMissing
		}
		_, err = io.ReadFull(r, b)
		return err
	})
}

// Check returns ErrMissing unless the store has a pack of this size.
func (s *Store) Check(ctx context.Context, key string, size int64) error {
	return s.confirmMissing(ctx, func() error {
		found, err := s.medium.size(ctx, key)
		if err == nil && found != size {
			return ErrMissing
		}
		return err
	})
}

// confirmMissing runs look, and believes that something is missing only if
// the marker is there both before and after a look. An unmounted store lacks everything.
func (s *Store) confirmMissing(ctx context.Context, look func() error) error {
	for range 2 {
		if err := look(); !errors.Is(err, ErrMissing) {
			return conceal(err)
		}
		if err := s.Present(ctx); err != nil {
			return err
		}
	}
	return ErrMissing
}

// Delete removes a pack, and whatever a killed Writer left of it. It may be repeated.
func (s *Store) Delete(ctx context.Context, key string) error {
	if err := s.Present(ctx); err != nil {
		return err
	}
	return conceal(s.medium.remove(ctx, key))
}
