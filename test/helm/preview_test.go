//go:build helm

package helm

import (
	"strings"
	"testing"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/visitor"
)

func (r *release) preview(t *testing.T) {
	const session = "shown-main"
	r.shell(t, session, "echo one > page")
	started := must(r.StartPreview(t.Context(), &apiv1.StartPreviewRequest{SessionId: session}))(t)
	v := visitor.Through(t, started.GetUrl(), r.gateway(t))
	v.Await("/page", "one")
	r.shell(t, session, "echo two > page")
	v.Await("/page", "two")

	pods := strings.Fields(r.Sandboxes().Kubectl(t, "get", "pods", "-o", "name"))
	for _, pod := range pods {
		if strings.Contains(pod, strings.ReplaceAll(started.GetId(), "-", "")) {
			r.Sandboxes().Kubectl(t, "delete", pod)
			pods = nil
		}
	}
	equal(t, "the preview had a pod", pods == nil, true)
	v.Await("/page", "two")

	terminal := must(r.OpenTerminal(t.Context(), &apiv1.CreateTerminalRequest{SessionId: session}))(t)
	must(0, terminal.Write(t.Context(), []byte("echo $(cat page) on $(tty); exit\r")))(t)
	var screen string
	for piece, err := range terminal.Output(t.Context()) {
		screen += string(must(piece, err)(t).GetData())
	}
	equal(t, "the shell has the files and a terminal: "+screen, strings.Contains(screen, "two on /dev/pts/"), true)
	must(r.Sessions.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: session}))(t)
}
