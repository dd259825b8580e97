//go:build helm

package helm

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/test/kubetest"
)

const (
	// least holds the values that the chart requires.
	least      = "testdata/least.yaml"
	example    = "../../examples/kubernetes/values.yaml"
	runtimeARN = "arn:aws:bedrock-agentcore:eu-west-1:123456789012:runtime/turnstead-a1B2c3D4e5"
)

// template renders the chart with these values on top of those that it requires.
func template(values string, flags ...string) (string, error) {
	args := []string{"template", "turnstead", "turnstead", "--namespace", "agents", "--kube-version", "1.34.0", "--values", least, "--values", "-"}
	return kubetest.Try(values, "helm", append(args, flags...)...)
}

// manifests maps Kind/name to an object's JSON.
type manifests map[string][]byte

func render(t *testing.T, values string, flags ...string) manifests {
	t.Helper()
	output, err := template(values, flags...)
	if err != nil {
		t.Fatal(err)
	}
	all := manifests{}
	for documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(output)); ; {
		var object json.RawMessage
		var head struct {
			Kind     string `json:"kind"`
			Metadata struct {
				Name string `json:"name"`
			} `json:"metadata"`
		}
		if err := documents.Decode(&object); errors.Is(err, io.EOF) {
			return all
		} else if err := errors.Join(err, yaml.Unmarshal(object, &head)); err != nil {
			t.Fatal(err)
		}
		all[head.Kind+"/"+head.Metadata.Name] = object
	}
}

// decode refuses a field that the type lacks.
func decode[T any](t *testing.T, all manifests, name string) (object T) {
	t.Helper()
	if all[name] == nil {
		t.Fatalf("the chart has no %s", name)
	}
	if err := yaml.UnmarshalStrict(all[name], &object); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return object
}

func (m manifests) config(t *testing.T) *configv1.Config {
	t.Helper()
	cfg, err := config.Parse("turnstead.yaml", []byte(decode[corev1.ConfigMap](t, m, "ConfigMap/turnstead-config").Data["turnstead.yaml"]))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func (m manifests) deployment(t *testing.T, service string) appsv1.DeploymentSpec {
	t.Helper()
	return decode[appsv1.Deployment](t, m, "Deployment/turnstead-"+service).Spec
}

func (m manifests) expect(t *testing.T, present bool, names ...string) {
	t.Helper()
	for _, name := range names {
		if (m[name] != nil) != present {
			t.Errorf("%s is rendered: %v", name, !present)
		}
	}
}

func TestLint(t *testing.T) {
	for _, values := range []string{least, example} {
		kubetest.Run(t, "", "helm", "lint", "--strict", "--kube-version", "1.34.0", "turnstead", "--values", values)
	}
}

func TestExampleGivesAConfig(t *testing.T) {
	values, err := os.ReadFile(example)
	if err != nil {
		t.Fatal(err)
	}
	if cfg := render(t, string(values)).config(t); len(cfg.GetAgents()) != 2 {
		t.Errorf("the config is %v", cfg)
	}
}

func TestConfigPassesThrough(t *testing.T) {
	cfg := render(t, `
sandbox:
  defaults:
    kubernetes: {image: "ours:1", pod: {runtime_class_name: gvisor}}
    agentcore: {runtime_arn: "`+runtimeARN+`"}
gateway: {tls: {existingSecret: public}}
config:
  checkpoints: {max_bytes: 1073741824}
  gateway: {cors_origins: ["https://app.example.com"]}
  queue: {notify: false}
  agents:
    - {id: plain, harness: claude, claude: {system_prompt: "a: b\n{{ .Values }} $(HOME)"}}
    - {id: own, harness: codex, sandbox: {image: "theirs:2", environment: {COUNT: 10000000}, pod: {node_selector: {pool: big}}}}
    - {id: remote, harness: claude, sandbox: {provider: AgentCore}}
`).config(t)
	plain, own, remote := cfg.GetAgents()[0], cfg.GetAgents()[1].GetSandbox(), cfg.GetAgents()[2].GetSandbox()
	for what, pair := range map[string][2]any{
		"a size":              {cfg.GetCheckpoints().GetMaxBytes(), int64(config.GiB)},
		"the store":           {cfg.GetCheckpoints().GetUrl(), "s3://bucket"},
		"a switch":            {cfg.GetQueue().GetNotify(), false},
		"the gateway's own":   {len(cfg.GetGateway().GetCorsOrigins()), 1},
		"the gateway's TLS":   {cfg.GetGateway().GetTls().GetKeyFile(), "/etc/turnstead/gateway-tls/tls.key"},
		"auth":                {cfg.GetAuth().GetSecurityKeyEnv(), "TURNSTEAD_KEY"},
		"a peer":              {cfg.GetServices().GetQueue(), "turnstead-queue.agents.svc:7779"},
		"the namespace":       {cfg.GetKubernetes().GetNamespace(), "agents-sandboxes"},
		"a prompt":            {plain.GetClaude().GetSystemPrompt(), "a: b\n{{ .Values }} $(HOME)"},
		"the default image":   {plain.GetSandbox().GetImage(), "ours:1"},
		"no other's selector": {len(plain.GetSandbox().GetPod().GetNodeSelector()), 0},
		"an agent's image":    {own.GetImage(), "theirs:2"},
		"a merged pod":        {own.GetPod().GetRuntimeClassName() + " " + own.GetPod().GetNodeSelector()["pool"], "gvisor big"},
		"a number as text":    {own.GetEnvironment()["COUNT"], "10000000"},
		"another provider":    {remote.GetRuntimeArn(), runtimeARN},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %#v, want %#v", what, pair[0], pair[1])
		}
	}
}

