package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/services/sandboxd/internal/podlink"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// retryPause is the wait before the cluster is asked again.
const retryPause = time.Second

// Create returns once the guest's container runs.
func (p *Provider) Create(ctx context.Context, spec provider.Spec) error {
	secret, err := p.secret(ctx, spec.Name)
	if err != nil {
		return err
	}
	if lost, ok := p.losses.Load(spec.Name); ok {
		return lost.(*provider.Lost)
	}
	return p.start(ctx, p.pod(spec, podlink.GuestKeys(secret)), spec.Abandoned, func(pod *corev1.Pod) (bool, error) {
		if lost := lossOf(pod); lost != nil {
			return false, lost
		}
		return pod.Status.Phase == corev1.PodRunning && pod.Status.PodIP != "", nil
	})
}

// start submits a pod, and follows it until it is done or cannot start.
func (p *Provider) start(ctx context.Context, pod *corev1.Pod, abandoned <-chan struct{}, done func(*corev1.Pod) (bool, error)) error {
	waiting, cancel := context.WithTimeoutCause(ctx, p.startTimeout, errSlow)
	defer cancel()
	go func() {
		select {
		case <-abandoned:
			cancel()
		case <-waiting.Done():
		}
	}()
	if err := p.setOwner(ctx, pod); err != nil {
		return err
	}
	if err := p.submit(ctx, waiting, pod); err != nil {
		return err
	}
	var pulled pulls
	for now, err := range p.cluster.Watch(waiting, pod.Name) {
		switch {
		case err != nil && errors.Is(context.Cause(waiting), errSlow):
			return p.tooSlow(pod, &pulled)
		case err != nil:
			return fmt.Errorf("watch pod: %w", err)
		case now == nil:
			return &provider.Lost{}
		case !p.owns(now):
			return failure.New(failure.ComputerFailed, "the pod %s belongs to another installation; give this one a namespace of its own", now.Name)
		}
		pod = now
		if err := cmp.Or(startFailure(pod), pulled.observe(pod)); err != nil {
			return err
		}
		if ok, err := done(pod); ok || err != nil {
			return err
		}
	}
	return errors.New("the watch of the pod ended")
}

var errSlow = errors.New("the pod did not start in time")

// setOwner makes the pod a dependant of its namespace. EKS supports NetworkPolicy only for pods
// that have an owner, and drains and autoscalers stop at one that has no controller.
//
// The cluster deletes a pod whose owner is gone. The namespace is the one object that is sure
// to outlast the pod: no restart, upgrade or rollback replaces it. It is read each time, since
// the id of an earlier namespace of the same name would have the pod deleted at once.
func (p *Provider) setOwner(ctx context.Context, pod *corev1.Pod) error {
	namespace, err := p.cluster.ReadNamespace(ctx)
	switch {
	case err == nil:
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID, Controller: new(true)}}
	// A Role of the operator's own may lack this right, and doctor warns of that. The pod's creation explains a missing namespace.
	case !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err):
		return fmt.Errorf("read the namespace: %w", err)
	}
	return nil
}

// submit creates the pod, and waits for room in the namespace's quota until waiting ends.
// The requests use ctx, so that the end of the wait leaves none with an unknown outcome.
func (p *Provider) submit(ctx, waiting context.Context, pod *corev1.Pod) error {
	for {
		err := p.cluster.Create(ctx, pod)
		switch {
		case err == nil || apierrors.IsAlreadyExists(err):
			return nil
		case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota"):
			// The quota is checked before the name, so a repeat finds it used up by its own pod.
			if found, _ := p.cluster.Get(ctx, pod.Name); found != nil {
				return nil
			}
			if background.Sleep(waiting, retryPause) {
				continue
			} else if errors.Is(context.Cause(waiting), errSlow) {
				return failure.New(failure.ComputerUnschedulable, "the namespace had no room for the sandbox within %v (%v); raise its quota, or lower nodes.max_computers", p.startTimeout, err)
			}
		case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err):
			refusal := failure.New(failure.ComputerFailed, "the cluster refuses the sandbox (%v); correct the agent's sandbox settings, or the namespace %s", err, p.cluster.Namespace)
			refusal.Retryable = false
			return refusal
		}
		return fmt.Errorf("create pod: %w", err)
	}
}

// tooSlow explains a pod that is still pending.
func (p *Provider) tooSlow(pod *corev1.Pod, pulled *pulls) error {
	if pulled.cause != "" {
		return pulled.failure(pod)
	}
	if c := condition(pod, corev1.PodScheduled, corev1.ConditionFalse); c != nil {
		return failure.New(failure.ComputerUnschedulable,
			"no node took the sandbox within %v (%s); add nodes, or change the requests, node selector or tolerations under sandbox.pod", p.startTimeout, c.Message)
	}
	return failure.New(failure.ComputerFailed, "the sandbox's pod did not start within %v; see `kubectl events -n %s --for pod/%s`, and raise kubernetes.start_timeout_seconds if its image is slow to pull",
		p.startTimeout, p.cluster.Namespace, pod.Name)
}
