package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/snapshot"
	"github.com/turnstead/turnstead/services/checkpointd/internal/catalog"
)

var errNoCheckpoint = errors.New("the checkpoint does not exist")

// lostError is an object that no readable pack has.
type lostError struct {
	hash       snapshot.Hash
	unreadable []*packError
}

func (e *lostError) Error() string {
	switch len(e.unreadable) {
	case 0:
		return fmt.Sprintf("object %s is in none of its packs", e.hash)
	case 1:
		return e.unreadable[0].Error()
	}
	return fmt.Sprintf("%v; %d more packs are unreadable", e.unreadable[0], len(e.unreadable)-1)
}

// isDamage tells a checkpoint that cannot be read from a store that cannot be reached.
func isDamage(err error) bool {
	_, wrong := errors.AsType[*packError](err)
	_, lost := errors.AsType[*lostError](err)
	return wrong || lost || errors.Is(err, snapshot.ErrDamaged)
}

// source reads the objects of one checkpoint, and follows them when a repack
// moves them. It fails with errNoCheckpoint once the checkpoint is removed.
type source struct {
	repository *Repository
	id         uuid.UUID
	row        catalog.CheckpointGetRow
	root       snapshot.Hash
	// walk is what each of its readers is told.
	walk       walk
	reader     *reader
	unreadable []*packError
}

// openSource borrows the session's cached index if cached is set. Otherwise
// it reads the indexes afresh, since a cache would hide their damage.
func (r *Repository) openSource(ctx context.Context, id uuid.UUID, cached bool) (*source, error) {
	s := &source{repository: r, id: id}
	if err := s.lookUp(ctx); err != nil {
		return nil, err
	}
	if c := r.cache.take(s.row.SessionUID, s.row.PackIds); c != nil && cached {
		s.reader = newReader(r.store, c)
		return s, nil
	}
	return s, s.load(ctx)
}

// expect says how much of what a listing names will be read, so that it may be read ahead.
func (s *source) expect(w walk) {
	s.walk = w
	s.reader.walk = w
}

func (s *source) lookUp(ctx context.Context) error {
	row, err := s.repository.q.CheckpointGet(ctx, s.id)
	if postgres.NoRows(err) {
		return errNoCheckpoint
	}
	if err == nil {
		s.row = row
		s.root, err = snapshot.HashFromBytes(row.Root)
	}
	if err != nil {
		return fmt.Errorf("look up checkpoint: %w", err)
	}
	return nil
}

func (s *source) load(ctx context.Context) error {
	c, unreadable, err := s.repository.load(ctx, s.row.PackIds)
	if errors.Is(err, errCollected) {
		return s.follow(ctx)
	}
	if err != nil {
		return err
	}
	s.reader.close()
	s.reader = newReader(s.repository.store, c)
	s.reader.walk = s.walk
	s.unreadable = unreadable
	return nil
}

// follow finds the packs that have replaced one that was collected.
func (s *source) follow(ctx context.Context) error {
	before := s.row.PackIds
	if err := s.lookUp(ctx); err != nil {
		return err
	}
	if slices.Equal(before, s.row.PackIds) {
		return errCollected
	}
	return s.load(ctx)
}

// read returns a verified object and its content, both valid until the next read.
func (s *source) read(ctx context.Context, ref snapshot.Ref) (snapshot.Object, []byte, error) {
	for ctx.Err() == nil {
		at, ok := s.reader.index.find(ref.Hash)
		if !ok {
			return snapshot.Object{}, nil, &lostError{ref.Hash, s.unreadable}
		}
		o, content, err := s.reader.read(ctx, ref.Hash, at)
		err = s.repository.recordDamage(ctx, err)
		if !errors.Is(err, errCollected) {
			return o, content, err
		}
		if err := s.follow(ctx); err != nil {
			return o, nil, err
		}
	}
	return snapshot.Object{}, nil, ctx.Err()
}

func (s *source) tree(ctx context.Context) snapshot.Tree {
	return func(ref snapshot.Ref) ([]byte, error) {
		_, content, err := s.read(ctx, ref)
		return content, err
	}
}

// close leaves the index for the session's next call.
func (s *source) close() {
	s.reader.close()
	if len(s.unreadable) == 0 {
		s.repository.cache.put(s.row.SessionUID, s.reader.index, nil)
	}
}
