package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	probeText = "checkpointd writes this to see that it can.\n"
	// probeKey is one object for all replicas, and stays. Killed replicas then cannot pile up others.
	probeKey = "turnstead-probe.txt"
	// bucketProbeInterval is how long a bucket is believed to take writes. It charges for each.
	bucketProbeInterval = 30 * time.Second
)

// Ready fails unless the store is there and takes a small write. So an upload that is too large
// for the store does not make it unready, but having no room at all does. The error is for the log.
func (s *Store) Ready(ctx context.Context) error {
	if err := s.Present(ctx); err != nil {
		return errors.New(Detail(err))
	}
	if !s.proof.isDue(s.medium.probeInterval()) {
		return nil
	}
	if err := s.medium.probe(ctx); err != nil {
		return fmt.Errorf("%s cannot be written to (%w): free space in it, or correct its permissions", s.location, err)
	}
	s.proof.at.Store(new(time.Now()))
	return nil
}

// proof is when a probe last worked. It is withdrawn when a pack cannot be written.
type proof struct{ at atomic.Pointer[time.Time] }

func (p *proof) isDue(interval time.Duration) bool {
	at := p.at.Load()
	return at == nil || time.Since(*at) >= interval
}

func (directory) probeInterval() time.Duration { return 0 }

// probe does not sync, since on a busy disk that would wait behind whole packs.
func (d directory) probe(context.Context) error {
	dir := d.path("packs")
	if isAbsent(dir) {
		dir = d.root
	}
	file, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	removeErr := os.Remove(file.Name())
	_, err = file.WriteString(probeText)
	return errors.Join(removeErr, err, file.Close())
}

func (s3Bucket) probeInterval() time.Duration { return bucketProbeInterval }

func (b s3Bucket) probe(ctx context.Context) error {
	w, err := b.create(ctx, probeKey, writeFreely)
	if err != nil {
		return err
	}
	defer w.abort()
	_, err = io.WriteString(w, probeText)
	return errors.Join(err, w.commit(false))
}
