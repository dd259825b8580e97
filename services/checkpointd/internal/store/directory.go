package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

type directory struct {
	bucket *blob.Bucket
	root   string
}

func directoryOf(u *url.URL) (string, error) {
	if u.Host != "" && u.Host != "localhost" || !filepath.IsAbs(u.Path) || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("checkpoints.url must name a directory as file:///absolute/path (with %, ? and # written as %25, %3F and %23)")
	}
	return filepath.Clean(u.Path), nil
}

// openDirectory makes the directory if need be.
func openDirectory(u *url.URL) (*blob.Bucket, medium, error) {
	root, err := directoryOf(u)
	if err != nil {
		return nil, nil, err
	}
	d := directory{root: root}
	err = makeDir(d.root)
	if err == nil {
		d.bucket, err = fileblob.OpenBucket(d.root, &fileblob.Options{NoTempDir: true, DirFileMode: 0o700, Metadata: fileblob.MetadataDontWrite})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("open the checkpoint store: %w; point checkpoints.url at a directory that this user can write to", err)
	}
	return d.bucket, d, nil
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

func (d directory) path(key string) string { return filepath.Join(d.root, filepath.FromSlash(key)) }

// fileWriter adds the syncs that fileblob leaves out.
type fileWriter struct {
	*blob.Writer
	cancel    context.CancelFunc
	file      *os.File
	dir, root string
}

func (d directory) create(ctx context.Context, key string, mayWrite func() error) (objectWriter, error) {
	if err := mayWrite(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &fileWriter{cancel: cancel, dir: filepath.Dir(d.path(key)), root: d.root}
	var err error
	w.Writer, err = d.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: contentType,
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

func (w *fileWriter) commit(first bool) error {
	if err := w.file.Sync(); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := syncDir(w.dir); err != nil || !first {
		return err
	}
	return errors.Join(syncDir(filepath.Dir(w.dir)), syncDir(w.root))
}

func (w *fileWriter) abort() {
	w.cancel()
	_ = w.Close() // reports only the cancellation
}

func (directory) isRemote() bool { return false }

func (directory) writerBytes() int64 { return 0 }

// size asks the file system directly, which is cheaper than the bucket: it runs for every pack of every parent.
func (d directory) size(_ context.Context, key string) (int64, error) {
	info, err := os.Stat(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrMissing
	}
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (d directory) remove(_ context.Context, key string) error {
	dir, name := filepath.Split(d.path(key))
	entries, err := os.ReadDir(dir)
	left := len(entries)
	for _, entry := range entries {
		// fileblob's temporary files have the pack's name and a suffix.
		if strings.HasPrefix(entry.Name(), name) {
			if err := os.Remove(dir + entry.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			left--
		}
	}
	if err == nil {
		err = syncDir(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && left == 0 {
		_ = os.Remove(dir) // fails if a writer has come meanwhile
	}
	return err
}
