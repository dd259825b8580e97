// Package docker makes each computer a hardened container on one Docker engine.
package docker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	// queryTimeout bounds a question to the engine, and changeTimeout a create or a removal.
	queryTimeout  = 15 * time.Second
	changeTimeout = 2 * time.Minute
	// removeDiskTimeout is enough to remove a million files.
	removeDiskTimeout = 5 * time.Minute
	// racePause is the wait for another caller's change to the same container.
	racePause = 20 * time.Millisecond
	// killed is the exit code after SIGKILL.
	killed = 137
	// maxLogBytes bounds what is read of a container's log.
	maxLogBytes = 128 << 10
)

// Provider implements provider.Provider.
type Provider struct {
	engine                  *client.Client
	namespace, installation string
	log                     *slog.Logger
	node                    provider.Node
	cpus                    int
	memory                  int64
	// advice is the provider.Lost's, for this engine.
	advice string
	// unenforced names the limits of a sandbox that the engine ignores.
	unenforced []string
	// These are set once the engine has refused a volume with a size, and an overlay.
	lacksQuotas, lacksOverlays atomic.Bool
}

// New takes over the client, and closes it with the provider.
func New(ctx context.Context, engine *client.Client, namespace, installation string, log *slog.Logger) (*Provider, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := refusePodman(ctx, engine); err != nil {
		return nil, err
	}
	info, err := engine.Info(ctx)
	if err != nil {
		return nil, fmt.Errorf("the Docker engine at %s does not describe itself (%w); restart it", engine.DaemonHost(), err)
	}
	var unenforced []string
	for limit, enforced := range map[string]bool{"memory": info.MemoryLimit, "processes": info.PidsLimit, "cpu": info.CPUCfsQuota} {
		if !enforced {
			unenforced = append(unenforced, limit)
		}
	}
	slices.Sort(unenforced)
	if len(unenforced) > 0 {
		log.Warn("the Docker engine cannot enforce every limit of a sandbox; enable its cgroup controllers", "unenforced", unenforced)
	}
	// Engines before Docker 23 share one id on a host, and cloned hosts share theirs.
	id := sha256.Sum256([]byte(info.ID + "\x00" + info.Name + "\x00" + info.DockerRootDir))
	return &Provider{
		engine: engine, namespace: namespace, installation: installation, log: log,
		cpus: info.NCPU, memory: info.MemTotal, advice: adviceFor(info), unenforced: unenforced,
		node: provider.Node{
			ID: hex.EncodeToString(id[:8]), Name: info.Name, Provider: providers.Docker.Name,
			HasTunnel: true, CanFreeze: info.CgroupDriver != "none", Room: roomIn(info.MemTotal),
		},
	}, nil
}

func (p *Provider) Node() provider.Node { return p.node }

func (p *Provider) Close() error { return p.engine.Close() }

func (p *Provider) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	_, err := p.engine.Ping(ctx)
	return err
}

// inspect returns a *provider.Lost unless this installation has a container of that name.
func (p *Provider) inspect(ctx context.Context, name string) (container.InspectResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	found, err := p.engine.ContainerInspect(ctx, name)
	switch {
	case cerrdefs.IsNotFound(err):
		return found, &provider.Lost{}
	case err != nil:
		return found, fmt.Errorf("inspect container: %w", err)
	// The engine also matches a name against the start of ids.
	case found.Name != "/"+name || !p.owns(found.Config.Labels):
		return found, &provider.Lost{}
	}
	return found, nil
}

// running is inspect for a container that must not have ended.
func (p *Provider) running(ctx context.Context, name string) (container.InspectResponse, error) {
	found, err := p.inspect(ctx, name)
	if err != nil || found.State.Running {
		return found, err
	}
	// The flag also stays set after a tool was killed, so it does not explain a removal.
	lost := &provider.Lost{OutOfMemory: found.State.OOMKilled && found.State.Status == container.StateExited}
	lost.DiskFull = found.Config.Labels[labelMeter] != "" && p.isMarkedFull(ctx, name)
	if found.State.ExitCode != killed {
		lost.ExitCode = found.State.ExitCode
	}
	if lost.ExitCode != 0 {
		lost.Stderr = p.lastStderr(ctx, found.ID)
		lost.Advice = p.advice
	}
	return found, lost
}

// lastStderr returns the end of a container's standard error, or as much as the engine gives of it.
func (p *Provider) lastStderr(ctx context.Context, id string) string {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	logs, err := p.engine.ContainerLogs(ctx, id, container.LogsOptions{ShowStderr: true, Tail: "5"})
	if err != nil {
		return ""
	}
	defer logs.Close()
	var text strings.Builder
	_, _ = stdcopy.StdCopy(io.Discard, &text, io.LimitReader(logs, maxLogBytes))
	return text.String()
}

func (p *Provider) Find(ctx context.Context, name string) error {
	_, err := p.running(ctx, name)
	return err
}

// ImageID implements provider.ImageFinder.
func (p *Provider) ImageID(ctx context.Context, name string) (string, error) {
	found, err := p.running(ctx, name)
	if err != nil {
		return "", err
	}
	return found.Image, nil
}

func (p *Provider) Freeze(ctx context.Context, name string) error {
	return p.setFrozen(ctx, name, true, p.engine.ContainerPause)
}

func (p *Provider) Thaw(ctx context.Context, name string) error {
	return p.setFrozen(ctx, name, false, p.engine.ContainerUnpause)
}

func (p *Provider) setFrozen(ctx context.Context, name string, frozen bool, change func(context.Context, string) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var refusal error
	// A refusal usually means that another caller got there first.
	for range 3 {
		found, err := p.running(ctx, name)
		if err != nil || found.State.Paused == frozen {
			return err
		}
		refusal = change(ctx, found.ID)
		if refusal == nil {
			return nil
		}
	}
	return fmt.Errorf("freeze or thaw container: %w", refusal)
}

func (p *Provider) List(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var names []string
	for _, selected := range []filters.Args{p.own(), filters.NewArgs(filters.Arg("label", labelOwner+"="+p.owner()))} {
		found, err := p.engine.ContainerList(ctx, container.ListOptions{All: true, Filters: selected})
		if err != nil {
			return nil, fmt.Errorf("list containers: %w", err)
		}
		for _, c := range found {
			names = append(names, computerOf(c))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func (p *Provider) Destroy(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	for _, container := range []string{name, name + meterSuffix, name + seedSuffix} {
		if err := p.remove(ctx, container); err != nil {
			return err
		}
	}
	return nil
}

// remove removes a container of this installation, with those of its volumes that have no name.
func (p *Provider) remove(ctx context.Context, name string) error {
	for {
		found, err := p.inspect(ctx, name)
		if provider.IsLost(err) {
			return nil
		} else if err != nil {
			return err
		}
		err = p.engine.ContainerRemove(ctx, found.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
		if err == nil || cerrdefs.IsNotFound(err) {
			return nil
		}
		// A conflict means that another removal is under way.
		if !cerrdefs.IsConflict(err) {
			return fmt.Errorf("remove container: %w", err)
		}
		time.Sleep(racePause)
	}
}
