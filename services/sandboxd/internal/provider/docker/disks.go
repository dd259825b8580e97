package docker

// A disk is a volume with the disk's name. One that lies over another is an overlay of the
// two, and needs two more volumes: one for what it changes, and one for the kernel's own use.

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	upperSuffix = "-upper"
	workSuffix  = "-work"
	seedSuffix  = "-seed"
)

// attachDisk makes or finds the computer's disk, and adds it to a container's settings and labels.
func (p *Provider) attachDisk(ctx context.Context, spec provider.Spec, host *container.HostConfig, labels map[string]string) error {
	// No one file can then pass the limit, however quickly it is written.
	var largest int64
	for _, m := range spec.Mounts() {
		largest = max(largest, m.Bytes, spec.SharedMemoryBytes())
	}
	host.Ulimits = append(host.Ulimits, &container.Ulimit{Name: "fsize", Soft: largest, Hard: largest})
	disk := spec.Disk
	if disk == nil {
		host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Target: layout.Workspace}}
		return nil
	}
	workspace, err := p.readyDisk(ctx, spec)
	if err != nil {
		return err
	}
	labels[labelDisk] = disk.Name
	if workspace.Options["size"] == "" {
		labels[labelMeter] = strconv.FormatInt(spec.Sandbox.GetWorkspaceBytes(), 10)
	}
	host.Mounts = []mount.Mount{p.mountOf(disk.Name, disk.Name, layout.Workspace)}
	if disk.Base == "" {
		return nil
	}
	// `docker volume prune` would take the overlay's parts from under a turn, unless a container has them.
	// They are mounted where only root can enter.
	parts := []struct{ disk, volume string }{
		{disk.Base, disk.Base},
		{disk.Name, disk.Name + upperSuffix},
		{disk.Name, disk.Name + workSuffix},
	}
	for i, part := range parts {
		held := p.mountOf(part.disk, part.volume, fmt.Sprintf("%s/layer-%d", layout.Sealed, i))
		held.ReadOnly = true
		host.Mounts = append(host.Mounts, held)
	}
	return nil
}

// mountOf mounts one of a disk's volumes as it is. Should the engine have to make it, it gets the labels by which it is swept.
func (p *Provider) mountOf(disk, name, target string) mount.Mount {
	return mount.Mount{Type: mount.TypeVolume, Source: name, Target: target, VolumeOptions: &mount.VolumeOptions{NoCopy: true, Labels: p.diskLabels(disk)}}
}

func (p *Provider) diskLabels(disk string) map[string]string {
	labels := p.labels()
	labels[labelDisk] = disk
	return labels
}

// readyDisk returns the volume that is to be the workspace.
func (p *Provider) readyDisk(ctx context.Context, spec provider.Spec) (volume.Volume, error) {
	disk := spec.Disk
	switch {
	case disk.IsParked:
		if err := p.removeEarlierComputers(ctx, spec); err != nil {
			return volume.Volume{}, err
		}
		return p.findVolume(ctx, disk.Name)
	case (disk.IsBase || disk.Base != "") && p.lacksOverlays.Load():
		return volume.Volume{}, failure.New(failure.ComputerFailed, "the Docker engine cannot mount an overlay as a volume")
	case disk.Base != "":
		return p.makeOverlay(ctx, spec)
	}
	made, err := p.makeLimitedVolume(ctx, disk.Name, spec.Mounts()[0].DiskBytes())
	if err != nil {
		return made, err
	}
	return made, p.giveToWorkload(ctx, spec, disk.Name)
}

