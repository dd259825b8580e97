package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"gocloud.dev/gcerrors"
)

// MarkerKey is where a store keeps its Marker.
const MarkerKey = "turnstead-store.json"

// ErrUnavailable means that the store's location does not show its marker, as when
// a volume is not mounted. It does not mean that any pack is lost.
var ErrUnavailable = errors.New("the checkpoint store is away")

// Marker ties a store to one database.
type Marker struct {
	Installation uuid.UUID `json:"installation"`
	Store        uuid.UUID `json:"store"`
}

// ReadMarker returns the zero Marker if the store has none.
func (s *Store) ReadMarker(ctx context.Context) (Marker, error) {
	var m Marker
	text, err := s.bucket.ReadAll(ctx, MarkerKey)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return m, nil
	}
	if err != nil {
		return m, err
	}
	if json.Unmarshal(text, &m) != nil || m.Store == uuid.Nil {
		return m, errors.New("its " + MarkerKey + " is not a marker, and must be put back from a backup")
	}
	return m, nil
}

// WriteMarker stores m durably.
func (s *Store) WriteMarker(ctx context.Context, m Marker) error {
	w, err := s.create(ctx, MarkerKey)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(m); err != nil {
		w.Abort()
		return err
	}
	return w.Commit(false)
}

// Expect names the Marker that the store must show from now on. Call it before the store is shared.
func (s *Store) Expect(m Marker) { s.marker = m }

// Present fails with ErrUnavailable unless the store shows its Marker.
func (s *Store) Present(ctx context.Context) error {
	found, err := s.ReadMarker(ctx)
	if err != nil {
		return &concealedError{ErrUnavailable, err}
	}
	if found != s.marker || found.Store == uuid.Nil {
		return &concealedError{ErrUnavailable, fmt.Errorf("%s lacks its %s; mount the store again, or put it back", s.location, MarkerKey)}
	}
	return nil
}