func TestEveryComponentGetsAPod(t *testing.T) {
	cfg := render(t, `
sandbox: {defaults: {kubernetes: {image: usual}}}
config:
  sandboxes: {big: {image: profile}}
  agents:
    - {id: a, harness: claude, sandbox: {image: own}}
    - {id: b, harness: claude, sandbox: {image: own}}
    - {id: profiled, harness: claude, sandbox_profile: big}
  teams:
    - {id: named, leader: a, members: [b]}
    - {id: closed, leader: x, members: [z], agents: [{id: x, harness: claude}, {id: z, harness: claude}]}
  workflows:
    - {id: asks, steps: [{id: s, agent: a, prompt: go}]}
    - {id: runs, steps: [{id: s, command: 'echo "agent":"a"'}]}
`).config(t)
	for id, image := range map[string]string{"profiled": "profile", "named": "own", "closed": "usual", "asks": "own", "runs": "usual"} {
		if got := component.Find(cfg, id).GetSandbox(); got.GetImage() != image || got.GetProvider() != providers.Kubernetes.Name {
			t.Errorf("%s has the sandbox %v, want a pod of %s", id, got, image)
		}
	}
	onlyProfiles := render(t, "config: {agents: [], sandboxes: {default: {}}}")
	onlyProfiles.expect(t, true, "Role/turnstead-sandboxd")
	onlyProfiles.config(t)
}

func TestEachServiceGetsOnlyItsSecrets(t *testing.T) {
	all := render(t, "{store: {existingSecret: s3}, models: {existingSecret: vendor, existingFilesSecret: files}, auth: {existingSecret: callers}, innerTls: {existingSecret: peers}, secrets: {existingSecret: vault}}")
	all.expect(t, false, "Secret/turnstead-secrets-key", "Secret/turnstead-auth", "Secret/turnstead-inner-tls", "Secret/turnstead-database", "Secret/turnstead-models")
	mounted := map[string]string{stack.Sandboxd: " files"}
	own := map[string]string{stack.Gateway: " callers", stack.Sandboxd: " vault vendor", stack.Checkpointd: " s3"}
	for _, service := range stack.Services {
		pod := all.deployment(t, service).Template.Spec
		var secrets []string
		for _, volume := range pod.Volumes {
			if volume.Secret != nil {
				secrets = append(secrets, volume.Secret.SecretName)
			}
		}
		for _, variable := range pod.Containers[0].Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				secrets = append(secrets, from.SecretKeyRef.Name)
			}
		}
		for _, source := range pod.Containers[0].EnvFrom {
			secrets = append(secrets, source.SecretRef.Name)
		}
		if got, want := strings.Join(secrets, " "), "peers"+mounted[service]+" postgres"+own[service]; got != want {
			t.Errorf("%s gets the secrets %q, want %q", service, got, want)
		}
		if *pod.AutomountServiceAccountToken != (service == stack.Sandboxd) {
			t.Errorf("%s has a token: %v", service, *pod.AutomountServiceAccountToken)
		}
	}
}

