package providers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Kubernetes makes each computer a pod.
var Kubernetes = &Provider{
	Name:    "kubernetes",
	OwnKeys: []protoreflect.Name{"pod"},
	Unsupported: map[string]string{
		"max_processes": "a pod has no such setting; remove it, and set the kubelet's podPidsLimit",
		"subnet":        "the cluster gives a pod its address; remove it",
	},
	ApplyDefaults:       applyPodDefaults,
	Check:               checkPod,
	ApplyConfigDefaults: applyClusterDefaults,
	CheckConfig:         checkCluster,
}

const (
	// A sandbox mostly waits for its model, and its mounts are mostly empty.
	defaultRequestCpus   = 0.25
	defaultRequestMemory = 1 * yamlproto.GiB
	defaultRequestDisk   = 2 * yamlproto.GiB
)

var (
	pullPolicies        = []string{"Always", "IfNotPresent", "Never"}
	tolerationOperators = []string{"Equal", "Exists"}
	taintEffects        = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

	dnsLabel = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

func applyClusterDefaults(cfg *configv1.Config) {
	cluster := yamlproto.Section(&cfg.Kubernetes)
	cluster.Namespace = strings.ToLower(cluster.Namespace)
	yamlproto.SetDefault(&cluster.Namespace, "turnstead-sandboxes")
	yamlproto.SetDefault(&cluster.StartTimeoutSeconds, 300)
}

func applyPodDefaults(s *configv1.Sandbox) {
	applyContainerDefaults(s)
	pod := yamlproto.Section(&s.Pod)
	yamlproto.SetDefault(&pod.RequestCpus, min(s.Cpus, defaultRequestCpus))
	yamlproto.SetDefault(&pod.RequestMemoryBytes, min(s.MemoryBytes, defaultRequestMemory))
	if OnDisk(s) {
		yamlproto.SetDefault(&pod.RequestDiskBytes, min(s.WorkspaceBytes, defaultRequestDisk))
	}
	pod.ImagePullPolicy = yamlproto.Spelled(pod.ImagePullPolicy, pullPolicies, nil)
	for _, toleration := range pod.Tolerations {
		yamlproto.SetDefault(&toleration.Operator, "Equal")
		toleration.Operator = yamlproto.Spelled(toleration.Operator, tolerationOperators, nil)
		toleration.Effect = yamlproto.Spelled(toleration.Effect, taintEffects, nil)
	}
}

func checkCluster(r *yamlproto.Reader, cfg *configv1.Config) {
	cluster := cfg.Kubernetes
	if !dnsLabel.MatchString(cluster.Namespace) {
		r.Complain("kubernetes.namespace", "cannot use %q: write up to 63 letters, digits and dashes", cluster.Namespace)
	}
	if cluster.Context != "" && cluster.Kubeconfig == "" {
		r.Complain("kubernetes.context", "applies only to a file: set kubernetes.kubeconfig, or remove this")
	}
}

func checkPod(r *yamlproto.Reader, s *configv1.Sandbox, path string) {
	checkContainer(r, s, path)
	pod := s.Pod
	path += ".pod."
	if pod.RequestCpus > s.Cpus {
		r.Complain(path+"request_cpus", "above the limit: lower it, or raise cpus")
	}
	if pod.RequestMemoryBytes > s.MemoryBytes {
		r.Complain(path+"request_memory_bytes", "above the limit of %s: lower it, or raise memory_bytes", yamlproto.FormatBytes(s.MemoryBytes))
	}
	if pod.RequestDiskBytes > 0 && !OnDisk(s) {
		r.Complain(path+"request_disk_bytes", "applies only to `workspace_storage: disk`: set that, or remove this")
	} else if pod.RequestDiskBytes > s.WorkspaceBytes {
		r.Complain(path+"request_disk_bytes", "above the limit of %s: lower it, or raise workspace_bytes", yamlproto.FormatBytes(s.WorkspaceBytes))
	}
	if pod.ImagePullPolicy != "" {
		r.OneOf(path+"image_pull_policy", pod.ImagePullPolicy, pullPolicies)
	}
	if slices.Contains(pod.ImagePullSecrets, "") {
		r.Complain(path+"image_pull_secrets", "an entry is empty: write the name of a Secret")
	}
	for i, toleration := range pod.Tolerations {
		at := fmt.Sprintf("%stolerations[%d].", path, i)
		r.OneOf(at+"operator", toleration.Operator, tolerationOperators)
		if toleration.Effect != "" {
			r.OneOf(at+"effect", toleration.Effect, taintEffects)
		}
	}
	for key, entries := range map[string]map[string]string{"labels": pod.Labels, "annotations": pod.Annotations} {
		for name := range entries {
			if strings.HasPrefix(name, "turnstead.") {
				r.Complain(path+key+"."+name, "names that start with `turnstead.` are Turnstead's own: choose another")
			}
		}
	}
}
