package live

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// diskCheck compares the workspace with a tree that came from a stream. It fills in
// what the next capture needs to know of each entry, and starts to watch each directory.
type diskCheck struct {
	tree    *Tree
	helpers pool
	bound   changeBound
}

// checkedDir is a directory whose own attributes are right.
type checkedDir struct {
	at *openDir
	vouched
}

// vouched says how far the stamp speaks for a directory.
type vouched struct {
	// inPlace means that it is the directory that had this path. Renaming a directory changes no
	// time below it, so without this even old files may be others than those that were stamped.
	inPlace bool
	// untouched means that it has not changed either, so it has the names that it had.
	untouched bool
}

func differs(at *path, how string) error { return fmt.Errorf("%w: %s %s", ErrDiskDiffers, at, how) }

// inWorkspace runs use on the workspace. Its mode and time are left
// to the restore, since those of a new overlay are not its lower layer's.
func (c *diskCheck) inWorkspace(use func(checkedDir) error) error {
	return withDir(nil, c.tree.opts.Workspace, func(at *openDir) error {
		return use(checkedDir{at, vouched{inPlace: true, untouched: c.bound.covers(&at.stat)}})
	})
}

// inSubdir checks the attributes of a subdirectory, and runs use on it.
func (c *diskCheck) inSubdir(parent checkedDir, n *node, use func(checkedDir) error) error {
	opened := false
	err := withDir(parent.at, n.Name, func(at *openDir) error {
		opened = true
		if err := c.attributes(parent.at.path, n, &at.stat); err != nil {
			return err
		}
		isOld := c.bound.covers(&at.stat)
		inPlace := parent.untouched || parent.inPlace && isOld
		return use(checkedDir{at, vouched{inPlace: inPlace, untouched: inPlace && isOld}})
	})
	if err != nil && !opened {
		return differs(parent.at.path.join(n.Name), "is no directory: "+err.Error())
	}
	return err
}

// entries checks a directory's names, its files and its links. It lists the directory if it may have changed, or if mustList is set.
func (c *diskCheck) entries(ctx context.Context, here checkedDir, d *dir, mustList bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	at := here.at
	d.watch = c.tree.watch(at)
	d.stamp = stampOf(&at.stat)
	isTop := at.path.parent == nil
	if mustList || isTop || !here.untouched {
		if err := checkNames(at, d); err != nil {
			return err
		}
	}
	// An old file can come to light in a directory that has changed, if it is taken out of an overlay's upper
	// layer. The top of a new overlay always looks changed, though, and may hold the largest files.
	trustsFiles := here.untouched || isTop
	var unproven []*node
	for i := range d.nodes {
		n := &d.nodes[i]
		if n.dir != nil {
			continue
		}
		var st unix.Stat_t
		if err := unix.Fstatat(at.fd, n.Name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return differs(at.path.join(n.Name), "cannot be found: "+err.Error())
		}
		if err := c.attributes(at.path, n, &st); err != nil {
			return err
		}
		if !trustsFiles || !c.bound.covers(&st) {
			unproven = append(unproven, n)
		}
	}
	return c.helpers.each(len(unproven), func(i int) error { return checkContent(ctx, at, unproven[i]) })
}

func checkNames(at *openDir, d *dir) error {
	names, err := at.names(int64(len(d.nodes)))
	if err != nil {
		return err
	}
	for i, name := range names {
		if d.findAt(i, name) == nil {
			return differs(at.path.join(name), "should not be there")
		}
	}
	if len(names) < len(d.nodes) {
		return differs(at.path, "lacks an entry")
	}
	return nil
}

var fileTypes = [...]uint32{snapshot.TypeFile: unix.S_IFREG, snapshot.TypeDir: unix.S_IFDIR, snapshot.TypeSymlink: unix.S_IFLNK}

