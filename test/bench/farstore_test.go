//go:build bench

package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/s3test"
)

const (
	storeDelay = 50 * time.Millisecond
	farBytes   = 1_000_000_000
	farRounds  = 3
)

// installOnS3 is install with a bucket for its store, which checkpointd reaches through the proxy.
func installOnS3(t *testing.T) (*installation, *s3test.Proxy) {
	proxy := s3test.Start(t).Proxy(t)
	others := slices.DeleteFunc(slices.Clone(stack.Services), func(service string) bool { return service == stack.Checkpointd })
	in := install(t, agents, others...)
	config := regexp.MustCompile(`file://[^"]*`).ReplaceAllLiteral(must(os.ReadFile(in.config)), []byte(proxy.URL("store")))
	must(0, os.WriteFile(in.config, config, 0o600))
	address := in.addresses[stack.Checkpointd]
	server := must(launch.Start(t.Context(), launch.Program(t), s3test.Environment,
		"serve", stack.Checkpointd, "--config", in.config, "--listen", address, "--advertise", address))
	in.servers[stack.Checkpointd] = server
	t.Cleanup(func() {
		if err := server.Stop(); err != nil || t.Failed() {
			t.Errorf("checkpointd ended with %v:\n%s", err, server.Log())
		}
	})
	return in, proxy
}

// saveNoise writes random bytes in a new computer, behind the guest's back: half as one file, and half as files
// of 32 kB. It measures the whole of a run that does nothing else than save them.
func (s *session) saveNoise(bytes int) float64 {
	s.command("true")
	s.awaitFreeze()
	id := s.computer().ID
	fill := fmt.Sprintf("cd /workspace && head -c %d /dev/urandom >large && mkdir many && head -c %[1]d /dev/urandom | split -a 4 -b 32000 - many/", bytes/2)
	output(tool(s.t, "docker", "unpause", id))
	output(tool(s.t, "docker", "exec", id, "sh", "-c", fill))
	return s.measure(true, s.command, "true")
}

func TestFarStore(t *testing.T) {
	saved := map[time.Duration]samples{}
	restored := map[time.Duration]samples{}
	// Each round has an installation of its own, since the server gives back no disk space while it runs.
	for round := range farRounds {
		t.Run(fmt.Sprint("round ", round+1), func(t *testing.T) {
			in, proxy := installOnS3(t)
			warmUp := in.session("claude")
			warmUp.saveNoise(farBytes / 10)
			warmUp.restore()
			warmUp.retire()
			for _, delay := range []time.Duration{storeDelay, 0} {
				proxy.SetDelay(delay)
				s := in.session("claude")
				proxy.TakeTraffic()
				saved[delay] = append(saved[delay], s.saveNoise(farBytes))
				written := proxy.TakeTraffic()
				restored[delay] = append(restored[delay], s.restore())
				last := len(saved[delay]) - 1
				t.Logf("with a delay of %v: saved in %.0f ms with %+v, restored in %.0f ms with %+v",
					delay, saved[delay][last], written, restored[delay][last], proxy.TakeTraffic())
				s.retire()
			}
			t.Logf("checkpointd's peak: %.0f MiB", memory(in.servers[stack.Checkpointd].Pid(), "VmHWM"))
		})
	}
	const baseline = "with no delay"
	report(t, row{
		work: "First checkpoint of 1 GB that does not compress, to S3 behind 50 ms",
		got:  saved[storeDelay], baseline: baseline, base: saved[0], unit: "ms", target: atMost(1.5),
	})
	report(t, row{work: "Its restore", got: restored[storeDelay], baseline: baseline, base: restored[0], unit: "ms", target: atMost(1.5)})
}