// removeEarlierComputers makes sure that no retired computer of the session still has the disk.
func (p *Provider) removeEarlierComputers(ctx context.Context, spec provider.Spec) error {
	found, err := p.engine.ContainerList(ctx, container.ListOptions{All: true, Filters: p.own(filters.Arg("label", labelDisk+"="+spec.Disk.Name))})
	if err != nil {
		return fmt.Errorf("list the disk's containers: %w", err)
	}
	for _, c := range found {
		// One that began as a spare has no generation, and was the first.
		generation, _ := strconv.Atoi(c.Labels[labelGeneration])
		if generation > int(spec.Generation) {
			return &provider.Lost{}
		}
		if name := computerOf(c); name != spec.Name {
			if err := p.Destroy(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// findVolume returns a *provider.Lost for one that has been removed.
func (p *Provider) findVolume(ctx context.Context, name string) (volume.Volume, error) {
	found, err := p.engine.VolumeInspect(ctx, name)
	if cerrdefs.IsNotFound(err) {
		return found, &provider.Lost{}
	} else if err != nil {
		return found, fmt.Errorf("inspect volume: %w", err)
	}
	return found, nil
}

// makeVolume makes one of a disk's volumes, or finds it.
func (p *Provider) makeVolume(ctx context.Context, disk, name string, options map[string]string) (volume.Volume, error) {
	made, err := p.engine.VolumeCreate(ctx, volume.CreateOptions{Name: name, Driver: "local", DriverOpts: options, Labels: p.diskLabels(disk)})
	if err != nil {
		return made, fmt.Errorf("create volume: %w", err)
	}
	return made, nil
}

// makeLimitedVolume has the file system enforce the size where it can, which is on XFS with project quotas.
func (p *Provider) makeLimitedVolume(ctx context.Context, disk string, size int64) (volume.Volume, error) {
	if !p.lacksQuotas.Load() {
		made, err := p.makeVolume(ctx, disk, disk, map[string]string{"size": strconv.FormatInt(size, 10)})
		if !answered(err) {
			return made, err
		}
	}
	made, err := p.makeVolume(ctx, disk, disk, nil)
	if err == nil {
		p.lacksQuotas.Store(true)
	}
	return made, err
}

// makeOverlay lays an empty disk over its base. With its two options, a directory
// of the base can be renamed and its hard links stay one file, as on any other disk.
func (p *Provider) makeOverlay(ctx context.Context, spec provider.Spec) (volume.Volume, error) {
	disk := spec.Disk
	lower, err := p.findVolume(ctx, disk.Base)
	if err != nil {
		return lower, err
	}
	upper, err := p.makeVolume(ctx, disk.Name, disk.Name+upperSuffix, nil)
	if err != nil {
		return upper, err
	}
	work, err := p.makeVolume(ctx, disk.Name, disk.Name+workSuffix, nil)
	if err != nil {
		return work, err
	}
	if err := p.giveToWorkload(ctx, spec, upper.Name); err != nil {
		return upper, err
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,redirect_dir=on,index=on", lower.Mountpoint, upper.Mountpoint, work.Mountpoint)
	return p.makeVolume(ctx, disk.Name, disk.Name, map[string]string{"type": "overlay", "device": "overlay", "o": options})
}

// isOverlayRefusal tells an engine that can mount no overlay from one overlay that cannot be mounted,
// as when its base has been removed or the host's disk is full.
func isOverlayRefusal(err error) bool {
	has := func(words string) bool { return strings.Contains(err.Error(), words) }
	return has("failed to mount local volume") && slices.ContainsFunc([]string{"operation not permitted", "permission denied", "invalid argument", "no such device"}, has)
}

// giveToWorkload makes the workload the owner of a new volume. The engine has only one way to do that: a
// volume takes the owner and the content of the directory that it first covers. An image may have files in its
// workspace, which no session should get. So a container that never starts has the volume cover an empty directory.
func (p *Provider) giveToWorkload(ctx context.Context, spec provider.Spec, name string) error {
	covering := p.mountOf(spec.Disk.Name, name, layout.Runtime)
	covering.VolumeOptions.NoCopy = false
	config := &container.Config{Image: spec.Sandbox.GetImage(), Entrypoint: []string{layout.Guest}, Labels: p.assistantLabels(spec.Name)}
	_, err := p.engine.ContainerCreate(ctx, config, &container.HostConfig{NetworkMode: "none", Mounts: []mount.Mount{covering}}, nil, nil, spec.Name+seedSuffix)
	if err != nil {
		// After a conflict, Create tries again. A container that an earlier caller has left must not be in its way.
		_ = p.remove(ctx, spec.Name+seedSuffix)
		return fmt.Errorf("prepare volume: %w", err)
	}
	return p.remove(ctx, spec.Name+seedSuffix)
}

// ListDisks implements provider.DiskKeeper.
func (p *Provider) ListDisks(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	found, err := p.engine.VolumeList(ctx, volume.ListOptions{Filters: p.own(filters.Arg("label", labelDisk))})
	if err != nil {
		return nil, fmt.Errorf("list volumes: %w", err)
	}
	var names []string
	for _, v := range found.Volumes {
		names = append(names, v.Labels[labelDisk])
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// DestroyDisk implements provider.DiskKeeper. The engine refuses while a container has the disk.
func (p *Provider) DestroyDisk(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, removeDiskTimeout)
	defer cancel()
	found, err := p.engine.VolumeList(ctx, volume.ListOptions{Filters: p.own(filters.Arg("label", labelDisk+"="+name))})
	if err != nil {
		return fmt.Errorf("list volumes: %w", err)
	}
	for _, v := range found.Volumes {
		if err := p.engine.VolumeRemove(ctx, v.Name, false); err != nil && !cerrdefs.IsNotFound(err) {
			return fmt.Errorf("remove volume: %w", err)
		}
	}
	return nil
}
