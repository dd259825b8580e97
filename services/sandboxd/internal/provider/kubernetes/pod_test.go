package kubernetes

import (
	"maps"
	"slices"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

func TestPodHasTheMountsOfItsSpec(t *testing.T) {
	spec := provider.Spec{Name: "c", Sandbox: &configv1.Sandbox{WorkspaceBytes: 1 << 20, RuntimeBytes: 2 << 20, TmpBytes: 3 << 20, HomeBytes: 4<<20 - 1}}
	pod := new(Provider).pod(spec, "keys").Spec

	limits := map[string]int64{}
	for _, volume := range pod.Volumes {
		limits[volume.Name] = volume.EmptyDir.SizeLimit.Value()
	}
	got := map[string]int64{}
	for _, mount := range pod.Containers[0].VolumeMounts {
		got[mount.MountPath] = limits[mount.Name]
		if mount.SubPath != "" && !slices.Contains(pod.InitContainers[0].Args, mount.MountPath) {
			t.Errorf("the init container does not prepare %s", mount.MountPath)
		}
	}
	// The size of the home directory is rounded up to a page, and /dev/shm has its default.
	want := map[string]int64{"/workspace": 1 << 20, "/runtime": 2 << 20, "/tmp": 3 << 20, "/home/agent": 4 << 20, "/dev/shm": 256 << 20}
	if !maps.Equal(got, want) {
		t.Errorf("the guest has the mounts %v, want %v", got, want)
	}
}
