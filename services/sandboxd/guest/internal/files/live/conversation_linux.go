package live

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

var errAltered = errors.New("it no longer starts with the bytes that were saved")

func (t *Tree) verifyConversation(agent string) error {
	saved := t.settled.Load().conversations.find(agent)
	if saved == nil {
		return nil
	}
	var buf []byte
	if err := withDir(nil, t.opts.Conversations, func(at *openDir) error { return verifyPrefix(at, saved, &buf) }); err != nil {
		return fmt.Errorf("%w: %w", ErrConversation, err)
	}
	return nil
}

// verifyPrefix checks that each file in or below n starts with its saved content. Spilled output need not.
func verifyPrefix(at *openDir, n *node, buf *[]byte) error {
	switch n.Type {
	case snapshot.TypeDir:
		if !n.dir.holdsFile() {
			return nil
		}
		return withDir(at, n.Name, func(sub *openDir) error {
			for i := range n.dir.nodes {
				if n.dir.nodes[i].Name == layout.SpillDir {
					continue
				}
				if err := verifyPrefix(sub, &n.dir.nodes[i], buf); err != nil {
					return err
				}
			}
			return nil
		})
	case snapshot.TypeFile:
		return at.path.join(n.Name).wrap("check", verifyFile(at, n, buf))
	case snapshot.TypeSymlink:
	}
	return nil
}

func (d *dir) holdsFile() bool {
	return slices.ContainsFunc(d.nodes, func(n node) bool {
		return n.Type == snapshot.TypeFile || n.dir != nil && n.dir.holdsFile()
	})
}

func verifyFile(at *openDir, n *node, buf *[]byte) error {
	var st unix.Stat_t
	fd, err := at.openFile(n.Name, &st)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	if st.Size < n.Size {
		return fmt.Errorf("it has %d bytes of the %d that were saved", st.Size, n.Size)
	}
	r := &fileReader{fd: fd}
	for _, p := range n.pieces() {
		// Only a hole can take more than one round.
		for left := p.Size; left > 0; left -= int64(len(*buf)) {
			size := int(min(left, snapshot.MaxObjectSize))
			*buf = slices.Grow((*buf)[:0], size)[:size]
			if _, err := io.ReadFull(r, *buf); err != nil {
				return err
			}
			if p.Kind == snapshot.KindChunk && snapshot.RefOf(p.Kind, *buf) != p.Ref ||
				p.Kind == snapshot.KindNone && slices.Max(*buf) != 0 {
				return errAltered
			}
		}
	}
	return nil
}
