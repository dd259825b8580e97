package providers_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func TestPodDefaultsAndSpelling(t *testing.T) {
	cfg, err := config.Parse("t.yaml", []byte(`agents: [{id: a, harness: claude, sandbox: {provider: Kubernetes, cpus: 0.1, pod: {
  runtimeClassName: gvisor, image_pull_policy: if-not-present, nodeSelector: {Pool: Agents}, tolerations: [{key: k, effect: noschedule}]}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	want := &configv1.Pod{
		RuntimeClassName: "gvisor", ImagePullPolicy: "IfNotPresent", NodeSelector: map[string]string{"Pool": "Agents"},
		Tolerations: []*configv1.Toleration{{Key: "k", Operator: "Equal", Effect: "NoSchedule"}}, RequestCpus: 0.1, RequestMemoryBytes: config.GiB,
	}
	if got := cfg.GetAgents()[0].GetSandbox().GetPod(); !proto.Equal(got, want) {
		t.Errorf("the pod is %v", got)
	}
}

func TestKubernetesRefusesByName(t *testing.T) {
	on := func(settings string) string {
		return "agents: [{id: a, harness: claude, sandbox: {provider: kubernetes, " + settings + "}}]"
	}
	for file, want := range map[string]string{
		"agents: [{id: a, harness: claude, sandbox: {pod: {request_cpus: 1}}}]": "pod: applies only to",
		on("max_processes: 100"):                        "max_processes: cannot be honoured",
		on("network: isolated, subnet: 10.0.0.0/24"):    "subnet: cannot be honoured",
		on("pod: {request_cpus: 3}"):                    "request_cpus: above the limit",
		on("pod: {request_memory_bytes: 1TiB}"):         "request_memory_bytes: above the limit",
		on("pod: {image_pull_policy: sometimes}"):       "image_pull_policy: cannot use",
		on("pod: {tolerations: [{operator: In}]}"):      "tolerations[0].operator: cannot use",
		on("pod: {labels: {turnstead.network: other}}"): "Turnstead's own",
		on("") + "\nkubernetes: {namespace: a.b}":       "kubernetes.namespace: cannot use",
		on("") + "\nkubernetes: {context: prod}":        "kubernetes.context: applies only to",
	} {
		_, err := config.Parse("t.yaml", []byte(file))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %v, want only %q", file, err, want)
		}
	}
}
