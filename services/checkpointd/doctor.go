package checkpointd

import (
	"context"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/checkpointd/internal/repository"
	"github.com/turnstead/turnstead/services/checkpointd/internal/store"
)

// Checks examines the store. It does not claim a new one for the database.
func Checks(s *doctor.Subject) []doctor.Check {
	return []doctor.Check{{Name: "store", Run: func(ctx context.Context, r *doctor.Report) {
		location := s.Config.GetCheckpoints().GetUrl()
		if location == "" && !s.Serving {
			r.Skip("none is configured: `turnstead dev` uses its data directory, and `turnstead serve` needs checkpoints.url")
			return
		}
		marker, err := store.Try(ctx, location)
		if r.Failed(err) {
			return
		}
		switch db, _ := s.Database(ctx); {
		case db == nil:
			r.Pass("%s can be written to; without Postgres, whose store it is was not checked", location)
		case r.Failed(repository.MatchStore(location, marker, db.Installation, db.Store)):
		case marker.Store == uuid.Nil:
			r.Pass("%s can be written to; the first checkpointd to start will claim it", location)
		default:
			r.Pass("%s can be written to, and is this database's store", location)
		}
	}}}
}
