package docker

import (
	"context"
	"fmt"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	meterSuffix = "-meter"
	fullSuffix  = "-disk-full"
	meterMemory = 256 << 20
)

// Meter implements provider.DiskKeeper. The meter's container outlasts the call, and ends with the computer.
func (p *Provider) Meter(ctx context.Context, name string) error {
	computer, err := p.running(ctx, name)
	if provider.IsLost(err) {
		return nil
	} else if err != nil {
		return err
	}
	if computer.Config.Labels[labelMeter] == "" {
		<-ctx.Done()
		return nil
	}
	status, err := p.runMeter(ctx, name, computer)
	switch {
	case err == nil && status == layout.MeterExitFull:
		return p.stopAsFull(context.WithoutCancel(ctx), name, computer)
	case ctx.Err() != nil || status == killed || cerrdefs.IsNotFound(err) || cerrdefs.IsConflict(err) || provider.IsLost(p.Find(ctx, name)):
		// The kernel kills the meter as the computer ends. If it has gone for another reason, or
		// another replica has got in the way, the next call finds one that runs or starts one.
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("the meter ended with exit status %d", status)
}

// runMeter starts the computer's meter unless it is running, and returns its exit status.
func (p *Provider) runMeter(ctx context.Context, name string, computer container.InspectResponse) (status int64, err error) {
	// A call that the engine finishes after its caller has left could come too late for the computer's removal.
	starting, cancel := context.WithTimeout(context.WithoutCancel(ctx), changeTimeout)
	defer cancel()
	_, err = p.inspect(starting, name+meterSuffix)
	if provider.IsLost(err) {
		err = p.createMeter(starting, name, computer)
	}
	if err != nil {
		return 0, err
	}
	ctx, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	// The wait comes first, since a meter that ends at once removes itself.
	exited, failed := p.engine.ContainerWait(ctx, name+meterSuffix, container.WaitConditionRemoved)
	if err := p.engine.ContainerStart(starting, name+meterSuffix, container.StartOptions{}); err != nil {
		// The client's goroutine stays for ever if it has an answer that nobody takes.
		stopWaiting()
		select {
		case <-exited:
		case <-failed: //nolint:errcheck // The start's error is the cause.
		}
		return 0, fmt.Errorf("start the meter: %w", err)
	}
	select {
	case exit := <-exited:
		return exit.StatusCode, nil
	case err := <-failed:
		return 0, fmt.Errorf("wait for the meter: %w", err)
	}
}

// createMeter describes a container that can read all of the computer's disk, and see which files its processes have open.
func (p *Provider) createMeter(ctx context.Context, name string, computer container.InspectResponse) error {
	disk := computer.Config.Labels[labelDisk]
	workspace := p.mountOf(disk, disk, layout.Workspace)
	workspace.ReadOnly = true
	_, err := p.engine.ContainerCreate(ctx, &container.Config{
		Image:       computer.Image,
		Entrypoint:  []string{layout.Guest},
		Cmd:         []string{layout.MeterMode, computer.Config.Labels[labelMeter]},
		User:        user(0),
		WorkingDir:  "/",
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		Labels:      p.assistantLabels(name),
	}, &container.HostConfig{
		AutoRemove:     true,
		NetworkMode:    "none",
		PidMode:        container.PidMode("container:" + computer.ID),
		ReadonlyRootfs: true,
		CapDrop:        []string{"ALL"},
		CapAdd:         []string{"DAC_READ_SEARCH", "SYS_PTRACE"},
		SecurityOpt:    []string{"no-new-privileges"},
		Init:           new(false),
		Mounts:         []mount.Mount{workspace},
		LogConfig:      computer.HostConfig.LogConfig,
		Resources:      container.Resources{NanoCPUs: 1e9, Memory: meterMemory, MemorySwap: meterMemory},
	}, nil, nil, name+meterSuffix)
	if err != nil {
		return fmt.Errorf("create the meter: %w", err)
	}
	return nil
}

// stopAsFull kills a computer. First it leaves an empty volume beside its disk, by which any replica can tell why.
// That has the computer's name, since the disk may go on to serve another.
func (p *Provider) stopAsFull(ctx context.Context, name string, computer container.InspectResponse) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	disk := computer.Config.Labels[labelDisk]
	// If the host is too full even for the mark, the computer must be stopped all the more.
	_, _ = p.makeVolume(ctx, disk, name+fullSuffix, nil)
	// A conflict means that it has ended already.
	if err := p.engine.ContainerKill(ctx, computer.ID, "SIGKILL"); err != nil && !cerrdefs.IsNotFound(err) && !cerrdefs.IsConflict(err) {
		return fmt.Errorf("stop a computer whose disk is over its limit: %w", err)
	}
	return nil
}

func (p *Provider) isMarkedFull(ctx context.Context, computer string) bool {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	_, err := p.findVolume(ctx, computer+fullSuffix)
	return err == nil
}