func TestAServiceOverridesTheDefaults(t *testing.T) {
	all := render(t, `
podMonitor: {enabled: true, labels: {release: prometheus}}
gateway: {ingress: {enabled: true, host: agents.example.com, tlsSecret: public}}
defaults: {env: [{name: ALL, value: "1"}], nodeSelector: {pool: services}, podLabels: {team: a}, podAnnotations: {note: b}}
services:
  gateway: {autoscaling: {enabled: true}, env: [{name: OWN, value: "2"}]}
  queue: {replicas: 0, disruptionBudget: {enabled: false}}
`)
	all.expect(t, true, "HorizontalPodAutoscaler/turnstead-gateway", "PodDisruptionBudget/turnstead-gateway", "Ingress/turnstead-gateway", "PodMonitor/turnstead-metrics")
	all.expect(t, false, "HorizontalPodAutoscaler/turnstead-queue", "PodDisruptionBudget/turnstead-queue")
	gateway, queue := all.deployment(t, stack.Gateway), all.deployment(t, stack.Queue)
	if gateway.Replicas != nil || *queue.Replicas != 0 || *all.deployment(t, stack.Sandboxd).Replicas != 2 {
		t.Errorf("the replicas are %v and %v", gateway.Replicas, *queue.Replicas)
	}
	pod := gateway.Template
	if env := pod.Spec.Containers[0].Env; env[len(env)-2].Name != "ALL" || env[len(env)-1].Name != "OWN" ||
		pod.Spec.NodeSelector["pool"] != "services" || pod.Labels["team"] != "a" || pod.Annotations["note"] != "b" {
		t.Errorf("the gateway's pod is %v", pod)
	}
}

func TestIsolatedReachesDNSOnTheNode(t *testing.T) {
	for values, want := range map[string]string{
		"{}":                          "kube-dns node-local-dns 169.254.20.10/32 0.0.0.0/0",
		"{dnsAddress: ' 10.0.0.10 '}": "kube-dns node-local-dns 169.254.20.10/32 10.0.0.10/32 0.0.0.0/0",
		"{dnsAddress: 'fd00::a/128'}": "kube-dns node-local-dns 169.254.20.10/32 fd00::a/128 0.0.0.0/0",
		// Rules that leave out DNS stay as they are.
		"{dnsAddress: 10.0.0.10, isolatedEgress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}, {ports: [{port: 443}]}]}": "192.0.2.0/24",
	} {
		var peers []string
		for _, rule := range decode[networkingv1.NetworkPolicy](t, render(t, "sandbox: {networkPolicy: "+values+"}"), "NetworkPolicy/turnstead-isolated").Spec.Egress {
			for _, peer := range rule.To {
				if peer.IPBlock != nil {
					peers = append(peers, peer.IPBlock.CIDR)
				} else {
					peers = append(peers, peer.PodSelector.MatchLabels["k8s-app"])
				}
			}
		}
		if got := strings.Join(peers, " "); got != want {
			t.Errorf("%s admits %q, want %q", values, got, want)
		}
	}
}

func TestTheIngressServesPreviewsBelowTheirDomain(t *testing.T) {
	const ingress = "gateway: {ingress: {enabled: true, host: agents.example.com, previews: {host: '*.Preview.example.net', tlsSecret: wildcard}}}\n"
	all := render(t, ingress)
	spec := decode[networkingv1.Ingress](t, all, "Ingress/turnstead-gateway").Spec
	if len(spec.Rules) != 2 || spec.Rules[1].Host != "*.preview.example.net" || len(spec.TLS) != 1 || spec.TLS[0].Hosts[0] != spec.Rules[1].Host || spec.TLS[0].SecretName != "wildcard" {
		t.Errorf("the Ingress is %v", &spec)
	}
	if got := all.config(t).GetPreviews().GetDomain(); got != "preview.example.net" {
		t.Errorf("the domain is %q", got)
	}
	const own = "http://preview.example.net:8080"
	if got := render(t, ingress+"config: {previews: {domain: '"+own+"'}}").config(t).GetPreviews().GetDomain(); got != own {
		t.Errorf("the operator's own domain has become %q", got)
	}
}

