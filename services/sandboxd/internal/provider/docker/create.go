package docker

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

func (p *Provider) Create(ctx context.Context, spec provider.Spec) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	for {
		found, err := p.inspect(ctx, spec.Name)
		switch {
		case err == nil && found.State.Status == container.StateCreated:
			return p.start(ctx, found.ID, spec)
		case err == nil && found.Config.Labels[labelGeneration] == "":
			return p.findSpare(ctx, found, spec)
		case err == nil:
			return p.Find(ctx, spec.Name)
		case !provider.IsLost(err):
			return err
		case found.ContainerJSONBase != nil && found.Name == "/"+spec.Name:
			return failure.New(failure.ComputerFailed, "the container %s belongs to another installation; give this one a namespace of its own", spec.Name)
		}
		id, err := p.create(ctx, spec)
		if err == nil {
			return p.start(ctx, id, spec)
		}
		// A conflict means that another caller is making it.
		if !cerrdefs.IsConflict(err) {
			return err
		}
		time.Sleep(racePause)
	}
}

// findSpare is Find for a computer that began as a spare. That counts as lost once its image's name stands for another.
func (p *Provider) findSpare(ctx context.Context, found container.InspectResponse, spec provider.Spec) error {
	current, err := p.findImage(ctx, spec.Sandbox.GetImage())
	switch {
	case err != nil:
		return err
	case current.ID != found.Image:
		return &provider.Lost{}
	case found.State.Running:
		return nil
	}
	return p.Find(ctx, spec.Name)
}

func (p *Provider) findImage(ctx context.Context, name string) (image.InspectResponse, error) {
	found, err := p.engine.ImageInspect(ctx, name)
	if cerrdefs.IsNotFound(err) || cerrdefs.IsInvalidArgument(err) {
		return found, failure.New(failure.ImageMissing, "the Docker engine has no image %q; make it with `turnstead image build`, or fetch it with `docker pull`", name)
	} else if err != nil {
		return found, fmt.Errorf("inspect image: %w", err)
	}
	return found, nil
}

func (p *Provider) create(ctx context.Context, spec provider.Spec) (id string, err error) {
	sandbox := spec.Sandbox
	image, err := p.findImage(ctx, sandbox.GetImage())
	if err != nil {
		return "", err
	}
	var volumes map[string]struct{}
	if image.Config != nil {
		volumes = image.Config.Volumes
	}
	host, err := p.hostConfig(spec, volumes)
	if err != nil {
		return "", err
	}
	host.NetworkMode, err = p.networkMode(ctx, sandbox)
	if err != nil {
		return "", err
	}
	// The engine puts a container's name in /etc/hosts only if it gives it an address.
	if host.NetworkMode.IsNone() {
		host.ExtraHosts = []string{layout.Hostname + ":127.0.0.1"}
	}
	labels := p.labels()
	if !spec.IsSpare {
		labels[labelSession] = spec.SessionID
		labels[labelGeneration] = strconv.Itoa(int(spec.Generation))
	}
	if providers.OnDisk(sandbox) {
		if err := p.attachDisk(ctx, spec, host, labels); err != nil {
			return "", err
		}
	}
	created, err := p.engine.ContainerCreate(ctx, &container.Config{
		Image:       sandbox.GetImage(),
		Entrypoint:  []string{layout.Guest},
		Cmd:         []string{"serve"},
		User:        user(layout.WorkloadUID),
		WorkingDir:  "/",
		Hostname:    layout.Hostname,
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		// The guest ignores every signal that can be ignored.
		StopSignal: "SIGKILL",
		Labels:     labels,
	}, host, nil, nil, spec.Name)
	if cerrdefs.IsInvalidArgument(err) {
		return "", permanentFailure("the Docker engine refuses the sandbox (%v); correct the agent's sandbox settings", err)
	} else if err != nil {
		return "", fmt.Errorf("create container: %w", err)
	}
	return created.ID, nil
}

