package kubernetes

import (
	"context"
	"crypto/rand"
	"net/netip"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/platform/telemetry"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/kubernetes/kube"
	"github.com/turnstead/turnstead/services/sandboxd/internal/trial"
)

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

func runDoctor(ctx context.Context, r *doctor.Report, s *doctor.Subject, agents []*configv1.AgentSpec) {
	cluster, err := kube.New(s.Config.GetKubernetes(), s.Getenv)
	if r.Failed(err) {
		return
	}
	defer cluster.Close()
	asking, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	if !checkRole(asking, r, cluster) || !checkPodSecurity(asking, r, cluster) {
		return
	}

	// The provider must give up first, since it knows why a pod has not started.
	cfg := proto.CloneOf(s.Config)
	secret := []byte(rand.Text())
	cfg.Kubernetes.StartTimeoutSeconds = min(cfg.Kubernetes.StartTimeoutSeconds, provider.DoctorTimeout.Seconds()/2)
	// As an installation of its own, it is out of reach of every sandboxd's sweep.
	p, err := New(ctx, cfg, "doctor-"+rand.Text(), func(context.Context, string) ([]byte, error) { return secret, nil }, s.Getenv)
	if r.Failed(err) {
		return
	}
	defer func() { _ = p.Close() }()
	checkNetworkPolicy(ctx, r, p, agents[0])
	trial.Images(ctx, r, p, agents)
	checkDNS(ctx, r, p, agents)
	if slices.ContainsFunc(agents, func(agent *configv1.AgentSpec) bool { return providers.OnDisk(agent.GetSandbox()) }) {
		r.Pass("a workspace on disk is held to workspace_bytes by measuring: the kubelet evicts a pod that is over it, within a minute or two")
	}
}

func checkRole(ctx context.Context, r *doctor.Report, cluster *kube.Client) (ok bool) {
	var missing []string
	for _, verb := range kube.PodVerbs {
		switch allowed, err := cluster.May(ctx, verb, cluster.Namespace); {
		case apierrors.IsUnauthorized(err):
			r.Fail("the cluster at %s refuses these credentials: renew them", cluster.Host)
			return false
		case err != nil:
			r.Fail("the cluster at %s does not answer (%v): check the way to its API server", cluster.Host, err)
			return false
		case !allowed:
			missing = append(missing, verb)
		}
	}
	if len(missing) > 0 {
		r.Fail("sandboxd may not %s pods in %s: bind it to a Role that allows that, as the chart does", strings.Join(missing, ", "), cluster.Namespace)
		return false
	}
	r.Pass("the cluster at %s lets sandboxd manage the pods of %s", cluster.Host, cluster.Namespace)
	if everywhere, _ := cluster.May(ctx, "create", ""); everywhere {
		r.Warn("these credentials may create pods in every namespace: give sandboxd a Role in %s alone", cluster.Namespace)
	}
	return true
}

func checkPodSecurity(ctx context.Context, r *doctor.Report, cluster *kube.Client) (ok bool) {
	switch namespace, err := cluster.ReadNamespace(ctx); {
	case apierrors.IsNotFound(err):
		r.Fail("the cluster has no namespace %s: create it, or correct kubernetes.namespace", cluster.Namespace)
		return false
	case apierrors.IsForbidden(err):
		r.Warn("sandboxd may not get the namespace %s, so its pods have no owner and its Pod Security level is not checked: add that to its Role, as the chart does", cluster.Namespace)
	case err != nil:
		r.Skip("the Pod Security level of %s could not be read (%v)", cluster.Namespace, err)
	case namespace.Labels[podSecurityLabel] != "restricted":
		r.Warn("%s does not enforce the restricted level, so sandboxd could make pods that reach their node: run `kubectl label --overwrite namespace %[1]s %s=restricted`",
			cluster.Namespace, podSecurityLabel)
	default:
		r.Pass("%s enforces the restricted Pod Security level", cluster.Namespace)
	}
	return true
}

func checkNetworkPolicy(ctx context.Context, r *doctor.Report, p *Provider, agent *configv1.AgentSpec) {
	switch state, err := p.tryPolicy(ctx, agent); {
	case err != nil:
		r.Skip("NetworkPolicy was not tried, since %v", err)
	case state == telemetry.PolicyEnforced:
		r.Pass("a sandbox with `network: none` cannot reach the API server")
	default:
		r.Warn("%s", p.policyProblem(state))
	}
}

// checkDNS has a sandbox with `network: isolated` look up a name that every cluster has. Where
// a cache on the node answers for the cluster's DNS, a policy for the DNS pods does not cover it.
func checkDNS(ctx context.Context, r *doctor.Report, p *Provider, agents []*configv1.AgentSpec) {
	i := slices.IndexFunc(agents, func(agent *configv1.AgentSpec) bool { return agent.GetSandbox().GetNetwork() == "isolated" })
	if i < 0 {
		return
	}
	const script = `command -v getent >/dev/null || exit
		for try in 1 2 3; do timeout 3 getent hosts kubernetes.default.svc >/dev/null && echo resolved && exit; sleep 1; done
		while read -r key address _; do [ "$key" = nameserver ] && echo "$address" && exit; done </etc/resolv.conf`
	result, err := trial.Command(ctx, p, agents[i], script)
	answer := strings.TrimSpace(result.GetContent())
	switch resolver, parseErr := netip.ParseAddr(answer); {
	case err == nil && answer == "resolved":
		r.Pass("a sandbox with `network: isolated` has DNS")
	case err == nil && parseErr == nil:
		r.Warn("a sandbox with `network: isolated` gets no answer from its DNS server: set the chart's sandbox.networkPolicy.dnsAddress to %s", resolver.WithZone(""))
	default:
		r.Skip("the DNS of `network: isolated` was not tried, since no sandbox with getent could be started")
	}
}