func TestIngressOnGKEChecksAPathThatExists(t *testing.T) {
	const (
		gke     = "--api-versions=cloud.google.com/v1/BackendConfig"
		ingress = "ingress: {enabled: true, host: agents.example.com}"
		name    = "BackendConfig/turnstead-gateway"
	)
	annotations := func(all manifests) map[string]string {
		return decode[corev1.Service](t, all, "Service/turnstead-gateway").Annotations
	}
	for settings, protocol := range map[string]string{"service: {annotations: {own: kept}}": "HTTP", "service: {annotations: {own: kept}}, tls: {existingSecret: public}": "HTTPS"} {
		all := render(t, "gateway: {"+ingress+", "+settings+"}", gke)
		if want := `"healthCheck":{"requestPath":"/health","type":"` + protocol + `"}`; !strings.Contains(string(all[name]), want) {
			t.Errorf("%s gave %s", settings, all[name])
		}
		got := annotations(all)
		if got["cloud.google.com/backend-config"] != `{"ports":{"http":"turnstead-gateway"}}` || got["own"] != "kept" ||
			(got["cloud.google.com/app-protocols"] != "") != (protocol == "HTTPS") {
			t.Errorf("%s gave the annotations %v", settings, got)
		}
	}
	render(t, "gateway: {"+ingress+", service: {annotations: {cloud.google.com/backend-config: own}}}", gke).expect(t, false, name)
	elsewhere := render(t, "gateway: {"+ingress+"}")
	elsewhere.expect(t, false, name)
	if got := annotations(elsewhere); len(got) > 0 {
		t.Errorf("another cluster gets the annotations %v", got)
	}
}

func TestAgentCoreNeedsNothingOfTheCluster(t *testing.T) {
	all := render(t, "sandbox: {provider: agentcore, defaults: {agentcore: {runtime_arn: '"+runtimeARN+"'}}}")
	all.expect(t, false, "Namespace/agents-sandboxes", "Role/turnstead-sandboxd", "NetworkPolicy/turnstead-link-only")
	if *all.deployment(t, stack.Sandboxd).Template.Spec.AutomountServiceAccountToken || all.config(t).GetAgents()[0].GetSandbox().GetRuntimeArn() != runtimeARN {
		t.Error("sandboxd has a token, or the agent has no runtime")
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"replicas: 3":                                              "replicas",
		"defaults: {replicas: -1}":                                 "/defaults/replicas",
		"services: {gatway: {}}":                                   "gatway",
		"services: {queue: {logLevel: loud}}":                      "/services/queue/logLevel",
		"sandbox: {provider: docker}":                              "/sandbox/provider",
		"sandbox: {namespace: {name: agents}}":                     "the release's own namespace",
		"sandbox: {networkPolicy: {dnsAddress: kube-dns}}":         "/sandbox/networkPolicy/dnsAddress",
		"store: {url: ''}":                                         "store.url is missing",
		"store: {url: bucket}":                                     "/store/url",
		"database: {existingSecret: ''}":                           "exactly one of database.",
		"database: {url: 'postgres://db'}":                         "exactly one of database.",
		"config: {agents: []}":                                     "defines no agent",
		"config: {database_url: 'postgres://'}":                    "/config/database_url",
		"gateway: {ingress: {enabled: true}}":                      "gateway.ingress.host is missing",
		"defaults: {autoscaling: {enabled: true, minReplicas: 9}}": "minReplicas above maxReplicas",
		"config: {agents: [{id: a, harness: claude, sandbox: {provider: docker}}]}": "which a cluster cannot offer",
	} {
		// The error's first line is the command.
		if _, err := template(values); err == nil || !strings.Contains(strings.SplitN(err.Error(), "\n", 2)[1], want) {
			t.Errorf("%s gave %v, want %q", values, err, want)
		}
	}
}
