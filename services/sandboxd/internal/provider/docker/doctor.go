package docker

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// The host counts the inotify instances and watches of all computers against one user, UID 1000.
const (
	// instancesEach is what an idle computer holds.
	instancesEach = 2
	// watchesEach allows for a workspace with its dependencies. Each directory takes one.
	watchesEach = 2000
)

func runDoctor(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	client, err := engine.ConnectWithin(ctx, s.Patience)
	if r.Failed(err) {
		return
	}
	defer func() { _ = client.Close() }()
	// As an installation of its own, it is out of reach of every sandboxd's sweep.
	p, err := New(ctx, client, s.Config.GetNamespace(), "doctor-"+rand.Text(), slog.New(slog.DiscardHandler))
	if r.Failed(err) {
		return
	}
	r.Pass("the engine at %s answers", client.DaemonHost())
	if len(p.unenforced) > 0 {
		r.Warn("the engine cannot limit a sandbox's %s: enable its cgroup controllers", strings.Join(p.unenforced, " or "))
	}
	capacity := p.node.Capacity(s.Config)
	checkMemory(r, p.memory, capacity, agents)
	trial.Images(ctx, r, p, agents)
	checkInotify(ctx, r, p, capacity, agents[0])
}

func checkMemory(r *doctor.Report, memory int64, capacity int32, agents []*configv1.AgentSpec) {
	if memory <= 0 {
		r.Skip("the engine does not say how much memory it has")
		return
	}
	if fit := busyIn(memory); capacity > fit {
		r.Warn("the engine may hold %d computers, but its %s of memory has room for at most %d busy ones: set nodes.max_computers to what your work needs",
			capacity, gibibytes(memory), fit)
	} else {
		r.Pass("the engine has %s of memory, and may hold %d computers", gibibytes(memory), capacity)
	}
	for _, agent := range agents {
		if limit := agent.GetSandbox().GetMemoryBytes(); limit > memory {
			r.Warn("a computer of %s may use %s, so it alone can exhaust the engine's %s: give the engine more memory, or lower sandbox.memory_bytes and the mounts",
				agent.GetId(), gibibytes(limit), gibibytes(memory))
			// Agents mostly share their limit, so one warning serves for all.
			return
		}
	}
}

func gibibytes(n int64) string { return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30)) }

// checkInotify reads the limits in a computer, since the engine's kernel need not be this machine's.
func checkInotify(ctx context.Context, r *doctor.Report, p *Provider, capacity int32, agent *configv1.AgentSpec) {
	agent = proto.CloneOf(agent)
	agent.Sandbox.Network = "none"
	agent.Sandbox.AllowHosts = nil
	var instances, watches int64
	result, err := trial.Command(ctx, p, agent, "cd /proc/sys/fs/inotify && cat max_user_instances max_user_watches")
	if err == nil {
		_, err = fmt.Sscan(result.GetContent(), &instances, &watches)
	}
	if err != nil {
		r.Skip("the host's inotify limits were not checked, since no computer could read them")
		return
	}
	reportInotify(r, instances, watches, int64(capacity))
}

func reportInotify(r *doctor.Report, instances, watches, capacity int64) {
	var settings []string
	// Each remedy is twice the need, since tools and the host's own UID 1000 take their share.
	if need := instancesEach * capacity; instances < need {
		settings = append(settings, fmt.Sprintf("fs.inotify.max_user_instances=%d", 2*need))
	}
	if need := watchesEach * capacity; watches < need {
		settings = append(settings, fmt.Sprintf("fs.inotify.max_user_watches=%d", 2*need))
	}
	if len(settings) == 0 {
		r.Pass("the host's inotify limits are enough for %d computers", capacity)
		return
	}
	r.Warn("the host's inotify limits (%d instances, %d watches) are low for %d computers, and one that gets none reads all its files at each checkpoint: "+
		"run `sysctl -w %s` on the engine's host, and keep that in /etc/sysctl.d", instances, watches, capacity, strings.Join(settings, " "))
}
