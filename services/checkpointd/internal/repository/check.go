package repository

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/snapshot"
)

// searchTime bounds the search for a good checkpoint, which a failing run waits for.
const searchTime = 30 * time.Second

// checker finds out whether checkpoints of one session could be restored, and
// does not repeat the work that they share.
type checker struct {
	repository *Repository
	// whole holds the packs that were read to their end and found right.
	whole map[int64]bool
	// chunks gives, for a chunk of any other pack, the pack in which it was found right.
	chunks snapshot.Table[int64]

	reader     *reader
	listed     []int64
	unreadable []*packError
	// complete holds the objects, chunks aside, whose trees the listed packs hold.
	complete snapshot.Table[struct{}]
}

// check returns an error for which isDamage holds if the checkpoint is damaged.
func (k *checker) check(ctx context.Context, c checkpoint) error {
	root, err := snapshot.HashFromBytes(c.Root)
	if err != nil {
		return err
	}
	if err := k.list(ctx, c.PackIds); err != nil {
		return err
	}
	err = k.reader.tree(ctx).Reach(root, func(ref snapshot.Ref) (bool, error) {
		at, ok := k.reader.index.objects.Get(ref.Hash)
		if !ok {
			return false, &lostError{ref.Hash, k.unreadable}
		}
		if ref.Kind != snapshot.KindChunk {
			return k.complete.Add(ref.Hash, struct{}{}), ctx.Err()
		}
		id := k.reader.index.packs[at.pack].ID
		if in, _ := k.chunks.Get(ref.Hash); in == id || k.whole[id] {
			return false, nil
		}
		_, _, err := k.reader.read(ctx, ref.Hash, at)
		if err == nil {
			k.chunks.Add(ref.Hash, id)
		}
		return false, err
	})
	if err != nil {
		k.complete = snapshot.Table[struct{}]{}
	}
	return k.repository.recordDamage(ctx, err)
}

// list points the reader at exactly these packs. If they only add to its packs, it keeps what it has learnt.
func (k *checker) list(ctx context.Context, ids []int64) error {
	if k.reader == nil || len(ids) < len(k.listed) || !slices.Equal(ids[:len(k.listed)], k.listed) {
		k.close()
		k.reader = newReader(k.repository.store, new(objectIndex))
		k.reader.walk = walkNodes
		k.listed = nil
		k.unreadable = nil
		k.complete = snapshot.Table[struct{}]{}
	}
	unreadable, err := k.repository.loadMore(ctx, k.reader.index, ids[len(k.listed):])
	if err != nil {
		k.close()
	}
	k.listed = ids
	k.unreadable = append(k.unreadable, unreadable...)
	return err
}

// close gives up the checker's reader.
func (k *checker) close() {
	k.reader.close()
	k.reader = nil
}

// damageAdvice says what to do about a session's damaged checkpoint.
func (r *Repository) damageAdvice(ctx context.Context, session, damaged uuid.UUID) string {
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	row, err := r.q.HistoryGetSession(ctx, session)
	if err != nil {
		return "put the pack back from a backup, or run `turnstead checkpoints verify` to find a checkpoint to rewind to"
	}
	good, err := r.newestGood(ctx, session, damaged)
	if err != nil {
		return fmt.Sprintf("put the pack back from a backup, or run `turnstead checkpoints verify %s` to find a checkpoint to rewind to", shellWord(row.ID))
	}
	return remedy(row.ID, good)
}

// newestGood returns nil if there is no good checkpoint.
func (r *Repository) newestGood(ctx context.Context, session, damaged uuid.UUID) (*uuid.UUID, error) {
	rows, err := r.q.CheckpointList(ctx, session)
	if err != nil {
		return nil, err
	}
	k := checker{repository: r}
	defer k.close()
	for _, c := range slices.Backward(rows) {
		if c.ID == damaged || !c.Published {
			continue
		}
		switch err := k.check(ctx, c); {
		case err == nil:
			return &c.ID, nil
		case errors.Is(err, errCollected):
			return r.newestGood(ctx, session, damaged)
		case !isDamage(err):
			return nil, err
		}
	}
	return nil, nil
}

func remedy(session string, good *uuid.UUID) string {
	if good == nil {
		return "the session has no good checkpoint to rewind to: put the pack back from a backup, or start a new session"
	}
	return fmt.Sprintf("the newest good checkpoint is %s: go back to it with `turnstead rewind %s %[1]s`, or put the pack back from a backup",
		good, shellWord(session))
}

var plainWord = regexp.MustCompile(`^\w[\w.:@/+-]*$`)

// shellWord writes text so that a shell and the command line both take it as one argument.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "-- '" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
