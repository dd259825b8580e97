package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

// policyScript prints a telemetry.PolicyState for an address and a port. A dial that the policy stops is
// refused (1) or times out (124). Any other status means that the script could not dial, and proves nothing.
const policyScript = `dial() { timeout 3 bash -c ': </dev/tcp/%s/%s' 2>/dev/null; }
	dial; first=$?
	if [ $first = 1 ] || [ $first = 124 ]; then echo enforced
	elif [ $first != 0 ]; then exit $first
	elif sleep 3; dial; then echo not_enforced
	else echo late; fi`

// tryPolicy has a sandbox with no network dial the API server, which every other pod reaches.
// Only such a trial can tell, since a cluster takes a NetworkPolicy even if nothing enforces it.
// The provider must be of an installation that no sandboxd sweeps.
func (p *Provider) tryPolicy(ctx context.Context, agent *configv1.AgentSpec) (telemetry.PolicyState, error) {
	var addresses []net.IP
	api, err := url.Parse(p.cluster.Host)
	if err == nil {
		addresses, err = net.DefaultResolver.LookupIP(ctx, "ip", api.Hostname())
	}
	if err != nil || addresses[0].IsLoopback() {
		return telemetry.PolicyUntried, errors.New("pods know the API server by another address: run this in sandboxd's pod")
	}
	agent = proto.CloneOf(agent)
	agent.Sandbox.Network = "none"
	agent.Sandbox.AllowHosts = nil
	result, err := trial.Command(ctx, p, agent, fmt.Sprintf(policyScript, addresses[0], cmp.Or(api.Port(), "443")))
	if err != nil {
		return telemetry.PolicyUntried, fmt.Errorf("no sandbox could be started and reached (%w)", err)
	}
	switch state := telemetry.PolicyState(strings.TrimSpace(result.GetContent())); state {
	case telemetry.PolicyEnforced, telemetry.PolicyLate, telemetry.PolicyNotEnforced:
		return state, nil
	}
	return telemetry.PolicyUntried, fmt.Errorf("the image %s cannot dial: it needs bash and timeout", agent.GetSandbox().GetImage())
}

// policyProblem explains a policy that is late or not enforced, with its remedy.
func (p *Provider) policyProblem(state telemetry.PolicyState) string {
	if state == telemetry.PolicyLate {
		return "a new sandbox had a network for its first seconds: set the network plugin to apply NetworkPolicy before a pod starts"
	}
	return fmt.Sprintf("NetworkPolicy is not enforced in %s, so every sandbox reaches all that a pod can: "+
		"keep the chart's sandbox.networkPolicy.enabled, and use a network plugin that enforces it", p.cluster.Namespace)
}
