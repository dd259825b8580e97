// Package computers gives a lease's holder a computer to work on: the one that
// its execution has already, a warm one, or a new one with the recovery point restored.
package computers

import (
	"context"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/checkpointdv1"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/nodes"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Supplier is shared by all of a coordinator's executions.
type Supplier struct {
	Config      *configv1.Config
	Holder      *runs.Holder
	Nodes       *nodes.Nodes
	Checkpoints checkpointdv1.CheckpointServiceClient
}

// Computer is one that its holder can call. It comes only from a Supplier, with
// its route and its fence in place, and does not change afterwards.
type Computer struct {
	row      runs.Computer
	holder   *runs.Holder
	epoch    int64
	guest    guestv1.GuestServiceClient
	sandboxd sandboxdv1.SandboxServiceClient
	imageID  string
	patience time.Duration
	start    Start
}

// Start says how a computer was readied. The values are those of Timing.start.
type Start string

// The ways to a computer, from the quickest.
const (
	Warm   Start = "warm"
	Spare  Start = "spare"
	Parked Start = "parked"
	Cached Start = "cached"
	Cold   Start = "cold"
)

func startOf(row runs.Computer) Start {
	switch {
	case row.WasSpare:
		return Spare
	case row.Disk == nil || row.Disk.Held == nil:
		return Cold
	case row.Disk.Base != "":
		return Cached
	}
	return Parked
}

// Adopt returns the computer on which an earlier holder began the execution.
func (s *Supplier) Adopt(lease runs.Lease, row *runs.Computer) (*Computer, error) {
	if row == nil {
		return nil, failure.New(failure.ComputerLost, "the run's computer was given up: submit the run again, and it starts from the last checkpoint")
	}
	return s.connect(lease, *row, s.Nodes.To(row.Node, row.Name)), nil
}

func (s *Supplier) connect(lease runs.Lease, row runs.Computer, route *nodes.Route) *Computer {
	patience := config.Seconds(s.Config.GetNodes().GetNodeLostSeconds())
	return &Computer{
		row:      row,
		holder:   s.Holder,
		epoch:    lease.Epoch,
		guest:    guestv1.NewGuestServiceClient(route.WithTimeout(max(patience, time.Minute))),
		sandboxd: sandboxdv1.NewSandboxServiceClient(route),
		patience: patience,
	}
}

// Name is unique to the session and the generation.
func (c *Computer) Name() string { return c.row.Name }

// Provider names what made the computer.
func (c *Computer) Provider() string { return c.row.Provider }

// Incarnation tells this start of the guest from any other in the same container.
func (c *Computer) Incarnation() string { return c.row.Incarnation }

// Warm reports whether Prepare found the computer ready, and restored nothing.
func (c *Computer) Warm() bool { return c.start == Warm }

// Start is empty for a computer that was adopted.
func (c *Computer) Start() Start { return c.start }

// ImageID names the content of a new computer's image. It is empty if that is not known.
func (c *Computer) ImageID() string { return c.imageID }

// Fence must go with every call to the guest.
func (c *Computer) Fence() *guestv1.Fence {
	return &guestv1.Fence{Computer: c.row.Name, Secret: c.row.Secret, Incarnation: c.row.Incarnation, Epoch: c.epoch}
}

// Guest returns the client for streams, and for calls that are not worth repeating.
func (c *Computer) Guest() guestv1.GuestServiceClient { return c.guest }

// Call repeats fn's unary calls until the guest answers, or has been out of reach for node_lost_seconds.
func (c *Computer) Call(ctx context.Context, fn func(guestv1.GuestServiceClient) error) error {
	return c.holder.Retry(ctx, c.patience, func() error { return fn(c.guest) })
}

// OpenPullRequest has sandboxd open or update the request of the branch that the live turn has pushed.
// It outwaits a forge that fails for as long as Call outwaits the guest.
func (c *Computer) OpenPullRequest(ctx context.Context, request *apiv1.PullRequest, defaultTitle string) (opened *sandboxdv1.OpenPullRequestResponse, err error) {
	err = c.holder.Retry(ctx, c.patience, func() (err error) {
		opened, err = c.sandboxd.OpenPullRequest(ctx, &sandboxdv1.OpenPullRequestRequest{Computer: c.row.Name, PullRequest: request, DefaultTitle: defaultTitle})
		return err
	})
	return opened, err
}
