package stack

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func TestServicesShareTheirCgroup(t *testing.T) {
	const MiB = config.MiB
	for name, c := range map[string]struct {
		here        []string
		set, want   *configv1.Memory
		cgroup, sum int64
	}{
		"no limit":  {[]string{Gateway, Queue}, nil, &configv1.Memory{GatewayBytes: 512 * MiB, QueueBytes: 512 * MiB}, 0, 1024 * MiB},
		"alone":     {[]string{Gateway}, &configv1.Memory{QueueBytes: 99 * MiB}, &configv1.Memory{GatewayBytes: 300 * MiB, QueueBytes: 99 * MiB}, 300 * MiB, 300 * MiB},
		"a setting": {[]string{Gateway}, &configv1.Memory{GatewayBytes: 200 * MiB}, &configv1.Memory{GatewayBytes: 200 * MiB}, 300 * MiB, 200 * MiB},
		"the rest": {
			[]string{Gateway, Queue, Sandboxd}, &configv1.Memory{GatewayBytes: 600 * MiB},
			&configv1.Memory{GatewayBytes: 600 * MiB, QueueBytes: 200 * MiB, SandboxdBytes: 200 * MiB}, 1000 * MiB, 1000 * MiB,
		},
	} {
		cfg := &configv1.Config{Memory: c.set}
		sum := divideMemory(cfg, func(service string) bool { return slices.Contains(c.here, service) }, c.cgroup)
		if !proto.Equal(cfg.Memory, c.want) || sum != c.sum {
			t.Errorf("%s: got %v with the sum %d, want %v with %d", name, cfg.Memory, sum, c.want, c.sum)
		}
	}
}
