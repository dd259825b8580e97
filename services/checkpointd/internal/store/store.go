// Package store keeps packs in a directory, durably.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"

	"github.com/turnstead/turnstead/internal/failpoint"
)

// ErrMissing means that the store lacks a pack, or a part of one.
var ErrMissing = errors.New("it is missing from the store, or has the wrong size")

// Store holds packs under keys of the form packs/<directory>/<name>.
type Store struct {
	bucket *blob.Bucket
	dir    string
}

// Open opens the store that a file:// URL names, and makes its directory if need be.
func Open(location string) (*Store, error) {
	if location == "" {
		return nil, errors.New("no checkpoint store is configured: set checkpoints.url to file:///absolute/path")
	}
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" || !filepath.IsAbs(u.Path) || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("checkpoints.url must name a directory, as file:///absolute/path (with %, ? and # written as %25, %3F and %23)")
	}
	s := &Store{dir: filepath.Clean(u.Path)}
	if err = makeDir(s.dir); err == nil {
		s.bucket, err = fileblob.OpenBucket(s.dir, &fileblob.Options{NoTempDir: true, DirFileMode: 0o700, Metadata: fileblob.MetadataDontWrite})
	}
	if err != nil {
		return nil, fmt.Errorf("open the checkpoint store: %w; point checkpoints.url at a directory that this user can write to", err)
	}
	return s, nil
}

// makeDir is a durable os.MkdirAll.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Close releases the store.
func (s *Store) Close() error { return s.bucket.Close() }

func (s *Store) path(key string) string { return filepath.Join(s.dir, filepath.FromSlash(key)) }

// Writer writes one pack. It must end with Commit or Abort.
type Writer struct {
	*blob.Writer
	dir    string
	file   *os.File
	cancel context.CancelFunc
}

// Create starts a pack, which appears under its key only at Commit.
func (s *Store) Create(ctx context.Context, key string) (*Writer, error) {
	if err := failpoint.Reach(ctx, failpoint.StorePack, key); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &Writer{dir: filepath.Dir(s.path(key)), cancel: cancel}
	var err error
	w.Writer, err = s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			if !as(&w.file) {
				return errors.New("the store gives no file to sync")
			}
			return nil
		},
	})
	if err != nil {
		cancel()
		return nil, err
	}
	return w, nil
}

// Commit makes the pack durable. fileblob itself syncs nothing. Unless the
// caller knows of a durable pack beside this one, it must pass first, which
// syncs the directories that lead here too.
func (w *Writer) Commit(first bool) error {
	if err := w.file.Sync(); err != nil {
		w.Abort()
		return err
	}
	defer w.cancel()
	if err := w.Close(); err != nil {
		return err
	}
	if err := syncDir(w.dir); err != nil || !first {
		return err
	}
	packs := filepath.Dir(w.dir)
	return errors.Join(syncDir(packs), syncDir(filepath.Dir(packs)))
}

// Abort discards the pack.
func (w *Writer) Abort() {
	w.cancel()
	_ = w.Close() // reports only the cancellation
}

// ReadAt fills b from a pack.
func (s *Store) ReadAt(ctx context.Context, key string, b []byte, offset int64) error {
	if err := failpoint.Reach(ctx, failpoint.StoreRead, key); err != nil {
		return err
	}
	r, err := s.bucket.NewRangeReader(ctx, key, offset, int64(len(b)), nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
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
}

// Check returns ErrMissing unless the store has a pack of this size. It goes
// past the bucket, since it runs for every pack of every parent.
func (s *Store) Check(key string, size int64) error {
	info, err := os.Stat(s.path(key))
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() != size {
		return ErrMissing
	}
	return err
}

// Delete removes a pack, and whatever a killed Writer left of it. It may be repeated.
func (s *Store) Delete(key string) error {
	dir, name := filepath.Split(s.path(key))
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		// fileblob's temporary files have the pack's name and a suffix.
		if strings.HasPrefix(entry.Name(), name) {
			if err := os.Remove(dir + entry.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if err == nil {
		err = syncDir(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
