package kubernetes

import (
	"cmp"
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"github.com/turnstead/turnstead/internal/failure"
)

// maxRefusals is how often a registry may say that it will not give an image. The
// first time can be a replica that lags behind a push, or a token that has just expired.
const maxRefusals = 2

// refusalText matches the answers that waiting does not cure, unlike an outage or a limit on the rate of pulls.
var refusalText = regexp.MustCompile(`(?i)not found|manifest unknown|name unknown|unauthorized|forbidden|denied|no basic auth credentials|no match for platform|signature ?validation|image rejected`)

// pulls follows the kubelet's tries at one pod's image. After a failure the kubelet tries again,
// with growing pauses. The pod's status meanwhile alternates between the error and a back-off,
// and keeps showing one of them during a long pull that will succeed. So only failures are
// counted, and the time that they take is left to the limit on the pod's start.
type pulls struct {
	// shown is the reason for which a container waited in the last status.
	shown string
	// cause is the latest failure's message. It is empty unless the pod waits after a failed pull.
	cause    string
	refusals int
}

// observe takes the pod's next status, and returns a failure once the registry has refused too often.
func (p *pulls) observe(pod *corev1.Pod) error {
	var waiting corev1.ContainerStateWaiting
	for _, c := range ownContainers(pod) {
		if c.State.Waiting != nil {
			waiting = *c.State.Waiting
			break
		}
	}
	isNew := waiting.Reason != p.shown
	p.shown = waiting.Reason
	switch waiting.Reason {
	case "ErrImagePull", "RegistryUnavailable", "SignatureValidationFailed":
		p.cause = cmp.Or(waiting.Message, waiting.Reason)
		if isNew && refusalText.MatchString(p.cause) {
			p.refusals++
		}
	case "ImagePullBackOff":
		// An older kubelet leaves the cause out of this message.
		p.cause = cmp.Or(p.cause, waiting.Message, waiting.Reason)
	default:
		p.cause = ""
	}
	if p.refusals < maxRefusals {
		return nil
	}
	return p.failure(pod)
}

func (p *pulls) failure(pod *corev1.Pod) error {
	return failure.New(failure.ImagePullFailed, "the node could not pull %q (%s); check the name, the registry and sandbox.pod.image_pull_secrets", pod.Spec.Containers[0].Image, p.cause)
}
