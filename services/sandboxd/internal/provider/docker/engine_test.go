package docker

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/system"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

func parse(t *testing.T, yaml string) *configv1.Config {
	t.Helper()
	cfg, err := config.Parse("test.yaml", []byte("agents: [{id: a, harness: claude}]\n"+yaml))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestASmallEngineIsOfferedFewComputers(t *testing.T) {
	for memory, want := range map[int64]int32{0: 128, 900 << 20: 1, 2 << 30: 2, 7900 << 20: 13, 15900 << 20: 29, 64 << 30: 128} {
		node := provider.Node{Room: roomIn(memory)}
		if got := node.Capacity(parse(t, "")); got != want {
			t.Errorf("an engine with %d MiB is offered %d computers, want %d", memory>>20, got, want)
		}
		if got := node.Capacity(parse(t, "nodes: {max_computers: 200}")); got != 200 {
			t.Errorf("an engine with %d MiB is offered %d computers, where the config says 200", memory>>20, got)
		}
	}
}

func TestTheSnapIsNamed(t *testing.T) {
	for root, isSnap := range map[string]bool{"/var/snap/docker/common/var-lib-docker": true, "/var/lib/docker": false} {
		lost := &provider.Lost{
			ExitCode: 1, Stderr: "exec /usr/local/bin/turnstead-guest: operation not permitted\n", Advice: adviceFor(system.Info{DockerRootDir: root}),
		}
		got := lost.AtStart("image")
		if strings.Contains(got.Message, "snap remove") != isSnap || strings.Contains(got.Message, "image build") || got.Retryable {
			t.Errorf("an engine in %s gave %+v", root, got)
		}
	}
}

func TestDoctorJudgesTheHost(t *testing.T) {
	agents := parse(t, "").GetAgents()
	for want, run := range map[string]func(*doctor.Report){
		"ok: enough for 64 computers":                         func(r *doctor.Report) { reportInotify(r, 128, 128_000, 64) },
		"warn: `sysctl -w fs.inotify.max_user_instances=512`": func(r *doctor.Report) { reportInotify(r, 128, 1<<20, 128) },
		"warn: `sysctl -w fs.inotify.max_user_watches=40000`": func(r *doctor.Report) { reportInotify(r, 128, 8192, 10) },
		"ok: 8.0 GiB of memory, and may hold 14":              func(r *doctor.Report) { checkMemory(r, 8<<30, 14, agents) },
		"warn: room for at most 14":                           func(r *doctor.Report) { checkMemory(r, 8<<30, 15, agents) },
		"warn: it alone can exhaust the engine's 4.0 GiB":     func(r *doctor.Report) { checkMemory(r, 4<<30, 6, agents) },
	} {
		check := doctor.Check{Timeout: time.Minute, Run: func(_ context.Context, r *doctor.Report) { run(r) }}
		var last doctor.Finding
		for last = range doctor.Run(t.Context(), &doctor.Subject{Config: parse(t, ""), Getenv: func(string) string { return "" }}, []doctor.Check{check}) {
		}
		status, text, _ := strings.Cut(want, ": ")
		if string(last.Status) != status || !strings.Contains(last.Message, text) {
			t.Errorf("got %+v, want %s", last, want)
		}
	}
}
