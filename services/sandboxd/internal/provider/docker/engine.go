package docker

import (
	"context"
	"fmt"
	"strings"

	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"
)

const (
	// An engine with less memory than smallBytes is small: the 32 runs that a coordinator takes
	// by default would exhaust it. A larger one keeps the usual capacity, since most of its
	// computers are then idle, and an idle one needs little beyond its files.
	smallBytes = 16 << 30
	// systemBytes is left to the host and the services.
	systemBytes = 1 << 30
	// busyBytes is allowed for a harness, its guest, a small workspace and light tools.
	busyBytes = 512 << 20
)

// roomIn returns the Room of an engine with this much memory, which is 0 if the engine does not say.
func roomIn(memory int64) int32 {
	if memory <= 0 || memory >= smallBytes {
		return 0
	}
	return busyIn(memory)
}

// busyIn returns how many busy computers fit in this much memory, and at least one.
func busyIn(memory int64) int32 { return int32(max(1, (memory-systemBytes)/busyBytes)) }

// refusePodman fails for Podman, which serves Docker's API but cannot be a node. It refuses
// the options of a sandbox's mounts, and its id changes, so a restart would lose every computer.
func refusePodman(ctx context.Context, engine *client.Client) error {
	version, err := engine.ServerVersion(ctx)
	if err != nil {
		return fmt.Errorf("the Docker engine at %s does not give its version (%w); restart it", engine.DaemonHost(), err)
	}
	for _, component := range version.Components {
		if strings.HasPrefix(component.Name, "Podman") {
			return fmt.Errorf("the engine at %s is Podman %s, which cannot run Turnstead's sandboxes; point DOCKER_HOST at a Docker engine, or use `provider: kubernetes`",
				engine.DaemonHost(), component.Version)
		}
	}
	return nil
}

// adviceFor returns the remedy for an engine that is known to refuse the guest, or else "".
// A sandbox may not gain privileges, and the snap's AppArmor profile then lets it run no program.
func adviceFor(info system.Info) string {
	if strings.HasPrefix(info.DockerRootDir, "/var/snap/") || strings.HasPrefix(info.OperatingSystem, "Ubuntu Core") {
		return "this is Docker's snap, which runs no container that has no-new-privileges; run `sudo snap remove docker`, and install the package docker.io or docker-ce"
	}
	return ""
}
