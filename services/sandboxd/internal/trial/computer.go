package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

const (
	// guestPatience is for a guest that is still starting.
	guestPatience  = 20 * time.Second
	destroyTimeout = 30 * time.Second
)

// Computer is one that belongs to no session, with a link to its enrolled guest.
type Computer struct {
	Conn  provider.Conn
	Guest guestv1.GuestServiceClient
	Fence *guestv1.Fence

	provider provider.Provider
}

// Start makes a computer, which the caller must destroy. After an error, none is left.
func Start(ctx context.Context, p provider.Provider, sandbox *configv1.Sandbox) (*Computer, error) {
	return StartOnDisk(ctx, p, sandbox, nil)
}

// StartOnDisk is Start with a disk, which the caller must destroy too, even after an error.
func StartOnDisk(ctx context.Context, p provider.Provider, sandbox *configv1.Sandbox, disk *provider.Disk) (*Computer, error) {
	spec := provider.Spec{
		// The name ends with a generation, since EKS gives one network policy to all pods whose names agree up to the last dash.
		Name: "turnstead-doctor-" + strings.ToLower(rand.Text()[:12]) + "-1", SessionID: "doctor", Generation: 1,
		Sandbox: sandbox, Disk: disk, Secret: []byte(rand.Text() + rand.Text())[:32], Abandoned: ctx.Done(),
	}
	c := &Computer{provider: p, Fence: &guestv1.Fence{Computer: spec.Name, Secret: spec.Secret, Epoch: 1}}
	// An engine finishes a request that its caller has left, and a removal that came first would find nothing.
	// So the creation is not cancelled. The provider bounds it.
	err := p.Create(context.WithoutCancel(ctx), spec)
	if err == nil {
		err = rpc.Retry(ctx, guestPatience, func() error { return c.enrol(ctx, sandbox) })
	}
	if err == nil {
		return c, nil
	}
	switch lost, _ := errors.AsType[*provider.Lost](err); {
	case lost == nil || lost.OutOfMemory || lost.Eviction != "":
	case lost.ExitCode != 0:
		err = lost.AtStart(sandbox.GetImage())
	default:
		err = failure.New(failure.GuestIncompatible, "a computer of the image %s ended at once: check that nothing removes it, and %s", sandbox.GetImage(), Rebuild)
	}
	_ = c.Destroy(ctx)
	return nil, err
}

func (c *Computer) enrol(ctx context.Context, sandbox *configv1.Sandbox) error {
	conn, err := c.provider.Connect(ctx, c.Fence.GetComputer())
	if err != nil {
		return err
	}
	guest := guestv1.NewGuestServiceClient(untrusted.Conn(conn))
	enrolled, err := guest.Enrol(ctx, &guestv1.EnrolRequest{Secret: c.Fence.GetSecret(), ProtocolVersion: layout.ProtocolVersion, Sandbox: sandbox})
	if err == nil && enrolled.GetProtocolVersion() != layout.ProtocolVersion {
		err = failure.New(failure.GuestIncompatible, "the guest of the image %s is of another release: %s", sandbox.GetImage(), Rebuild)
	}
	if err != nil {
		_ = conn.Close()
		return err
	}
	c.Conn = conn
	c.Guest = guest
	c.Fence.Incarnation = enrolled.GetIncarnation()
	return nil
}

// Destroy removes the computer, even if ctx has ended. It may be repeated.
func (c *Computer) Destroy(ctx context.Context) error {
	if c.Conn != nil {
		_ = c.Conn.Close()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), destroyTimeout)
	defer cancel()
	if err := c.provider.Destroy(ctx, c.Fence.GetComputer()); err != nil {
		return failure.New(failure.ComputerFailed, "the computer %s could not be removed (%v): remove it by hand", c.Fence.GetComputer(), err)
	}
	return nil
}
