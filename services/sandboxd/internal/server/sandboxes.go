// Package server implements sandboxd's gRPC services for computers and their guests.
package server

import (
	"context"
	"errors"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gen/sandboxdv1"
	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/services/sandboxd/internal/keyring"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/links"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/proxy"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
	"github.com/turnstead/turnstead/services/sandboxd/internal/untrusted"
)

// Sandboxes implements SandboxService.
type Sandboxes struct {
	sandboxdv1.UnimplementedSandboxServiceServer
	Providers []provider.Provider
	Links     *links.Links
	Queries   *store.Queries
	Keyring   *keyring.Keyring
	Proxy     *proxy.Proxy
}

func (s *Sandboxes) CreateComputer(ctx context.Context, req *sandboxdv1.CreateComputerRequest) (*sandboxdv1.CreateComputerResponse, error) {
	for _, agent := range append(req.GetAgent().GetMembers(), req.GetAgent()) {
		if agent.GetHarness() == "" {
			continue
		}
		if _, err := s.Keyring.Secrets(ctx, agent.GetModelProvider()); err != nil {
			return nil, err
		}
	}
	name := req.GetComputer()
	sandbox := req.GetAgent().GetSandbox()
	row, err := s.Links.Row(ctx, name)
	if err != nil {
		return nil, links.Repeatable(err)
	}
	spec := provider.Spec{Name: name, SessionID: row.SessionID, Generation: row.Generation, IsSpare: row.Spare, Sandbox: sandbox, Secret: row.Secret}
	if row.Disk != "" {
		spec.Disk = &provider.Disk{Name: row.Disk, Base: row.DiskBase, IsParked: row.DiskIsParked, IsBase: row.DiskIsBase}
	}
	var enrolled *guestv1.EnrolResponse
	err = s.create(ctx, s.Links.Provider(row.Provider), spec)
	if err == nil {
		err = failpoint.Reach(ctx, failpoint.Enrol, row.SessionID)
	}
	if err == nil {
		err = s.Links.Call(ctx, name, func(ctx context.Context, guest guestv1.GuestServiceClient) (err error) {
			enrolled, err = guest.Enrol(ctx, &guestv1.EnrolRequest{Secret: row.Secret, ProtocolVersion: layout.ProtocolVersion, Sandbox: sandbox, Throwaway: row.Throwaway})
			return err
		})
	}
	lost, _ := errors.AsType[*provider.Lost](err)
	switch {
	case lost != nil && lost.ExitCode != 0 && !lost.OutOfMemory:
		return nil, lost.AtStart(sandbox.GetImage())
	case err != nil:
		return nil, links.Repeatable(err)
	case enrolled.GetProtocolVersion() != layout.ProtocolVersion:
		return nil, failure.New(failure.GuestIncompatible,
			"the guest of the image %q speaks protocol %d and sandboxd speaks %d; run `turnstead image build` with this version of turnstead",
			sandbox.GetImage(), enrolled.GetProtocolVersion(), layout.ProtocolVersion)
	case enrolled.GetIncarnation() == "" || untrusted.ID(enrolled.GetIncarnation()) != nil:
		return nil, untrusted.Violation("a malformed incarnation")
	}
	created := &sandboxdv1.CreateComputerResponse{Incarnation: enrolled.GetIncarnation(), KnowsRepositories: enrolled.GetKnowsRepositories(), Throwaway: enrolled.GetThrowaway()}
	created.OnDisk = providers.OnDisk(sandbox) && enrolled.GetKnowsDisks()
	// Only the setup cache needs the image's id, which costs a call.
	if images, ok := s.Links.Provider(row.Provider).(provider.ImageFinder); ok && req.GetAgent().GetSetup() != nil {
		created.ImageId, err = images.ImageID(ctx, name)
	}
	if err != nil {
		return nil, links.Repeatable(err)
	}
	return created, nil
}

// create finishes what it has begun even if the caller leaves, since the engine
// would too. If the computer is retired meanwhile, its removal may come before it
// exists and find nothing. So create reads the row again, and removes it itself.
func (s *Sandboxes) create(ctx context.Context, p provider.Provider, spec provider.Spec) error {
	spec.Abandoned = ctx.Done()
	ctx = context.WithoutCancel(ctx)
	created := p.Create(ctx, spec)
	if _, err := s.Links.Row(ctx, spec.Name); provider.IsLost(err) {
		// The sweep repeats a removal that fails.
		_ = p.Destroy(ctx, spec.Name)
		return err
	}
	return created
}

func (s *Sandboxes) DestroyComputer(ctx context.Context, req *sandboxdv1.DestroyComputerRequest) (*sandboxdv1.DestroyComputerResponse, error) {
	name := req.GetComputer()
	if name == "" {
		return nil, failure.Invalid("computer", "is required")
	}
	row, err := s.Links.Row(ctx, name)
	if err == nil {
		return nil, failure.New(failure.InvalidState, "the computer %s is not retired, so it may be in use", name)
	} else if !provider.IsLost(err) {
		return nil, links.Repeatable(err)
	}
	s.Links.Forget(name)
	// Without a row, any provider may have it.
	for _, p := range s.Providers {
		if row.Provider != "" && row.Provider != p.Node().Provider {
			continue
		}
		if err := p.Destroy(ctx, name); err != nil {
			return nil, links.Repeatable(err)
		}
	}
	return &sandboxdv1.DestroyComputerResponse{}, nil
}

func (s *Sandboxes) DestroyDisk(ctx context.Context, req *sandboxdv1.DestroyDiskRequest) (*sandboxdv1.DestroyDiskResponse, error) {
	name := req.GetDisk()
	if name == "" {
		return nil, failure.Invalid("disk", "is required")
	}
	needed, err := s.Queries.DisksNeeded(ctx, []string{name})
	if err != nil {
		return nil, links.Repeatable(err)
	}
	if len(needed) > 0 {
		return nil, failure.New(failure.InvalidState, "the disk %s may be in use", name)
	}
	for _, p := range s.Providers {
		if disks, ok := p.(provider.DiskKeeper); ok {
			if err := disks.DestroyDisk(ctx, name); err != nil {
				return nil, links.Repeatable(err)
			}
		}
	}
	return &sandboxdv1.DestroyDiskResponse{}, nil
}
