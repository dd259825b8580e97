package telemetry

import "github.com/prometheus/client_golang/prometheus"

// PolicyState is what a trial has shown of a cluster's NetworkPolicy.
type PolicyState string

// The states. A policy is late if it applies only some seconds after a pod has started.
const (
	PolicyUntried     PolicyState = "untried"
	PolicyEnforced    PolicyState = "enforced"
	PolicyLate        PolicyState = "late"
	PolicyNotEnforced PolicyState = "not_enforced"
)

var policy = define.NewGaugeVec(prometheus.GaugeOpts{
	Name: "turnstead_network_policy", Help: "1 for the state in which this sandboxd last found the sandboxes' NetworkPolicy.",
}, []string{"state"})

// A process that makes no pods has no state, and shows 0 for each.
func init() { SetPolicyState("") }

// SetPolicyState records a trial's finding.
func SetPolicyState(found PolicyState) {
	for _, state := range []PolicyState{PolicyUntried, PolicyEnforced, PolicyLate, PolicyNotEnforced} {
		value := 0.0
		if state == found {
			value = 1
		}
		policy.WithLabelValues(string(state)).Set(value)
	}
}
