// Package imagecheck is `turnstead image check`. It plays the coordinator for a short session
// with each harness of an image. The computer, the guest and the relay are the real ones,
// and only the model is scripted.
package imagecheck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"time"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

var discard = slog.New(slog.DiscardHandler)

// checker examines one image.
type checker struct {
	image string
	// patience is how long one step may take.
	patience time.Duration
	provider provider.Provider
}

// Run yields a finding for the image, and then one for each step of each harness. The provider must have a tunnel.
func Run(ctx context.Context, kind provider.Kind, image string, patience time.Duration) iter.Seq[doctor.Finding] {
	return func(yield func(doctor.Finding) bool) {
		c := &checker{image: image, patience: patience}
		run := func(checks ...doctor.Check) (more bool) {
			more = true
			// Every finding is read, so that each check has removed its computers before the provider is closed.
			for finding := range doctor.Run(ctx, &doctor.Subject{Getenv: dummyKey}, checks) {
				more = more && yield(finding)
			}
			return more
		}
		var sessions []doctor.Check
		more := run(doctor.Check{Name: "image", Timeout: patience + provider.DoctorTimeout, Run: func(ctx context.Context, r *doctor.Report) {
			sessions = c.checkImage(ctx, r, kind)
		}})
		if c.provider != nil {
			defer func() { _ = c.provider.Close() }()
		}
		if more {
			run(sessions...)
		}
	}
}

// checkImage opens the provider and sees that the image starts. It returns a check for each harness, or none after a failure.
func (c *checker) checkImage(ctx context.Context, r *doctor.Report, kind provider.Kind) (sessions []doctor.Check) {
	cfg, err := newConfig(c.image, harnesses.All[0], "http://127.0.0.1")
	if r.Failed(err) {
		return nil
	}
	// As an installation of its own, it is out of reach of every sandboxd's sweep.
	p, err := kind.Open(ctx, provider.Env{Config: cfg, Installation: "check-" + rand.Text(), Getenv: dummyKey, Log: discard})
	if r.Failed(err) {
		return nil
	}
	c.provider = p
	found, err := trial.Inspect(ctx, p, cfg.GetAgents()[0], harnesses.All)
	if r.Failed(err) {
		return nil
	}
	r.Pass("%s starts, with no network", c.image)
	for _, installed := range found {
		timeout := time.Duration(len(steps))*c.patience + provider.DoctorTimeout
		sessions = append(sessions, doctor.Check{Name: installed.Harness.Name, Timeout: timeout, Run: func(ctx context.Context, r *doctor.Report) {
			c.checkHarness(ctx, r, installed)
		}})
	}
	return sessions
}

// checkHarness takes the steps in order. Each builds on those before it, so a failure ends the session.
func (c *checker) checkHarness(ctx context.Context, r *doctor.Report, installed trial.Installed) {
	if r.Failed(installed.Err) {
		return
	}
	h := installed.Harness
	remedy := "check the image's base, and " + trial.Rebuild
	if installed.Tested() {
		r.Pass("version: %s, which this release was tested with", installed)
	} else {
		r.Warn("version: %s, and this release was tested with %s: try a real run too", installed, h.Version)
		remedy = fmt.Sprintf("build the image with another --%s-version, such as %s", h.Name, h.Version)
	}
	s, err := newSession(c.provider, c.image, h)
	if r.Failed(err) {
		return
	}
	defer func() { r.Failed(s.close(ctx)) }()
	for i, step := range steps {
		err := c.take(ctx, s, step)
		for _, warning := range s.takeWarnings() {
			r.Warn("%s: a run would warn: %s", step.name, warning)
		}
		if err != nil {
			r.Fail("%s: %v. To fix it, %s", step.name, err, remedy)
			for _, later := range steps[i+1:] {
				r.Skip("%s: not tried", later.name)
			}
			return
		}
		r.Pass("%s: %s", step.name, step.shows)
	}
}

// take runs a step within its time, and returns the cause of its failure.
func (c *checker) take(ctx context.Context, s *session, step step) error {
	deadline := time.Now().Add(c.patience)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := step.run(ctx, s)
	if err == nil {
		return nil
	}
	// The guest has the deadline too, and may end a call just before ctx ends here.
	if ctx.Err() != nil || !time.Now().Before(deadline) {
		return fmt.Errorf("it did not end in %v (on a slow machine, raise --timeout)", c.patience)
	}
	if final, ok := failure.From(err); ok {
		return fmt.Errorf("a run would fail with %s (%s)", final.Reason, final.Message)
	}
	return errors.New(rpc.Describe(err))
}
