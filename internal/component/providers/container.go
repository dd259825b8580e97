package providers

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// DefaultImage is the tag that `turnstead image build` makes.
const DefaultImage = "turnstead-sandbox:local"

// DefaultShmBytes is enough shared memory for a browser.
const DefaultShmBytes = 256 * yamlproto.MiB

const (
	// defaultFreeMemory is what processes get by default with every mount full.
	defaultFreeMemory = 2 * yamlproto.GiB
	// minFreeMemory is enough for a harness to run a tool.
	minFreeMemory = 128 * yamlproto.MiB
	minProcesses  = 64
	// defaultDiskBytes is the size of a workspace on disk, which takes only what it holds.
	defaultDiskBytes = 20 * yamlproto.GiB
)

var (
	networks = []string{"none", "isolated"}
	storages = []string{"memory", "disk"}
)

// OnDisk reports whether a sandbox's workspace is on its node's disk. Its other mounts are always in memory.
func OnDisk(s *configv1.Sandbox) bool { return s.GetWorkspaceStorage() == "disk" }

// applyContainerDefaults is for any provider that runs an image within limits.
func applyContainerDefaults(s *configv1.Sandbox) {
	s.Network = cmp.Or(strings.ToLower(s.Network), "none")
	yamlproto.SetDefault(&s.Image, DefaultImage)
	yamlproto.SetDefault(&s.Cpus, 2)
	yamlproto.SetDefault(&s.MaxProcesses, 1024)
	yamlproto.SetDefault(&s.TmpBytes, 512*yamlproto.MiB)
	yamlproto.SetDefault(&s.HomeBytes, 1*yamlproto.GiB)
	yamlproto.SetDefault(&s.ShmBytes, DefaultShmBytes)
	yamlproto.SetDefault(&s.MemoryBytes, mountBytes(s)+defaultFreeMemory)
}

// mountBytes is the memory that must be set aside for files. Programs use /dev/shm as working
// memory, so up to its default size it counts as theirs, and only the rest counts here.
func mountBytes(s *configv1.Sandbox) int64 {
	others := s.RuntimeBytes + s.TmpBytes + s.HomeBytes + max(s.ShmBytes-DefaultShmBytes, 0)
	if OnDisk(s) {
		return others
	}
	return s.WorkspaceBytes + others
}

func checkContainer(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	r.OneOf(path+".network", s.Network, networks)
	if s.WorkspaceStorage != "" {
		r.OneOf(path+".workspace_storage", s.WorkspaceStorage, storages)
	}
	if s.Cpus < 0.01 {
		r.Complain(path+".cpus", "too small: write 0.01 or more")
	}
	if s.MaxProcesses < minProcesses {
		r.Complain(path+".max_processes", "too few for a harness, whose threads count too: write %d or more", minProcesses)
	}
	checkMount(r, path+".tmp_bytes", s.TmpBytes)
	checkMount(r, path+".home_bytes", s.HomeBytes)
	checkMount(r, path+".shm_bytes", s.ShmBytes)
	if need := mountBytes(s) + minFreeMemory; s.MemoryBytes < need {
		settings := "runtime_bytes, tmp_bytes and home_bytes"
		if !OnDisk(s) {
			settings = "workspace_bytes, " + settings
		}
		if s.ShmBytes > DefaultShmBytes {
			settings = "shm_bytes, " + settings
		}
		r.Complain(path+".memory_bytes",
			"%s cannot hold the mounts, which live in memory and add up to %s: raise it to %s or more, or lower %s",
			yamlproto.FormatBytes(s.MemoryBytes), yamlproto.FormatBytes(mountBytes(s)), yamlproto.FormatBytes(need), settings)
	}
}
