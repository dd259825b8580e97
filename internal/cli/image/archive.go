package image

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// entry is a file, a symbolic link if it has a link, or a directory if its name ends with a slash.
type entry struct {
	name    string
	mode    int64
	owner   int
	content []byte
	link    string
}

func writeEntries(w *tar.Writer, entries []entry) error {
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: e.mode, Uid: e.owner, Gid: e.owner, Size: int64(len(e.content)), Linkname: e.link}
		if e.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(e.content); err != nil {
			return err
		}
	}
	return nil
}

func pack(entries ...entry) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := writeEntries(w, entries); err != nil {
		return nil, err
	}
	err := w.Close()
	return archive.Bytes(), err
}

// streamArchive gives read the archive that write makes, without holding it in memory.
// An error of write comes first, since it is the cause of any that read then returns.
func streamArchive(write func(*tar.Writer) error, read func(io.Reader) error) error {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := panics.Catch(func() error {
			w := tar.NewWriter(to)
			if err := write(w); err != nil {
				return err
			}
			return w.Close()
		})
		to.CloseWithError(err)
		written <- err
	}()
	readErr := read(from)
	_ = from.Close()
	if err := <-written; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return readErr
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
