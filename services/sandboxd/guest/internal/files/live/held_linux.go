package live

// A restore onto a held disk has three steps. It reads the tree that the disk should hold, and checks
// every entry against it (outline_linux.go). It walks what differs in the wanted tree, and changes that on the
// disk and in its memory alike. Then it proves the result: each changed directory must encode to the hash
// that the wanted root gives it, and is compared with the disk once more. Whatever does not differ is never
// opened for writing, so an overlay copies none of it.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// heldDisk is a workspace that holds the files of an earlier computer.
type heldDisk struct {
	stamp []byte
	// changed has the directories that the update has made or changed.
	changed map[*dir]bool
}

// update checks the disk, changes it into want, and returns its new tree. As after
// restorer.area, the files may still be being written, and no link is made yet.
func (h *heldDisk) update(ctx context.Context, rs *restorer, want snapshot.Ref, links *[]hardLink) (*dir, error) {
	t := rs.tree
	if rs.stream.Base.IsZero() {
		return nil, fmt.Errorf("%w: the stream does not say what the disk holds", ErrDiskDiffers)
	}
	rs.objects = new([]snapshot.Hash)
	root, err := rs.walker.Root(rs.stream.Base)
	if err != nil {
		return nil, err
	}
	check := &diskCheck{tree: t, helpers: newPool(t.workers), bound: boundOf(h.stamp, root.Workspace.Ref)}
	held, err := readOutline(ctx, rs, check, root.Workspace.Ref)
	if err != nil {
		return nil, err
	}

	h.changed = map[*dir]bool{}
	rs.firstNames = map[snapshot.Entry]*path{}
	rs.walker = snapshot.NewWalker(rs.source, t.opts.Limits)
	u := &heldUpdate{restorer: rs, changed: h.changed, links: links}
	listings := func(snapshot.Ref) (snapshot.Object, error) { return rs.stream.Next(nil) }
	walk := snapshot.Update{Before: listings, After: listings, Links: true, Dir: u.subdir, Remove: u.remove}
	walk.Put = func(after *snapshot.Entry, content snapshot.Content) error { return u.put(ctx, after, content != nil) }
	edits, err := u.enter(t.opts.Workspace, held, func() error { return walk.Walk(held.ref, want) })
	if err != nil {
		return nil, err
	}
	return u.edited(held, edits, want)
}

// heldUpdate applies the walk over what differs.
type heldUpdate struct {
	*restorer
	changed map[*dir]bool
	links   *[]hardLink
	here    editedDir
}

// editedDir is the directory that the walk is in.
type editedDir struct {
	at *openDir
	// old is nil for a new directory.
	old *dir
	// edits has the new node of each name that has changed, or nil if it is gone.
	edits map[string]*node
}

// enter runs inside in a subdirectory, and returns the edits that it has made there.
func (u *heldUpdate) enter(name string, old *dir, inside func() error) (map[string]*node, error) {
	outer := u.here
	defer func() { u.here = outer }()
	edits := map[string]*node{}
	return edits, withDir(outer.at, name, func(at *openDir) error {
		if err := at.grant(0o700); err != nil {
			return at.path.wrap("unlock", err)
		}
		u.here = editedDir{at, old, edits}
		return inside()
	})
}

func (u *heldUpdate) subdir(before, after *snapshot.Entry, inside func() error) error {
	at := u.here.at
	if after == nil {
		if _, err := u.enter(before.Name, u.here.old.find(before.Name).dir, inside); err != nil {
			return err
		}
		u.here.edits[before.Name] = nil
		return at.path.join(before.Name).wrap("remove", unix.Unlinkat(at.fd, before.Name, unix.AT_REMOVEDIR))
	}
	var old *dir
	if before != nil {
		old = u.here.old.find(before.Name).dir
	} else if err := unix.Mkdirat(at.fd, after.Name, 0o700); err != nil {
		return at.path.join(after.Name).wrap("make", err)
	}
	edits, err := u.enter(after.Name, old, inside)
	if err != nil {
		return err
	}
	d, err := u.edited(old, edits, after.Ref)
	u.here.edits[after.Name] = &node{Entry: *after, dir: d}
	return err
}

