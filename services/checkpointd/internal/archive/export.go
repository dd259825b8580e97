package archive

import (
	"archive/tar"
	"fmt"
	"io"
	"time"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

const (
	// owner is the sandbox's user.
	owner = 1000
	// maxLinkMemory bounds what is remembered of hard links. Beyond it they become copies.
	maxLinkMemory = 32 << 20
	linkOverhead  = 200
)

// Export writes what a directory holds as a tar. After an error, the archive lacks its end.
func Export(w io.Writer, memory *admission.Call, tree snapshot.Tree, dir snapshot.Ref) error {
	x := &exporter{memory: memory, links: memory.NewHold(), tree: tree, archive: tar.NewWriter(w), firstNames: map[snapshot.Entry]string{}}
	defer x.links.Release()
	if err := x.dir("", dir); err != nil {
		return err
	}
	return x.archive.Close()
}

type exporter struct {
	memory     *admission.Call
	tree       snapshot.Tree
	archive    *tar.Writer
	firstNames map[snapshot.Entry]string
	linkMemory int
	links      *admission.Hold
}

func (x *exporter) dir(prefix string, dir snapshot.Ref) error {
	held := x.memory.NewHold()
	defer held.Release()
	if err := held.Add(int64(len(prefix))); err != nil {
		return err
	}
	return held.Listings(x.tree).Entries(dir, "", func(e snapshot.Entry) error {
		h := &tar.Header{
			Name: prefix + e.Name, Mode: int64(e.Mode), ModTime: time.Unix(e.MTime.Sec, int64(e.MTime.Nsec)),
			Uid: owner, Gid: owner, Format: tar.FormatPAX,
		}
		switch first := x.firstName(e, h.Name); {
		case e.Type == snapshot.TypeDir:
			h.Typeflag = tar.TypeDir
			h.Name += "/"
		case e.Type == snapshot.TypeSymlink:
			h.Typeflag = tar.TypeSymlink
			h.Linkname = e.Target
		case first != "":
			h.Typeflag = tar.TypeLink
			h.Linkname = first
		default:
			h.Typeflag = tar.TypeReg
			h.Size = e.Size
		}
		if err := x.links.Set(int64(x.linkMemory)); err != nil {
			return err
		}
		if err := x.archive.WriteHeader(h); err != nil {
			return fmt.Errorf("write tar header: %w", err)
		}
		if e.Type == snapshot.TypeDir {
			return x.dir(h.Name, e.Ref)
		}
		return x.tree.Copy(x.archive, &e, 0, h.Size)
	})
}

// firstName returns the path under which a hard-linked file has been written already, or "".
func (x *exporter) firstName(e snapshot.Entry, path string) string {
	if e.Link == 0 {
		return ""
	}
	e.Name = ""
	first := x.firstNames[e]
	if first == "" && x.linkMemory < maxLinkMemory {
		x.firstNames[e] = path
		x.linkMemory += len(path) + linkOverhead
	}
	return first
}
