package kubernetes

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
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
	checkNetworkPolicy(ctx, r, p, cluster, agents[0])
	trial.Images(ctx, r, p, agents)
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
	switch labels, err := cluster.NamespaceLabels(ctx); {
	case apierrors.IsNotFound(err):
		r.Fail("the cluster has no namespace %s: create it, or correct kubernetes.namespace", cluster.Namespace)
		return false
	case err != nil:
		r.Skip("the Pod Security level of %s could not be read (%v)", cluster.Namespace, err)
	case labels[podSecurityLabel] != "restricted":
		r.Warn("%s does not enforce the restricted level, so sandboxd could make pods that reach their node: run `kubectl label --overwrite namespace %[1]s %s=restricted`",
			cluster.Namespace, podSecurityLabel)
	default:
		r.Pass("%s enforces the restricted Pod Security level", cluster.Namespace)
	}
	return true
}

// checkNetworkPolicy has a sandbox with no network dial the API server, which every
// other pod reaches. A cluster takes a NetworkPolicy even if nothing enforces it.
func checkNetworkPolicy(ctx context.Context, r *doctor.Report, p provider.Provider, cluster *kube.Client, agent *configv1.AgentSpec) {
	var addresses []net.IP
	api, err := url.Parse(cluster.Host)
	if err == nil {
		addresses, err = net.DefaultResolver.LookupIP(ctx, "ip", api.Hostname())
	}
	if err != nil || addresses[0].IsLoopback() {
		r.Skip("NetworkPolicy was not tried, since pods know the API server by another address: run this in sandboxd's pod")
		return
	}
	agent = proto.CloneOf(agent)
	agent.Sandbox.Network = "none"
	dial := fmt.Sprintf("timeout 3 bash -c ': </dev/tcp/%s/%s' 2>/dev/null", addresses[0], cmp.Or(api.Port(), "443"))
	result, err := trial.Command(ctx, p, agent, fmt.Sprintf("if ! %s; then echo closed; elif sleep 3; %[1]s; then echo open; else echo late; fi", dial))
	switch verdict := strings.TrimSpace(result.GetContent()); {
	case err != nil:
		r.Skip("NetworkPolicy was not tried, since no sandbox could be started and reached")
	case verdict == "closed":
		r.Pass("a sandbox with `network: none` cannot reach the API server")
	case verdict == "late":
		r.Warn("a new sandbox had a network for its first seconds: set the network plugin to apply NetworkPolicy before a pod starts")
	default:
		r.Warn("NetworkPolicy is not enforced in %s, so every sandbox reaches all that a pod can: keep the chart's sandbox.networkPolicy.enabled, and use a network plugin that enforces it",
			cluster.Namespace)
	}
}