func (u *heldUpdate) remove(before *snapshot.Entry) error {
	u.here.edits[before.Name] = nil
	return u.here.at.path.join(before.Name).wrap("remove", unix.Unlinkat(u.here.at.fd, before.Name, 0))
}

// put makes a file or a link. A file whose content is not in the stream only gets its mode and time.
func (u *heldUpdate) put(ctx context.Context, after *snapshot.Entry, hasContent bool) error {
	at := u.here.at
	n := &node{Entry: *after}
	old := u.here.old.find(after.Name)
	if after.Type == snapshot.TypeFile && !hasContent {
		n.parts = old.parts
		u.here.edits[n.Name] = n
		err := unix.Fchmodat(at.fd, n.Name, uint32(n.Mode), 0)
		if err == nil {
			err = setMTime(at.fd, n.Name, n.MTime)
		}
		return at.path.join(n.Name).wrap("touch", err)
	}
	if old != nil && old.dir == nil {
		if err := u.remove(&old.Entry); err != nil {
			return err
		}
	}
	u.here.edits[n.Name] = n
	if n.Type == snapshot.TypeSymlink {
		return at.path.join(n.Name).wrap("make", u.symlink(at, n.Entry))
	}
	return u.file(ctx, at, n, u.links)
}

// edited returns the directory that old has become, which must have the hash want. old may be nil.
func (u *heldUpdate) edited(old *dir, edits map[string]*node, want snapshot.Ref) (*dir, error) {
	d := new(dir)
	if old != nil {
		d.nodes = make([]node, 0, len(old.nodes))
		for _, n := range old.nodes {
			if _, isEdited := edits[n.Name]; !isEdited {
				d.add(n)
			}
		}
	}
	for _, n := range edits {
		if n != nil {
			d.add(*n)
		}
	}
	slices.SortFunc(d.nodes, func(a, b node) int { return strings.Compare(a.Name, b.Name) })
	u.changed[d] = true
	err := d.encode(func(kind snapshot.Kind, content []byte) (snapshot.Ref, error) {
		return snapshot.RefOf(kind, content), nil
	})
	if err == nil && d.ref != want {
		err = fmt.Errorf("%w: the update gave a directory the hash %s, not %s", ErrDiskDiffers, d.ref.Hash, want.Hash)
	}
	return d, err
}

// rejoinLinks deals with files that have gained a name. The update has written each anew, since it could
// not know whether an old name would stay. If one has, the new copy gives way to a link to that.
func (h *heldDisk) rejoinLinks(rs *restorer, top *dir) error {
	if len(rs.firstNames) == 0 {
		return nil
	}
	links := map[*path]hardLink{}
	top.eachLinked(&path{name: rs.tree.opts.Workspace}, func(n *node, at *path) {
		// Only a name that has stayed has been seen on the disk.
		if written := rs.firstNames[n.linkGroup()]; written != nil && n.names > 0 {
			links[written] = hardLink{from: at, to: written}
		}
	})
	for written, link := range links {
		if err := descend(nil, written.parent.components(), func(at *openDir) error {
			if err := at.grant(0o700); err != nil {
				return at.path.wrap("unlock", err)
			}
			return written.wrap("remove", unix.Unlinkat(at.fd, written.name, 0))
		}); err != nil {
			return err
		}
		if err := link.make(); err != nil {
			return err
		}
	}
	return nil
}

// prove compares what the update has touched with the disk. The content of a file was verified as it was written.
func (h *heldDisk) prove(ctx context.Context, t *Tree, top *dir) error {
	check := &diskCheck{tree: t, helpers: newPool(t.workers), bound: trustAll}
	var visit func(here checkedDir, d *dir) error
	visit = func(here checkedDir, d *dir) error {
		err := check.entries(ctx, here, d, h.changed[d])
		for i := 0; i < len(d.nodes) && err == nil; i++ {
			// A file that has gained or lost a name has changed under all the others too.
			if n := &d.nodes[i]; n.dir != nil && (h.changed[n.dir] || n.dir.linked) {
				err = check.inSubdir(here, n, func(sub checkedDir) error { return visit(sub, n.dir) })
			}
		}
		return err
	}
	if err := check.inWorkspace(func(here checkedDir) error { return visit(here, top) }); err != nil {
		return err
	}
	return checkLinks(top, &path{name: t.opts.Workspace})
}
