//go:build bench

package bench

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"testing"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/visitor"
)

const previewingAgent = `
agents:
  - {id: claude, harness: claude, sandbox: {image: IMAGE, previews: {web: {command: ./app, port: 8000}}}}
`

// withinTwice is met if the median is at most twice the baseline's, and so many milliseconds.
func withinTwice(ms float64) target {
	excess := func(r row) float64 { return r.got.median() - 2*r.base.median() }
	return target{
		text:   fmt.Sprintf("≤ 2× + %g ms", ms),
		met:    func(r row) bool { return excess(r) <= ms },
		result: func(r row) string { return fmt.Sprintf("2× %+.0f ms", excess(r)) },
	}
}

// changeReachesPreview returns the time from the start of a capture until the preview serves what it holds, and that capture's own time.
func (s *session) changeReachesPreview(v *visitor.Visitor, text string) (reached, capture float64) {
	run := s.submit(&apiv1.CreateRunRequest{Command: &apiv1.Command{Script: "echo -n " + text + " > src0/fmt/page"}})
	for v.Get("/src0/fmt/page").Body != text {
		time.Sleep(2 * time.Millisecond)
	}
	seen := time.Now()
	run = s.await(run)
	timing := run.GetMetadata().GetTiming()
	// A run's end is stamped within its publish, so this counts a little too much.
	return milliseconds(seen.Sub(run.GetEndTime().AsTime())) + timing.GetPublishMs() + timing.GetCaptureMs(), timing.GetCaptureMs()
}

func TestPreview(t *testing.T) {
	tr, in, app := goSource(t, 1), install(t, previewingAgent), visitor.BuildApp(t)
	s := in.session("claude")
	tr.firstCheckpoint(s)
	must(in.Import(t.Context(), &apiv1.ImportWorkspaceRequest{SessionId: s.id, Merge: true}, visitor.Archive(t, app)))
	v := visitor.New(t, must(in.StartPreview(t.Context(), &apiv1.StartPreviewRequest{SessionId: s.id})).GetUrl())
	v.Await("/started", "")

	s.changeReachesPreview(v, "warming")
	var reached, captures samples
	for i := range 20 {
		total, capture := s.changeReachesPreview(v, strconv.Itoa(i))
		reached = append(reached, total)
		captures = append(captures, capture)
	}
	report(t, row{
		work: "From the start of its capture until a preview serves a one-line change in Go's `src`", got: reached,
		baseline: "That capture", base: captures, unit: "ms", target: withinTwice(100),
	})

	address := launch.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	bare := exec.CommandContext(t.Context(), app+"/app")
	bare.Env = []string{"PORT=" + port}
	must(0, bare.Start())
	t.Cleanup(func() { _ = bare.Wait() })
	direct := visitor.Stranger(t, "http://"+address, address)
	direct.Await("/started", "")
	request := func(v *visitor.Visitor) func() float64 {
		return func() float64 {
			return timed(func() {
				if answer := v.Get("/started"); answer.Status != http.StatusOK {
					t.Fatalf("got %+v", answer)
				}
			})
		}
	}
	all := interleave(500, request(v), request(direct))
	report(t, row{work: "A small request to a preview", got: all[0], baseline: "The same server on the host", base: all[1], unit: "ms", target: medianWithin(5)})
}
