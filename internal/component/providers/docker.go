package providers

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Docker makes each computer a container on a Docker engine.
var Docker = &Provider{
	Name:          "docker",
	OwnKeys:       []protoreflect.Name{"parked_seconds"},
	HasDisks:      true,
	ApplyDefaults: applyDockerDefaults,
	Check:         checkDocker,
	// An inode costs memory even if its file is empty.
	Inodes: func(mountBytes int64) int64 { return min(max(mountBytes/4096, 4096), 900_000) },
}

const defaultParkedSeconds = 24 * 3600.0

func applyDockerDefaults(s *configv1.Sandbox) {
	applyContainerDefaults(s)
	if OnDisk(s) {
		yamlproto.SetDefault(&s.ParkedSeconds, new(defaultParkedSeconds))
	}
}

func checkDocker(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	checkContainer(r, s, path)
	if s.GetParkedSeconds() > 0 && !OnDisk(s) {
		r.Complain(path+".parked_seconds", "only a disk can be parked: set `workspace_storage: disk`, or remove this")
	}
}
