//go:build integration

package sandboxd_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestWhatTheWorkloadSees(t *testing.T) {
	c := newWorld(t, small, func(cfg *configv1.Config) {
		cfg.GetAgents()[0].GetSandbox().Environment = map[string]string{"GREETING": "a b=c", "HTTP_PROXY": "http://127.0.0.1:1"}
	}).computer()
	const cgroup = "cd /sys/fs/cgroup; cat 2>/dev/null "
	probes := [][2]string{
		{"id -u; id -G; echo ~ $HOME $GREETING $(hostname)", "1000\n1000\n/home/agent /home/agent a b=c sandbox"},
		{"getent hosts sandbox | xargs; echo $USER $LOGNAME; df --output=size /dev/shm | tail -1 | xargs", "127.0.0.1 sandbox\nagent agent\n262144"},
		{"grep -E '^(CapBnd|NoNewPrivs|SigIgn)' /proc/self/status | cut -f2", "0000000000000000\n0000000000000000\n1"},
		{"touch /usr/x 2>&1 | grep -o Read-only", "Read-only"},
		{"for d in /workspace /runtime /tmp ~; do cp /bin/true $d/t && $d/t && df --output=size,itotal $d | tail -1; done | xargs", "8192 4096 8192 4096 32768 8192 8192 4096"},
		{"awk '$4 ~ /^rw/ && $2 !~ /^.(proc|dev|sys)/ {print $2, $3}' /proc/mounts | sort | xargs", "/home/agent tmpfs /runtime tmpfs /tmp tmpfs /workspace tmpfs"},
		{cgroup + "memory.max memory/memory.limit_in_bytes pids.max pids/pids.max | xargs", "536870912 96"},
		{cgroup + "cpu.max cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us | xargs", "150000 100000"},
		{"cat /sys/class/net/*/operstate | grep -c -w up; tail -n +2 /proc/net/route | wc -l", "0\n0"},
		{"cat /proc/1/environ /proc/1/mem 2>&1 | grep -c denied", "2"},
		{"cat /proc/self/oom_score_adj", "1000"},
		// The guest hangs up on a peer of the workload's user, so the bridge ends by itself.
		{"turnstead-guest connect < <(exec sleep 60 2>&-) | wc -c", "0"},
		{"turnstead-guest serve 2>&1 | grep -o refusing", "refusing"},
		{"for s in $(seq 64); do kill -$s 1; done; echo survived", "survived"},
	}
	prompt := ""
	for _, probe := range probes {
		prompt += "@run " + probe[0] + "\n"
	}
	o := c.turn(prompt + "@run env")
	calls := all(o, (*apiv1.RunEvent).GetToolCompleted)
	for i, probe := range probes {
		if got, _, _ := strings.Cut(calls[i].GetResult(), "\nShell cwd"); got != probe[1] {
			t.Errorf("%s\n got %q\nwant %q", probe[0], got, probe[1])
		}
	}
	wantText(t, o.GetContent(), "ANTHROPIC_BASE_URL=http://127.0.0.1:")
	for _, host := range []string{keyEnv, "DOCKER_HOST", string(c.fence.Secret), c.model.URL} {
		if strings.Contains(o.GetContent(), host) {
			t.Errorf("the environment holds %s", host)
		}
	}

	// The pattern travels in hex, so that the search does not find itself.
	search := func(text string) string {
		escaped := ""
		for _, b := range []byte(text) {
			escaped += `\x` + hex.EncodeToString([]byte{b})
		}
		return c.shell(fmt.Sprintf(`grep -rlsaP '%s' /workspace /runtime /tmp /home /etc /dev/shm /proc/[0-9]*/{environ,cmdline}`, escaped))
	}
	if search("turnstead-placeholder") == "" {
		t.Error("the search cannot find even the placeholder")
	}
	found := c.inspect()
	if where := search(key); where != "" || strings.Contains(fmt.Sprint(found.Config, o.events), key) {
		t.Errorf("the key is in the sandbox (%s), its settings or its events", where)
	}
	if got := c.model.Requests()[0].Header.Get("X-Api-Key"); got != key {
		t.Errorf("the model got the key %q", got)
	}
	if labels := found.Config.Labels; labels["turnstead.session"] != c.sessionID() || labels["turnstead.generation"] != "7" ||
		labels["turnstead.namespace"] != c.cfg.GetNamespace() || labels["turnstead.installation"] != c.db.Installation.String() {
		t.Errorf("labels %v", labels)
	}
	if host := found.HostConfig; host.MemorySwap != host.Memory || host.NetworkMode != "none" || host.LogConfig.Config["max-size"] == "" {
		t.Errorf("host settings %+v", host)
	}
}

