//go:build integration && failpoints

package chaos

import (
	"context"
	"math/rand/v2"
	"testing"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"

	"github.com/turnstead/turnstead/test/dockertest"
)

// parkedDisks selects those that have no computer, and that a run would be given.
const parkedDisks = `SELECT d.name FROM turnstead.disks d JOIN turnstead.bindings b USING (session_uid, checkpoint_id) JOIN turnstead.sessions s ON s.uid = d.session_uid
WHERE d.retired_at IS NULL AND NOT EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name AND c.retired_at IS NULL)`

func (c *cluster) volumes() []*volume.Volume {
	label := filters.Arg("label", dockertest.NamespaceLabel+"="+c.namespace)
	return must(c.docker.VolumeList(context.Background(), volume.ListOptions{Filters: filters.NewArgs(label)})).Volumes
}

// removeParkedDisk does as `docker volume prune` would. The engine refuses if a container has the disk by then.
func (c *cluster) removeParkedDisk(random *rand.Rand) {
	if parked := c.texts(parkedDisks); len(parked) > 0 {
		name := pick(random, parked)
		if c.docker.VolumeRemove(context.Background(), name, false) == nil {
			c.noteFault("remove a parked disk", name)
		}
	}
}

// meddle returns what a client calls between two rounds. Of each four parked disks that it
// finds, it changes one, removes one, and leaves two for their sessions' next runs.
func (c *cluster) meddle() func(*story) {
	found := 0
	return func(s *story) {
		parked := c.texts(parkedDisks+" AND s.id = $1", s.id)
		if len(parked) == 0 {
			return
		}
		found++
		switch found % 4 {
		case 2:
			spoilt := c.spoilParkedDisk(s)
			if spoilt {
				c.note(diskSpoilt)
			}
		case 3:
			var err error
			// The engine refuses until the container of the session's last run is gone.
			eventually(func() bool {
				err = c.docker.VolumeRemove(context.Background(), parked[0], false)
				return !cerrdefs.IsConflict(err)
			})
			if err == nil {
				c.note(diskRemoved)
			}
		}
	}
}

// spoilParkedDisk changes a byte of the blob on an idle session's parked disk, and leaves its size and its time as they were.
func (c *cluster) spoilParkedDisk(s *story) (spoilt bool) {
	const script = "cp -p blob /tmp; tail -c +2 /tmp/blob >blob; head -c 1 /tmp/blob >>blob; touch -r /tmp/blob blob"
	ctx := context.Background()
	for _, name := range c.texts(parkedDisks+" AND s.id = $1", s.id) {
		found, err := c.docker.VolumeInspect(ctx, name)
		if err != nil {
			continue
		}
		// Mounted by its path, a volume that another fault has just removed is not made anew.
		host := &container.HostConfig{NetworkMode: "none", Mounts: []mount.Mount{{Type: mount.TypeBind, Source: found.Mountpoint, Target: "/workspace"}}}
		created, err := c.docker.ContainerCreate(ctx, &container.Config{Image: dockertest.Image(c.t), Cmd: []string{"bash", "-ec", script}}, host, nil, nil, "")
		if err != nil {
			continue
		}
		if c.docker.ContainerStart(ctx, created.ID, container.StartOptions{}) == nil {
			exited, failed := c.docker.ContainerWait(ctx, created.ID, container.WaitConditionNotRunning)
			select {
			case exit := <-exited:
				spoilt = exit.StatusCode == 0
			case err := <-failed:
				c.t.Errorf("wait for the change to %s: %v", name, err)
			}
		}
		must(0, c.docker.ContainerRemove(ctx, created.ID, container.RemoveOptions{Force: true}))
	}
	return spoilt
}

func TestAChangedDiskIsNeverRunOn(t *testing.T) {
	c := newClusterWithShortcuts(t)
	s := c.newStory(claudeLeads)
	random := rand.New(rand.NewPCG(*seed, 0))
	if !eventually(func() bool {
		c.round(s, random)
		return c.spoilParkedDisk(s)
	}) {
		t.Fatal("no disk was parked")
	}
	c.follow(s, c.submit(s, ""))
	c.finish(s)
}
