package providers

// Docker makes each computer a container on a Docker engine.
var Docker = &Provider{
	Name:          "docker",
	ApplyDefaults: applyContainerDefaults,
	Check:         checkContainer,
	// An inode costs memory even if its file is empty.
	Inodes: func(mountBytes int64) int64 { return min(max(mountBytes/4096, 4096), 900_000) },
}
