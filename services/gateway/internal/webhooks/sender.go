// Package webhooks sends deliveries, by Standard Webhooks. A trigger has recorded each in
// the transaction that ended or paused its run. An attempt is committed before it is
// made, with the time at which it counts as lost, so any gateway repeats one that a kill has cut off.
package webhooks

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

const (
	pollInterval = 500 * time.Millisecond
	tidyInterval = time.Minute
	// maxSending bounds a gateway's attempts, and maxInLane those for one user or one webhook of the
	// config file. So endpoints that hang hold up only their own owner.
	maxSending = 256
	maxInLane  = 8
	// recordSeconds is how long after its timeout an attempt has to record its result.
	recordSeconds = 5
)

// Sender is one gateway's.
type Sender struct {
	db       *postgres.DB
	log      *slog.Logger
	settings *configv1.Deliveries
	// configured has the keys of the config file's webhooks.
	configured          map[uuid.UUID][][]byte
	toUsers, toOperator http.RoundTripper
	wake                chan struct{}
	attempts            sync.WaitGroup

	mu      sync.Mutex
	sending map[string]int
}

// New makes the config file's webhooks those of the installation, and returns a sender that must be run.
func New(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger, getenv func(string) string) (*Sender, error) {
	keys, err := LoadKeys(cfg, getenv)
	if err != nil {
		return nil, err
	}
	var all []store.ConfiguredWebhook
	for _, webhook := range cfg.GetWebhooks() {
		all = append(all, store.ConfiguredWebhook{ID: configuredID(webhook), URL: webhook.GetUrl(), Events: webhook.GetEvents()})
	}
	return &Sender{
		db: db, log: log, settings: cfg.GetDeliveries(), configured: keys, toUsers: usersTransport(cfg.GetDeliveries()), toOperator: operatorsTransport(),
		wake: make(chan struct{}, 1), sending: map[string]int{},
	}, store.ConfigureWebhooks(ctx, db, all)
}

// Run sends until ctx ends. Every replica may do so at once.
func (s *Sender) Run(ctx context.Context) {
	s.attempts.Go(func() {
		background.Every(ctx, s.log, "tidy deliveries", tidyInterval, nil, func(ctx context.Context) error {
			return store.TidyDeliveries(ctx, s.db, s.settings.GetRetentionSeconds())
		})
	})
	background.Every(ctx, s.log, "send webhooks", pollInterval, s.wake, s.startDue)
	s.attempts.Wait()
}

// startDue begins an attempt at each delivery that is due, for as long as there is room.
func (s *Sender) startDue(ctx context.Context) error {
	for {
		fullLanes, hasRoom := s.room()
		if !hasRoom {
			return nil
		}
		claimed, err := store.ClaimDelivery(ctx, s.db, store.DeliveryClaim{
			Configured: slices.Collect(maps.Keys(s.configured)), FullLanes: fullLanes, LostSeconds: s.settings.GetTimeoutSeconds() + recordSeconds,
		})
		if err != nil || claimed == nil {
			return err
		}
		s.count(claimed.Lane, 1)
		s.attempts.Go(func() {
			defer panics.Log()
			defer background.Signal(s.wake)
			defer s.count(claimed.Lane, -1)
			if err := s.attempt(ctx, claimed); err != nil && ctx.Err() == nil {
				s.log.Warn("the result of a delivery could not be recorded, so it will be sent again", "error", err)
			}
		})
	}
}

func (s *Sender) room() (fullLanes []string, hasRoom bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// To Postgres, a nil list would be NULL, and match no lane at all.
	fullLanes = []string{}
	total := 0
	for lane, count := range s.sending {
		total += count
		if count >= maxInLane {
			fullLanes = append(fullLanes, lane)
		}
	}
	return fullLanes, total < maxSending
}

func (s *Sender) count(lane string, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sending[lane] += change
	if s.sending[lane] == 0 {
		delete(s.sending, lane)
	}
}
