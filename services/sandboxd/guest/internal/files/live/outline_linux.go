package live

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/snapshot"
)

// dirsAhead bounds the open directories that wait for their check.
const dirsAhead = 128

// outliner reads a tree that comes without its chunks. It hands each directory to
// workers as soon as that is read, so the disk is checked while the stream still arrives.
type outliner struct {
	*restorer
	check  *diskCheck
	queued chan queuedDir
	// open has the nodes so far of the directories that are being read, so that each is allocated only once.
	open []node
}

type queuedDir struct {
	checkedDir
	dir *dir
}

// readOutline returns the tree that the disk should hold, once it has found every entry to be so.
func readOutline(ctx context.Context, rs *restorer, check *diskCheck, ref snapshot.Ref) (top *dir, err error) {
	o := &outliner{restorer: rs, check: check, queued: make(chan queuedDir, dirsAhead)}
	group, ctx := errgroup.WithContext(ctx)
	for range rs.tree.workers {
		group.Go(panics.Guard(func() error { return o.checkQueued(ctx) }))
	}
	group.Go(panics.Guard(func() error {
		defer close(o.queued)
		return check.inWorkspace(func(here checkedDir) (err error) {
			top, err = o.read(ctx, here, ref)
			return err
		})
	}))
	err = group.Wait()
	for abandoned := range o.queued {
		_ = abandoned.at.release() // the first error is the cause
	}
	if err != nil {
		return nil, err
	}
	return top, checkLinks(top, &path{name: rs.tree.opts.Workspace})
}

func (o *outliner) checkQueued(ctx context.Context) error {
	for next := range o.queued {
		err := o.check.entries(ctx, next.checkedDir, next.dir, false)
		if err := cmp.Or(err, next.at.release()); err != nil {
			return err
		}
	}
	return nil
}

func (o *outliner) read(ctx context.Context, here checkedDir, ref snapshot.Ref) (*dir, error) {
	d := &dir{ref: ref}
	o.objects = &d.objects
	first := len(o.open)
	if err := o.walker.Dir(ref, func(e snapshot.Entry) (err error) {
		n := node{Entry: e, linked: e.Link != 0}
		switch {
		case e.Type == snapshot.TypeDir:
			n.dir, err = o.readSubdir(ctx, here, e)
		case e.Ref.Kind == snapshot.KindList:
			n.parts, err = o.readParts(e)
		}
		d.linked = d.linked || n.holdsLinked()
		o.open = append(o.open, n)
		o.objects = &d.objects
		return err
	}); err != nil {
		return nil, err
	}
	d.nodes = slices.Clone(o.open[first:])
	o.open = o.open[:first]

	here.at.retain()
	select {
	case o.queued <- queuedDir{here, d}:
		return d, nil
	case <-ctx.Done():
		return nil, cmp.Or(here.at.release(), ctx.Err())
	}
}

func (o *outliner) readSubdir(ctx context.Context, parent checkedDir, e snapshot.Entry) (d *dir, err error) {
	err = o.check.inSubdir(parent, &node{Entry: e}, func(sub checkedDir) (err error) {
		d, err = o.read(ctx, sub, e.Ref)
		return err
	})
	return d, err
}

func (o *outliner) readParts(e snapshot.Entry) (*parts, error) {
	file := new(parts)
	o.objects = &file.lists
	return file, o.walker.Pieces(e, func(p snapshot.Piece) error {
		file.pieces = append(file.pieces, p)
		return nil
	})
}
