package stack

import (
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/memory"
)

// divideMemory fills in the memory setting of each service that runs here and has none, and
// returns the sum of all their settings. Those services share equally what the others
// leave of the cgroup's limit. A limit of 0 is none, and each then gets the default.
func divideMemory(cfg *configv1.Config, runsHere func(service string) bool, cgroupLimit int64) (total int64) {
	section := yamlproto.Section(&cfg.Memory)
	settings := map[string]*int64{
		Checkpointd: &section.CheckpointdBytes, Sandboxd: &section.SandboxdBytes, Queue: &section.QueueBytes,
		Coordinator: &section.CoordinatorBytes, Gateway: &section.GatewayBytes,
	}
	var unset []*int64
	for service, setting := range settings {
		if !runsHere(service) {
			continue
		}
		total += *setting
		if *setting == 0 {
			unset = append(unset, setting)
		}
	}
	left := cgroupLimit - total
	for _, setting := range unset {
		*setting = memory.Default
		if cgroupLimit > 0 {
			*setting = max(left/int64(len(unset)), memory.Least)
		}
		total += *setting
	}
	return total
}

// Memory returns the sum of the memory settings of the services in this process.
func (s *Stack) Memory() int64 { return s.memory }
