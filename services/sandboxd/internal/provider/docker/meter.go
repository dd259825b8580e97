package docker

import (
	"context"
	"fmt"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	meterSuffix = "-meter"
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
	meter, err := p.startMeter(ctx, name, computer)
	var status int64
	if err == nil {
		status, err = p.awaitExit(ctx, meter)
	}
	switch {
	case err == nil && status == layout.MeterExitFull:
		return p.kill(context.WithoutCancel(ctx), computer.ID)
	case ctx.Err() != nil || status == killed || provider.IsLost(p.Find(ctx, name)):
		// The kernel kills the meter as the computer ends. If something else has, the next call starts another.
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("the meter ended with exit status %d: %q", status, strings.TrimSpace(p.lastStderr(ctx, meter)))
}

// startMeter returns the id of the computer's meter. It replaces one that has ended, whose finding may be out of date.
func (p *Provider) startMeter(ctx context.Context, name string, computer container.InspectResponse) (id string, err error) {
	// A call that the engine finishes after its caller has left could come too late for the computer's removal.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), changeTimeout)
	defer cancel()
	found, err := p.inspect(ctx, name+meterSuffix)
	switch {
	case err == nil && found.State.Running:
		return found.ID, nil
	case err == nil && found.State.Status == container.StateCreated:
		id = found.ID
	case err == nil || provider.IsLost(err):
		id, err = p.createMeter(ctx, name, computer)
	}
	if err != nil {
		return "", err
	}
	if err := p.engine.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		_ = p.remove(ctx, name+meterSuffix)
		return "", fmt.Errorf("start the meter: %w", err)
	}
	return id, nil
}

// createMeter describes a container that can read all of the computer's disk, and see which files its processes have open.
func (p *Provider) createMeter(ctx context.Context, name string, computer container.InspectResponse) (id string, err error) {
	if err := p.remove(ctx, name+meterSuffix); err != nil {
		return "", err
	}
	labels := p.labels()
	labels[labelAssists] = name
	disk := computer.Config.Labels[labelDisk]
	workspace := p.mountOf(disk, disk, layout.Workspace)
	workspace.ReadOnly = true
	created, err := p.engine.ContainerCreate(ctx, &container.Config{
		Image:       computer.Image,
		Entrypoint:  []string{layout.Guest},
		Cmd:         []string{layout.MeterMode, computer.Config.Labels[labelMeter]},
		User:        user(0),
		WorkingDir:  "/",
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		Labels:      labels,
	}, &container.HostConfig{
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
		return "", fmt.Errorf("create the meter: %w", err)
	}
	return created.ID, nil
}

func (p *Provider) awaitExit(ctx context.Context, id string) (status int64, err error) {
	exited, failed := p.engine.ContainerWait(ctx, id, container.WaitConditionNotRunning)
	select {
	case exit := <-exited:
		return exit.StatusCode, nil
	case err := <-failed:
		return 0, fmt.Errorf("wait for the meter: %w", err)
	}
}

func (p *Provider) kill(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	// A conflict means that it has ended already.
	if err := p.engine.ContainerKill(ctx, id, "SIGKILL"); err != nil && !cerrdefs.IsNotFound(err) && !cerrdefs.IsConflict(err) {
		return fmt.Errorf("stop a computer whose disk is over its limit: %w", err)
	}
	return nil
}

// meterFoundFull reports whether a computer's meter has ended because the disk was over its limit.
func (p *Provider) meterFoundFull(ctx context.Context, name string) bool {
	found, err := p.inspect(ctx, name+meterSuffix)
	return err == nil && found.State.ExitCode == layout.MeterExitFull
}
