package providers_test

import (
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/config"
)

func TestSharedMemory(t *testing.T) {
	for _, test := range []struct {
		settings    string
		shm, memory int64
		complaint   string
	}{
		{settings: "", shm: 256 << 20, memory: 7 << 30},
		// This is the least memory that the default mounts allow.
		{settings: "memory_bytes: 5248MiB", shm: 256 << 20, memory: 5248 << 20},
		{settings: "shm_bytes: 64MiB", shm: 64 << 20, memory: 7 << 30},
		{settings: "shm_bytes: 1280MiB", shm: 1280 << 20, memory: 8 << 30},
		{settings: "shm_bytes: 1GiB, memory_bytes: 5248MiB", complaint: "or lower shm_bytes"},
		{settings: "shm_bytes: 256", complaint: "with its unit"},
	} {
		for _, provider := range []string{"docker", "kubernetes"} {
			text := "agents: [{id: a, harness: claude, sandbox: {provider: " + provider + ", " + test.settings + "}}]"
			cfg, err := config.Parse("t.yaml", []byte(text))
			if err != nil {
				if test.complaint == "" || !strings.Contains(err.Error(), test.complaint) {
					t.Errorf("%s: got %v, want %q", text, err, test.complaint)
				}
				continue
			}
			sandbox := cfg.GetAgents()[0].GetSandbox()
			if sandbox.GetShmBytes() != test.shm || sandbox.GetMemoryBytes() != test.memory {
				t.Errorf("%s: got %v", text, sandbox)
			}
		}
	}
}

func TestStorageAndSpares(t *testing.T) {
	const day = 24 * 3600
	for _, test := range []struct {
		settings                 string
		workspace, memory, saved int64
		parked                   float64
		complaint                string
	}{
		{settings: "workspace_storage: Memory", workspace: 3 << 30, memory: 7 << 30, saved: 2 << 30},
		{settings: "workspace_storage: ' DISK '", workspace: 20 << 30, memory: 4 << 30, saved: 20 << 30, parked: day},
		{settings: "workspace_storage: disk, workspace_bytes: 1GiB, parked_seconds: 0", workspace: 1 << 30, memory: 4 << 30, saved: 2 << 30},
		{settings: "workspace_storage: disk, parked_seconds: 2d, memory_bytes: 3GiB", workspace: 20 << 30, memory: 3 << 30, saved: 20 << 30, parked: 2 * day},
		{settings: "provider: kubernetes, workspace_storage: disk, spare_computers: 2", workspace: 20 << 30, memory: 4 << 30, saved: 20 << 30},
		{settings: "workspace_storage: ssd", complaint: "write memory or disk"},
		{settings: "parked_seconds: 1h", complaint: "set `workspace_storage: disk`"},
		{settings: "spare_computers: -1", complaint: "0 or more"},
		{settings: "workspace_storage: disk, memory_bytes: 1GiB", complaint: "or lower runtime_bytes, tmp_bytes and home_bytes"},
		{settings: "provider: kubernetes, workspace_storage: disk, parked_seconds: 1h", complaint: "applies only to `provider: docker`"},
		{settings: "provider: kubernetes, pod: {request_disk_bytes: 1GiB}", complaint: "applies only to `workspace_storage: disk`"},
		{settings: "provider: agentcore, spare_computers: 1", complaint: "spare_computers: cannot be honoured"},
	} {
		cfg, err := config.Parse("t.yaml", []byte("agents: [{id: a, harness: claude, sandbox: {"+test.settings+"}}]"))
		if err != nil || test.complaint != "" {
			if err == nil || test.complaint == "" || !strings.Contains(err.Error(), test.complaint) {
				t.Errorf("%s: got %v, want %q", test.settings, err, test.complaint)
			}
			continue
		}
		s, saved := cfg.GetAgents()[0].GetSandbox(), cfg.GetCheckpoints().GetMaxBytes()
		if s.GetWorkspaceBytes() != test.workspace || s.GetMemoryBytes() != test.memory || s.GetParkedSeconds() != test.parked || saved != test.saved {
			t.Errorf("%s: got %v, and checkpoints of %d bytes", test.settings, s, saved)
		}
	}
}
