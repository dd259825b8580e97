package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// killed is the exit code after SIGKILL.
const killed = 137

func condition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) *corev1.PodCondition {
	for i, c := range pod.Status.Conditions {
		if c.Type == kind && c.Status == status {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// ownContainers leaves out any container that the cluster has added.
func ownContainers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.DeleteFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.Name != prepareContainer && c.Name != guestContainer
	})
}

// lossOf returns how a pod has ended or is being ended, and nil if it may still be used.
func lossOf(pod *corev1.Pod) *provider.Lost {
	var ended *corev1.ContainerStateTerminated
	for _, c := range ownContainers(pod) {
		if t := c.State.Terminated; t != nil && (c.Name == guestContainer || t.ExitCode != 0) {
			ended = cmp.Or(ended, t)
		}
	}
	failed := pod.Status.Phase == corev1.PodFailed
	if ended == nil && !failed && pod.DeletionTimestamp == nil {
		return nil
	}
	switch disruption := condition(pod, corev1.DisruptionTarget, corev1.ConditionTrue); {
	case failed && pod.Status.Reason == "Evicted" && strings.Contains(pod.Status.Message, `EmptyDir volume "workspace"`):
		// Only the kubelet's words tell this from an eviction after which a resume could succeed.
		return &provider.Lost{DiskFull: true}
	case disruption != nil:
		return &provider.Lost{Eviction: strings.TrimSpace(cmp.Or(disruption.Message, disruption.Reason))}
	case failed && (pod.Status.Reason == "Evicted" || strings.HasPrefix(pod.Status.Reason, "OutOf")):
		// The kubelet has evicted it, or had no room for it after all.
		return &provider.Lost{Eviction: strings.TrimSpace(cmp.Or(pod.Status.Message, pod.Status.Reason))}
	case pod.DeletionTimestamp != nil || ended == nil:
		return &provider.Lost{}
	case ended.Reason == "OOMKilled":
		return &provider.Lost{OutOfMemory: true}
	case ended.ExitCode == killed:
		return &provider.Lost{}
	}
	return &provider.Lost{ExitCode: int(ended.ExitCode), Stderr: ended.Message}
}

// startFailure returns the failure of a pod whose containers cannot start. A failed pull may pass, so pulls judges that.
func startFailure(pod *corev1.Pod) error {
	image := pod.Spec.Containers[0].Image
	for _, c := range ownContainers(pod) {
		var reason, message string
		if w := c.State.Waiting; w != nil {
			reason = w.Reason
			message = w.Message
		} else if t := c.State.Terminated; t != nil {
			reason = t.Reason
			message = t.Message
		}
		switch reason {
		case "ErrImageNeverPull", "InvalidImageName":
			return failure.New(failure.ImageMissing, "the node cannot have the image %q (%s); push it with `turnstead image build --push`, and name it in sandbox.image", image, message)
		case "StartError", "ContainerCannotRun", "RunContainerError", "CreateContainerError":
			if strings.Contains(message, layout.Guest) && strings.Contains(message, "no such file") {
				return failure.New(failure.GuestIncompatible, "the image %q has no Turnstead guest; add it with `turnstead image build --base %[1]s`", image)
			} else if c.State.Terminated != nil {
				return failure.New(failure.ComputerFailed, "the node could not start the sandbox (%s); check its container runtime and the agent's sandbox settings", message)
			}
		}
	}
	return nil
}
