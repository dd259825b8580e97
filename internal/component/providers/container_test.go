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