// attributes checks all that a stat shows of an entry of the directory in.
func (c *diskCheck) attributes(in *path, n *node, st *unix.Stat_t) error {
	var how string
	switch {
	case st.Mode&unix.S_IFMT != fileTypes[n.Type]:
		how = "has another type"
	case n.Type != snapshot.TypeSymlink && uint16(st.Mode&0o7777) != n.Mode:
		how = "has another mode"
	case mtimeOf(st) != n.MTime:
		how = "has another time"
	case c.tree.uid != 0 && int(st.Uid) != c.tree.uid:
		how = "has another owner"
	case n.Type == snapshot.TypeDir:
		return nil
	case n.Type == snapshot.TypeSymlink:
		n.setNames(st)
		return nil
	case st.Size != n.Size:
		how = "has another size"
	case !n.linked && st.Nlink != 1:
		how = "has another name too"
	default:
		n.setIdentity(st)
		if n.linked {
			n.names = uint32(st.Nlink)
		}
		return nil
	}
	return differs(in.join(n.Name), how)
}

// checkLinks checks that the names of each hard-linked file are one file, which has no other.
func checkLinks(top *dir, at *path) (err error) {
	type group struct {
		first *node
		at    *path
		names uint32
	}
	groups := map[snapshot.Entry]*group{}
	top.eachLinked(at, func(n *node, at *path) {
		g := groups[n.linkGroup()]
		if g == nil {
			g = &group{first: n, at: at}
			groups[n.linkGroup()] = g
		}
		g.names++
		if n.inode != g.first.inode {
			err = differs(at, "is not the same file as "+g.at.String())
		}
	})
	for _, g := range groups {
		if g.names != g.first.names {
			err = cmp.Or(err, differs(g.at, "has another name too"))
		}
	}
	return err
}

// checkContent reads a file or a link.
func checkContent(ctx context.Context, at *openDir, n *node) error {
	var same bool
	var err error
	if n.Type == snapshot.TypeSymlink {
		same, err = hasTarget(at, n)
	} else {
		same, err = hasPieces(ctx, at, n)
	}
	if err == nil && !same {
		return differs(at.path.join(n.Name), "has other content")
	}
	return at.path.join(n.Name).wrap("check", err)
}

func hasTarget(at *openDir, n *node) (bool, error) {
	target := make([]byte, len(n.Target)+1)
	length, err := unix.Readlinkat(at.fd, n.Name, target)
	return err == nil && string(target[:length]) == n.Target, err
}

func hasPieces(ctx context.Context, at *openDir, n *node) (bool, error) {
	var st unix.Stat_t
	fd, err := at.openFile(n.Name, &st)
	if err != nil {
		return false, err
	}
	defer closeFD(fd)
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	read := func(from, to int64) ([]byte, error) {
		work.sealed = slices.Grow(work.sealed[:0], int(to-from))[:to-from]
		_, err := io.ReadFull(&fileReader{fd, from}, work.sealed)
		return work.sealed, cmp.Or(err, ctx.Err())
	}
	var end int64
	for _, p := range n.pieces() {
		start := end
		end += p.Size
		if p.Kind == snapshot.KindNone {
			if same, err := hasHole(fd, start, end, read); !same {
				return false, err
			}
			continue
		}
		if p.Size > snapshot.MaxObjectSize {
			return false, nil
		}
		if content, err := read(start, end); err != nil || snapshot.RefOf(p.Kind, content) != p.Ref {
			return false, err
		}
	}
	return true, nil
}

// hasHole reports whether a stretch of a file is a hole, but for zeros in the pages that it shares with data.
func hasHole(fd int, start, end int64, read func(from, to int64) ([]byte, error)) (bool, error) {
	innerStart := min((start+pageSize-1)/pageSize*pageSize, end)
	innerEnd := max(end/pageSize*pageSize, innerStart)
	if data, _, err := nextData(fd, innerStart, innerEnd); err != nil || data < innerEnd {
		return false, err
	}
	for _, edge := range [][2]int64{{start, innerStart}, {innerEnd, end}} {
		content, err := read(edge[0], edge[1])
		if err != nil || len(content) > 0 && slices.Max(content) != 0 {
			return false, err
		}
	}
	return true, nil
}
