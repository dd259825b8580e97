package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	// A sandbox mostly waits for its model, and its mounts are mostly empty.
	defaultRequestCpus   = 0.25
	defaultRequestMemory = 1 * GiB
)

var (
	pullPolicies        = []string{"Always", "IfNotPresent", "Never"}
	tolerationOperators = []string{"Equal", "Exists"}
	taintEffects        = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

	dnsLabel = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

	// notOnKubernetes holds the settings that a pod cannot honour, with what to do instead.
	notOnKubernetes = map[string]string{
		"max_processes": "a pod has no such setting; remove it, and set the kubelet's podPidsLimit",
		"subnet":        "the cluster gives a pod its address; remove it",
	}
)

func applyKubernetesDefaults(cluster *configv1.Kubernetes) {
	cluster.Namespace = strings.ToLower(cluster.Namespace)
	setDefault(&cluster.Namespace, "turnstead-sandboxes")
	setDefault(&cluster.StartTimeoutSeconds, 300)
}

func applyPodDefaults(s *configv1.Sandbox) {
	pod := section(&s.Pod)
	setDefault(&pod.RequestCpus, min(s.Cpus, defaultRequestCpus))
	setDefault(&pod.RequestMemoryBytes, min(s.MemoryBytes, defaultRequestMemory))
	pod.ImagePullPolicy = spelled(pod.ImagePullPolicy, pullPolicies)
	for _, toleration := range pod.Tolerations {
		setDefault(&toleration.Operator, "Equal")
		toleration.Operator, toleration.Effect = spelled(toleration.Operator, tolerationOperators), spelled(toleration.Effect, taintEffects)
	}
}

func (r *reader) validateKubernetes(cluster *configv1.Kubernetes) {
	if !dnsLabel.MatchString(cluster.Namespace) {
		r.complain("kubernetes.namespace", "cannot use %q: write up to 63 letters, digits and dashes", cluster.Namespace)
	}
	if cluster.Context != "" && cluster.Kubeconfig == "" {
		r.complain("kubernetes.context", "applies only to a file: set kubernetes.kubeconfig, or remove this")
	}
}

func (r *reader) validatePod(s *configv1.Sandbox, path string) {
	if s.Provider != Kubernetes {
		if s.Pod != nil {
			r.complain(path+".pod", "applies only to `provider: kubernetes`: set that, or remove this")
		}
		return
	}
	for key, remedy := range notOnKubernetes {
		if r.written(path + "." + key) {
			r.complain(path+"."+key, "cannot be honoured with `provider: kubernetes`: %s", remedy)
		}
	}
	pod, path := s.Pod, path+".pod."
	if pod.RequestCpus > s.Cpus {
		r.complain(path+"request_cpus", "above the limit: lower it, or raise cpus")
	}
	if pod.RequestMemoryBytes > s.MemoryBytes {
		r.complain(path+"request_memory_bytes", "above the limit of %s: lower it, or raise memory_bytes", FormatBytes(s.MemoryBytes))
	}
	if pod.ImagePullPolicy != "" {
		r.oneOf(path+"image_pull_policy", pod.ImagePullPolicy, pullPolicies)
	}
	if slices.Contains(pod.ImagePullSecrets, "") {
		r.complain(path+"image_pull_secrets", "an entry is empty: write the name of a Secret")
	}
	for i, toleration := range pod.Tolerations {
		at := fmt.Sprintf("%stolerations[%d].", path, i)
		r.oneOf(at+"operator", toleration.Operator, tolerationOperators)
		if toleration.Effect != "" {
			r.oneOf(at+"effect", toleration.Effect, taintEffects)
		}
	}
	for key, entries := range map[string]map[string]string{"labels": pod.Labels, "annotations": pod.Annotations} {
		for name := range entries {
			if strings.HasPrefix(name, "turnstead.") {
				r.complain(path+key+"."+name, "names that start with `turnstead.` are Turnstead's own: choose another")
			}
		}
	}
}
