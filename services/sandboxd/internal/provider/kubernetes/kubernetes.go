// Package kubernetes makes each computer a pod. The whole cluster is one node,
// which every sandboxd serves.
package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/kubernetes/kube"
)

const (
	// stopTimeout is how long a pod's node gets to confirm its end. It may be dead.
	stopTimeout = 20 * time.Second
	// lossMemory is how long the cause of a pod's end is kept, since the cluster forgets it with the pod.
	lossMemory = 10 * time.Minute
)

// Secret reads the secret on a computer's row. It returns a *provider.Lost if there is no row.
type Secret func(ctx context.Context, name string) ([]byte, error)

// Provider implements provider.Provider.
type Provider struct {
	cluster                 *kube.Client
	namespace, installation string
	startTimeout            time.Duration
	secret                  Secret
	// losses maps a name to the *provider.Lost that its link saw.
	losses sync.Map
}

// New fails unless the cluster lets it list the sandboxes' pods.
func New(ctx context.Context, cfg *configv1.Config, installation string, secret Secret, getenv func(string) string) (*Provider, error) {
	cluster, err := kube.New(cfg.GetKubernetes(), getenv)
	if err != nil {
		return nil, err
	}
	p := &Provider{
		cluster: cluster, namespace: cfg.GetNamespace(), installation: installation, secret: secret,
		startTimeout: config.Seconds(cfg.GetKubernetes().GetStartTimeoutSeconds()),
	}
	_, err = p.List(ctx)
	if err == nil {
		return p, nil
	}
	cluster.Close()
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		return nil, fmt.Errorf("the cluster refuses sandboxd (%w); let it get, list, watch, create and delete pods in the namespace %s", err, cluster.Namespace)
	}
	return nil, fmt.Errorf("the cluster at %s does not answer (%w); check the way to its API server", cluster.Host, err)
}

func (p *Provider) Node() provider.Node {
	return provider.Node{ID: providers.Kubernetes.Name, Name: p.cluster.Namespace, Provider: providers.Kubernetes.Name, HasTunnel: true}
}

func (p *Provider) Close() error {
	p.cluster.Close()
	return nil
}

// Ping asks for a pod that does not exist, which is the cheapest question that sandboxd's role allows.
func (p *Provider) Ping(ctx context.Context) error {
	_, err := p.cluster.Get(ctx, "ping")
	return err
}

func (p *Provider) owns(pod *corev1.Pod) bool {
	return pod != nil && pod.Labels[labelNamespace] == p.namespace && pod.Labels[labelInstallation] == p.installation
}

// alive returns a *provider.Lost unless this installation has a pod of that name that has not ended.
func (p *Provider) alive(ctx context.Context, name string) (*corev1.Pod, error) {
	pod, err := p.cluster.Get(ctx, name)
	// A recorded cause comes first, since an evicted pod later looks killed, and then removed.
	if lost, ok := p.losses.Load(name); ok {
		return nil, lost.(*provider.Lost)
	} else if err != nil {
		return nil, err
	}
	if !p.owns(pod) {
		return nil, &provider.Lost{}
	}
	if lost := lossOf(pod); lost != nil {
		return nil, lost
	}
	return pod, nil
}

func (p *Provider) remember(name string, lost *provider.Lost) {
	if _, known := p.losses.LoadOrStore(name, lost); !known {
		time.AfterFunc(lossMemory, func() { p.losses.Delete(name) })
	}
}

func (p *Provider) Find(ctx context.Context, name string) error {
	_, err := p.alive(ctx, name)
	return err
}

// ImageID implements provider.ImageFinder. The init container has the same image, and the cluster reports on that first.
func (p *Provider) ImageID(ctx context.Context, name string) (string, error) {
	pod, err := p.alive(ctx, name)
	if err != nil {
		return "", err
	}
	for _, c := range ownContainers(pod) {
		if c.ImageID != "" {
			return c.ImageID, nil
		}
	}
	return "", errors.New("the cluster has not reported the pod's image yet")
}

func (p *Provider) Freeze(context.Context, string) error { return nil }

func (p *Provider) Thaw(ctx context.Context, name string) error { return p.Find(ctx, name) }

// selector matches the pods that the provider owns.
func (p *Provider) selector() string {
	return labelNamespace + "=" + p.namespace + "," + labelInstallation + "=" + p.installation
}

func (p *Provider) List(ctx context.Context) ([]string, error) {
	pods, err := p.cluster.List(ctx, p.selector())
	if err != nil {
		return nil, fmt.Errorf("list pods: %w", err)
	}
	var names []string
	for i := range pods {
		names = append(names, pods[i].Name)
	}
	return names, nil
}

// Destroy waits for the pod's processes to end, since a cancelled turn may be among them.
func (p *Provider) Destroy(ctx context.Context, name string) error {
	pod, err := p.cluster.Get(ctx, name)
	if err != nil || !p.owns(pod) {
		return err
	}
	if err := p.cluster.Delete(ctx, pod, graceSeconds); err != nil {
		return err
	}
	// The wait counts from the first request, since callers give up and repeat.
	asked := time.Now()
	if pod.DeletionTimestamp != nil && pod.DeletionTimestamp.Time.Before(asked) {
		asked = pod.DeletionTimestamp.Time
	}
	waiting, cancel := context.WithDeadline(ctx, asked.Add(stopTimeout))
	defer cancel()
	for now, err := range p.cluster.Watch(waiting, name) {
		if now == nil && err == nil {
			return nil
		}
	}
	return p.cluster.Delete(ctx, pod, 0)
}
