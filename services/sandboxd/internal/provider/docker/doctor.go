package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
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
	if at := slices.IndexFunc(agents, func(agent *configv1.AgentSpec) bool { return providers.OnDisk(agent.GetSandbox()) }); at >= 0 {
		checkDiskLimit(ctx, r, p, agents[at])
	}
}

// checkDiskLimit says how a workspace on disk is held to its size. If that is by measuring, it overfills a small one.
func checkDiskLimit(ctx context.Context, r *doctor.Report, p *Provider, agent *configv1.AgentSpec) {
	agent = proto.CloneOf(agent)
	agent.Sandbox.Network = "none"
	agent.Sandbox.WorkspaceBytes = 1 << 20
	disk := &provider.Disk{Name: "turnstead-doctor-" + strings.ToLower(rand.Text()[:12]) + "-disk"}
	defer func() { r.Failed(p.DestroyDisk(context.WithoutCancel(ctx), disk.Name)) }()
	c, err := trial.StartOnDisk(ctx, p, agent.GetSandbox(), disk)
	if r.Failed(err) {
		return
	}
	defer func() { r.Failed(c.Destroy(ctx)) }()
	if !p.lacksQuotas.Load() {
		r.Pass("a workspace on disk is held to workspace_bytes by a quota of the engine's file system")
		return
	}
	// The guest refuses to save this, which does not matter here.
	_, _ = c.Command(ctx, agent, "head -c 2000000 /dev/zero >large")
	metering, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = p.Meter(metering, c.Fence.GetComputer())
	if lost, _ := errors.AsType[*provider.Lost](p.Find(ctx, c.Fence.GetComputer())); lost != nil && lost.DiskFull {
		r.Pass("a workspace on disk is held to workspace_bytes by measuring: a computer that passes it is stopped (for a hard limit, keep the engine's data on XFS with project quotas)")
		return
	}
	r.Fail("nothing holds a workspace on disk to workspace_bytes (%v): %s, and check that the engine lets one container see another's processes",
		cmp.Or(err, errors.New("the meter did not stop a computer that was over it")), trial.Rebuild)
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
