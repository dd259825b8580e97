package harness

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
)

// probeLimit is how long a server that has failed gets to fail again.
const probeLimit = 3 * time.Second

// ServerFailed deals with an MCP server that did not start, for a reason that the harness may have
// given. It warns if the server is optional, and otherwise returns the turn's failure.
func (p Place) ServerFailed(turn Turn, out *Output, name string, server *configv1.McpServer, reason string) error {
	var remedy string
	switch {
	case server.GetCommand() == "":
		remedy = "check its url, and that sandbox.allow_hosts has its host"
	case strings.Contains(reason, "timed out"):
		remedy = "check that its command speaks MCP on standard input, and that it has nothing to download first"
	default:
		remedy = "check its command, and that the image has its program"
		reason = cmp.Or(p.probe(server, turn.ReadOnly()), reason)
	}
	what := fmt.Sprintf("the MCP server %s did not start (%s)", name, Brief(cmp.Or(reason, "the harness gave no reason")))
	if server.GetOptional() {
		out.Warn(fmt.Sprintf("%s, so the agent lacks its tools; %s", what, remedy))
		return nil
	}
	return failure.New(failure.HarnessFailed, "%s; under %s.mcp_servers, %s, or make it `optional`", what, turn.Agent.GetHarness(), remedy)
}

// probe starts a server's program once more, since neither harness tells what it printed
// or how it ended. It returns those, or "" if the program is still running after a while.
func (p Place) probe(server *configv1.McpServer, readOnly bool) string {
	// The shell looks for the program on the workload's PATH.
	argv := slices.Concat([]string{"/bin/sh", "-c", `exec "$0" "$@"`, server.GetCommand()}, server.GetArgs())
	if readOnly {
		argv = readonly.Command(argv[0], argv[1:])
	}
	var env []string
	for name, value := range server.GetEnv() {
		env = append(env, name+"="+value)
	}
	process, err := p.Start(p.Workspace, p.EnvWith(env...), argv)
	if err != nil {
		return ""
	}
	_ = process.Stdout.SetReadDeadline(time.Now().Add(probeLimit))
	_, err = io.Copy(io.Discard, process.Stdout)
	stillRuns := err != nil && process.Alive()
	how := process.Kill()
	if stillRuns {
		return ""
	}
	return "it ended with " + how
}