func TestShortages(t *testing.T) { eachDriver(t, testShortages) }

func testShortages(t *testing.T, d driver) {
	first := d.computer(t, small, func(cfg *configv1.Config) { cfg.GetAgents()[0].GetSandbox().MaxProcesses = 128 })
	first.turn("@run echo saved > kept")
	_, data := first.save()
	// Each turn on a new computer is the one that follows a failure.
	c := first
	for _, test := range []struct {
		script, setting string
		reason          failure.Reason
	}{
		{"head -c 700M /dev/zero | tail >/dev/null", "sandbox.memory_bytes", failure.OutOfMemory},
		{"sh -c 'trap \"kill \\$all\" EXIT; for i in $(seq 150); do sleep 60 & all=\"$all $!\"; done' >/dev/null 2>&1", "sandbox.max_processes", failure.OutOfProcesses},
		{"cat /dev/zero > /tmp/fill", "sandbox.tmp_bytes", failure.WorkspaceFull},
	} {
		// A harness that outlives the shortage finishes its turn, with a warning.
		o := c.turn("@run " + test.script + "\n@say over")
		if !o.warnedOf(string(test.reason) + ": ") {
			t.Errorf("%s gave the warnings %q", test.script, o.warningTexts())
		}
		wantText(t, fmt.Sprint(o.warningTexts()), test.setting)
		c.save()
		if o := c.turn("@run : > /tmp/fill; cat kept"); !strings.HasSuffix(o.GetContent(), "saved") || len(o.warningTexts()) > 0 {
			t.Errorf("the turn after %s gave %v", test.reason, o.events)
		}
		wantReason(t, c.try("@run "+test.script+"; kill -9 $PPID").err(), test.reason, test.setting)
		c = first.cold(data)
	}
	wantReason(t, c.try("@run cat /dev/zero > fill\n@say over").err(), failure.WorkspaceFull, "sandbox.workspace_bytes")
	wantReason(t, first.cold(data).command(&apiv1.Command{Script: "cat /dev/zero > fill"}).err(), failure.WorkspaceFull, "sandbox.workspace_bytes")
	if o := first.cold(data).turn("@run ls"); o.GetContent() != "kept" {
		t.Errorf("the turn after a full workspace gave %v", o.TurnResult)
	}
}

func TestRelayFromInside(t *testing.T) {
	c := newWorld(t).computer()
	post := func(target, body string) string {
		return c.shell(fmt.Sprintf(`exec 3<>/dev/tcp/127.0.0.1/17421
			printf 'POST %s HTTP/1.1\r\nHost: elsewhere\r\nContent-Length: %d\r\n\r\n%%s' '%s' >&3; cat <&3`, target, len(body), body))
	}
	const call = `{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}]}`
	wantText(t, post("/v1/messages", call), "HTTP/1.1 403")
	c.setPhase("started")
	wantText(t, post("/v1/files", call), "HTTP/1.1 404")
	wantText(t, post("/v1/messages", `{"tools":[{"type":"web_fetch_20250910"}]}`), "HTTP/1.1 400", "past the sandbox")
	if n := len(c.model.Requests()); n != 0 {
		t.Fatalf("%d refused requests reached the model", n)
	}
	wantText(t, post("/v1/messages", call), "HTTP/1.1 200", "message_stop")
	c.openTicket()
	c.setPhase("idle")
	wantText(t, post("/v1/messages", call), "HTTP/1.1 403")
}
