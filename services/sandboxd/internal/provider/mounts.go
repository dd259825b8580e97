package provider

import (
	"cmp"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// Mount is a directory that the workload can write to, with a bound on its size.
type Mount struct {
	// Name is a DNS label, for a provider that must name its volumes.
	Name  string
	Path  string
	Bytes int64
	// OnDisk is false for one in memory.
	OnDisk bool
}

// DiskBytes is the limit for a file system that counts directories too, which a checkpoint does not.
func (m Mount) DiskBytes() int64 { return m.Bytes + layout.DiskAllowance(m.Bytes) }

// Mounts lists the writable directories of the computer. A provider that makes
// file systems gives each an empty one of its own, and keeps the rest read-only.
func (s Spec) Mounts() []Mount {
	return []Mount{
		{Name: "workspace", Path: layout.Workspace, Bytes: s.Sandbox.GetWorkspaceBytes(), OnDisk: providers.OnDisk(s.Sandbox)},
		{Name: "runtime", Path: layout.Runtime, Bytes: s.Sandbox.GetRuntimeBytes()},
		{Name: "tmp", Path: layout.Tmp, Bytes: s.Sandbox.GetTmpBytes()},
		{Name: "home", Path: layout.Home, Bytes: s.Sandbox.GetHomeBytes()},
	}
}

// SharedMemoryBytes is the size of /dev/shm. In a rolling upgrade, a spec may come
// from a coordinator that does not know the setting.
func (s Spec) SharedMemoryBytes() int64 {
	return cmp.Or(s.Sandbox.GetShmBytes(), providers.DefaultShmBytes)
}