func (p *Provider) start(ctx context.Context, id string, spec provider.Spec) error {
	err := p.engine.ContainerStart(ctx, id, container.StartOptions{})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil || client.IsErrConnectionFailed(err) || !answered(err):
		return fmt.Errorf("start container: %w", err)
	case cerrdefs.IsNotFound(err) || cerrdefs.IsConflict(err):
		// Another caller has frozen or removed it.
		return p.Find(ctx, spec.Name)
	case spec.Disk != nil && spec.Disk.Base != "" && !spec.Disk.IsParked && isOverlayRefusal(err):
		p.lacksOverlays.Store(true)
	case strings.Contains(err.Error(), layout.Guest) && strings.Contains(err.Error(), "no such file"):
		return failure.New(failure.GuestIncompatible,
			"the image %q has no Turnstead guest; add it with `turnstead image build --base %[1]s`", spec.Sandbox.GetImage())
	}
	return failure.New(failure.ComputerFailed, "the Docker engine could not start the sandbox (%v); check the engine and the agent's sandbox settings", err)
}

// answered tells the engine's own refusals from failures to reach it.
func answered(err error) bool {
	for _, kind := range []error{cerrdefs.ErrInternal, cerrdefs.ErrInvalidArgument, cerrdefs.ErrNotFound, cerrdefs.ErrConflict, cerrdefs.ErrPermissionDenied} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// permanentFailure is the failure for settings that no repeat can make work.
func permanentFailure(format string, args ...any) error {
	e := failure.New(failure.ComputerFailed, format, args...)
	e.Retryable = false
	return e
}

func user(uid int) string { return fmt.Sprintf("%d:%[1]d", uid) }

func (p *Provider) hostConfig(spec provider.Spec, volumes map[string]struct{}) (*container.HostConfig, error) {
	sandbox := spec.Sandbox
	// To Docker, a zero means no limit.
	if sandbox.GetCpus() <= 0 || sandbox.GetMemoryBytes() <= 0 || sandbox.GetMaxProcesses() <= 0 {
		return nil, permanentFailure("the sandbox lacks a limit; set cpus, memory_bytes and max_processes")
	}
	mounts, err := tmpfsOptions(spec, volumes)
	if err != nil {
		return nil, err
	}
	return &container.HostConfig{
		IpcMode:        container.IPCModePrivate,
		ReadonlyRootfs: true,
		CapDrop:        []string{"ALL"},
		SecurityOpt:    []string{"no-new-privileges"},
		// The guest must be PID 1, whatever the engine's default.
		Init:      new(false),
		Tmpfs:     mounts,
		ShmSize:   spec.SharedMemoryBytes(),
		LogConfig: container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "1m", "max-file": "1"}},
		Resources: container.Resources{
			// The engine refuses more CPUs than it has.
			NanoCPUs:   int64(min(sandbox.GetCpus(), float64(p.cpus)) * 1e9),
			Memory:     sandbox.GetMemoryBytes(),
			MemorySwap: sandbox.GetMemoryBytes(),
			PidsLimit:  new(int64(sandbox.GetMaxProcesses())),
			Ulimits:    []*container.Ulimit{{Name: "core"}},
		},
	}, nil
}

// tmpfsOptions maps each of the computer's mounts in memory, and each of its image's volumes, to the options of a tmpfs.
func tmpfsOptions(spec provider.Spec, volumes map[string]struct{}) (map[string]string, error) {
	mounts := map[string]string{}
	room := spec.Sandbox.GetMemoryBytes()
	for _, mount := range spec.Mounts() {
		if mount.OnDisk {
			continue
		}
		// A tmpfs that memory cannot hold ends in a kill, not in "no space left".
		room -= mount.Bytes
		if mount.Bytes <= 0 || room <= 0 {
			return nil, permanentFailure("each mount of the sandbox needs a size, and memory_bytes must exceed their sum; correct the agent's sandbox settings")
		}
		inodes := providers.Docker.Inodes(mount.Bytes)
		mounts[mount.Path] = fmt.Sprintf("rw,exec,nosuid,nodev,size=%d,nr_inodes=%d,uid=%d,gid=%[3]d,mode=755", mount.Bytes, inodes, layout.WorkloadUID)
	}
	// An image's VOLUME would be unbounded space on the host's disk, unless it is covered.
	for volume := range volumes {
		dir := path.Clean("/" + volume)
		if _, covered := mounts[dir]; covered || dir == layout.Workspace {
			continue
		}
		if within(dir, layout.Workspace) || within(dir, layout.Runtime) || within(layout.Guest, dir) {
			return nil, permanentFailure("the image declares VOLUME %s, which is in the sandbox's way; use an image without it", dir)
		}
		mounts[dir] = "ro,size=4096,mode=755"
	}
	return mounts, nil
}

func within(name, dir string) bool { return strings.HasPrefix(name, dir+"/") }
