package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// typeGNUDumpDir is a directory in an incremental archive, and typeGNUVolume an archive's label.
const (
	typeGNUDumpDir = 'D'
	typeGNUVolume  = 'V'
)

func (u *unpacker) readTar(r io.Reader) error {
	stream := &tarStream{r: r, left: u.maxArchiveBytes()}
	archive := tar.NewReader(stream)
	for {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && !stream.ended:
			return stream.finish()
		case stream.read <= 512 && (errors.Is(err, tar.ErrHeader) || stream.ended):
			return refuse("it is not a tar, tar.gz or zip archive: send one as the body itself, and not in a form")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return unreadable(err)
		}
		m := member{name: h.Name, content: archive, Entry: snapshot.Entry{Mode: uint16(h.Mode & 0o7777), MTime: timeOf(h.ModTime)}}
		switch h.Typeflag {
		case tar.TypeXGlobalHeader, typeGNUVolume:
			continue
		case tar.TypeDir, typeGNUDumpDir:
			m.Type = snapshot.TypeDir
		case tar.TypeSymlink:
			m.Type = snapshot.TypeSymlink
			m.Target = h.Linkname
			m.Mode = 0o777
		case tar.TypeLink:
			m.linkTo = h.Linkname
		case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			m.Type = snapshot.TypeFile
			m.Size = h.Size
			m.sparse = h.Typeflag == tar.TypeGNUSparse
			for key := range h.PAXRecords {
				m.sparse = m.sparse || strings.HasPrefix(key, "GNU.sparse.")
			}
			if strings.HasSuffix(h.Name, "/") && h.Size == 0 {
				m.Type = snapshot.TypeDir
			}
		}
		if err := u.add(m); err != nil {
			return err
		}
	}
}

// tarStream bounds what an archive unpacks to, and notes whether it ran out:
// archive/tar takes one that is cut between two members for a whole one.
type tarStream struct {
	r          io.Reader
	read, left int64
	ended      bool
}

func (s *tarStream) Read(b []byte) (int, error) {
	n, err := s.r.Read(b)
	s.read += int64(n)
	if s.read > s.left {
		return 0, errBomb()
	}
	if errors.Is(err, io.EOF) {
		if n > 0 {
			return n, nil
		}
		s.ended = true
	}
	return n, err
}

// finish reads the padding after the last member, and so reaches gzip's checksum.
func (s *tarStream) finish() error {
	for buf := make([]byte, pageSize); !s.ended; {
		n, err := s.Read(buf)
		if err != nil && !s.ended {
			return unreadable(err)
		}
		if !bytes.Equal(buf[:n], zeroPage[:n]) {
			return refuse("more data follows its end: send one archive at a time")
		}
	}
	return nil
}

var gzipMagic = []byte{0x1f, 0x8b}

// gzipMembers reads gzip members, and then passes on what follows them: macOS's
// tar pads its output with zeros, which gzip.Reader would take for damage.
type gzipMembers struct {
	source *bufio.Reader
	member gzip.Reader
	inside bool
}

func (g *gzipMembers) Read(b []byte) (n int, err error) {
	for n == 0 && err == nil && len(b) > 0 {
		if !g.inside {
			if start, _ := g.source.Peek(len(gzipMagic)); !bytes.Equal(start, gzipMagic) {
				return g.source.Read(b)
			}
			if err := g.member.Reset(g.source); err != nil {
				return 0, err
			}
			g.member.Multistream(false)
		}
		n, err = g.member.Read(b)
		g.inside = !errors.Is(err, io.EOF)
		if !g.inside {
			err = nil
		}
	}
	return n, err
}
