// Package archive turns tar and zip archives into checkpoint trees, and trees
// into tar archives. It never writes an archive's names to a file system.
package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// Options say how an archive becomes a workspace.
type Options struct {
	// Path is the directory to unpack into.
	Path            []string
	StripComponents int
	// Merge keeps what the archive lacks.
	Merge  bool
	Limits snapshot.Limits
	// Now is the time of directories that the archive only implies.
	Now snapshot.Time
	// Memory is what the call may hold beyond its share.
	Memory *admission.Call
}

// Import unpacks an archive over a workspace, which old reads. It gives every
// new object to sink, and returns the new workspace and notes on what it left
// out. An archive at fault gives invalid_argument or a snapshot.ErrLimit.
func Import(r io.Reader, old snapshot.Tree, workspace snapshot.Entry, sink snapshot.Sink, options Options) (snapshot.Entry, []string, error) {
	options.Limits = options.Limits.WithDefaults()
	u := newUnpacker(old, sink, options)
	source := &watchedReader{r: r}
	err := u.read(bufio.NewReaderSize(source, 64<<10))
	if source.err != nil {
		return workspace, nil, source.err
	}
	if err != nil {
		return workspace, nil, err
	}
	if u.tree.entries() == 0 && u.skipped[stripped] > 0 {
		return workspace, nil, failure.Invalid("strip_components", "leaves nothing of the archive: lower it")
	}
	workspace, err = u.mergeInto(workspace)
	return workspace, u.warnings(), err
}

var otherFormats = map[string]string{
	"BZh9": "bzip2", "\xfd7zXZ\x00": "xz", "\x28\xb5\x2f\xfd": "zstd", "7z\xbc\xaf": "7z", "Rar!\x1a": "RAR",
}

func (u *unpacker) read(r *bufio.Reader) error {
	start, _ := r.Peek(8)
	for magic, name := range otherFormats {
		if bytes.HasPrefix(start, []byte(magic)) {
			return refuse("it is in the %s format: send tar, tar.gz or zip", name)
		}
	}
	switch {
	case len(start) == 0:
		return refuse("it is empty: send a tar, tar.gz or zip archive as the body, as `curl -T FILE` does")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("PK\x05\x06")):
		return u.readZip(r)
	case bytes.HasPrefix(start, gzipMagic):
		return u.readTar(&gzipMembers{source: r})
	}
	return u.readTar(r)
}

func refuse(format string, args ...any) error {
	return failure.New(failure.InvalidArgument, "the archive was refused, and nothing was changed: %s", fmt.Sprintf(format, args...))
}

// unreadable explains an error from one of the formats' decoders.
func unreadable(err error) error {
	switch {
	case err == nil || errors.Is(err, snapshot.ErrLimit):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return refuse("it ends early: send all of it")
	}
	if _, inSpool := errors.AsType[*fs.PathError](err); inSpool {
		return errSpool(err)
	}
	return refuse("it is damaged (%v): make it again", err)
}

func errBomb() error {
	return fmt.Errorf("%w: the archive unpacks to more than any workspace within the limits; send fewer files", snapshot.ErrLimit)
}

// watchedReader keeps a reader's failure, to tell it from a failure of what reads it.
type watchedReader struct {
	r   io.Reader
	err error
}

func (w *watchedReader) Read(b []byte) (int, error) {
	n, err := w.r.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
