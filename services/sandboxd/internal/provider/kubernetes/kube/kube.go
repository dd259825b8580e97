// Package kube is a client for the pods of the sandboxes' namespace. It does
// without client-go's clientset, which would add to every service's memory.
package kube

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/version"
)

// requestTimeout bounds every call but Watch.
const requestTimeout = 15 * time.Second

// Client reaches one namespace of one cluster.
type Client struct {
	Host, Namespace string

	api  *rest.RESTClient
	http *http.Client
}

// New makes no call. It uses the kubeconfig that the settings name, or else the
// service account of this process's pod, and never any other credentials.
func New(settings *configv1.Kubernetes, getenv func(string) string) (*Client, error) {
	cfg, err := load(settings, getenv)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{}, &corev1.PodList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	cfg.APIPath = "/api"
	cfg.GroupVersion = &corev1.SchemeGroupVersion
	cfg.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	cfg.UserAgent = "turnstead/" + version.Version
	cfg.WarningHandler = rest.NoWarnings{}
	// The API server limits its callers itself.
	cfg.QPS = -1

	c := &Client{Host: cfg.Host, Namespace: settings.GetNamespace()}
	c.http, err = rest.HTTPClientFor(cfg)
	if err == nil {
		c.api, err = rest.RESTClientForConfigAndClient(cfg, c.http)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the credentials for the cluster at %s (%w): correct kubernetes.kubeconfig", cfg.Host, err)
	}
	return c, nil
}

func load(settings *configv1.Kubernetes, getenv func(string) string) (*rest.Config, error) {
	path := settings.GetKubeconfig()
	if path == "" {
		if getenv("KUBERNETES_SERVICE_HOST") == "" {
			return nil, errors.New("`provider: kubernetes` has no cluster: run this in a pod, or set kubernetes.kubeconfig")
		}
		cfg, err := rest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("this pod has no service-account token (%w): mount one, or set kubernetes.kubeconfig", err)
		}
		return cfg, nil
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}
	file, err := rules.Load()
	var cfg *rest.Config
	if err == nil {
		cfg, err = clientcmd.NewNonInteractiveClientConfig(*file, settings.GetContext(), &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig %s (%w): correct kubernetes.kubeconfig and kubernetes.context", path, err)
	}
	return cfg, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) pods(verb string) *rest.Request {
	return c.api.Verb(verb).Namespace(c.Namespace).Resource("pods")
}

func do(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return request.Do(quiet(ctx))
}

// quiet keeps client-go from writing to standard error what it also returns.
func quiet(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }

// Get returns nil if there is no such pod.
func (c *Client) Get(ctx context.Context, name string) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := do(ctx, c.pods(http.MethodGet).Name(name)).Into(pod); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("get pod: %w", err)
	}
	return pod, nil
}

// List returns the pods that a label selector matches.
func (c *Client) List(ctx context.Context, selector string) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := do(ctx, c.pods(http.MethodGet).Param("labelSelector", selector)).Into(&list)
	return list.Items, err
}

// Create submits a pod.
func (c *Client) Create(ctx context.Context, pod *corev1.Pod) error {
	return do(ctx, c.pods(http.MethodPost).Body(pod)).Error()
}

// Delete begins the removal of exactly this pod, which may be gone. With no grace,
// the API server forgets the pod without waiting for its node.
func (c *Client) Delete(ctx context.Context, pod *corev1.Pod, graceSeconds int64) error {
	options := &metav1.DeleteOptions{GracePeriodSeconds: &graceSeconds, Preconditions: &metav1.Preconditions{UID: &pod.UID}}
	if err := do(ctx, c.pods(http.MethodDelete).Name(pod.Name).Body(options)).Error(); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("delete pod: %w", err)
	}
	return nil
}

// Watch yields a pod as it is and after each change. Its last value is nil: with
// no error if the pod is gone, and otherwise with the one that ended the watch.
func (c *Client) Watch(ctx context.Context, name string) iter.Seq2[*corev1.Pod, error] {
	return func(yield func(*corev1.Pod, error) bool) {
		for c.watchOnce(ctx, name, yield) {
		}
	}
}

// watchOnce reports whether to go on, as after the API server's own limit on a watch.
func (c *Client) watchOnce(ctx context.Context, name string, yield func(*corev1.Pod, error) bool) bool {
	// The watch starts from a list's version, which is current. A pod's own version may be too old to watch from.
	named := func() *rest.Request { return c.pods(http.MethodGet).Param("fieldSelector", "metadata.name="+name) }
	var list corev1.PodList
	if err := do(ctx, named()).Into(&list); err != nil || len(list.Items) == 0 {
		yield(nil, err)
		return false
	}
	if !yield(&list.Items[0], nil) {
		return false
	}
	changes, err := named().Param("watch", "true").Param("resourceVersion", list.ResourceVersion).Watch(quiet(ctx))
	if err != nil {
		yield(nil, err)
		return false
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		pod, ok := change.Object.(*corev1.Pod)
		if !ok {
			break
		}
		if !yield(pod, nil) {
			return false
		}
		if change.Type == watch.Deleted {
			yield(nil, nil)
			return false
		}
	}
	// The pause keeps a server that ends each watch at once from being flooded.
	select {
	case <-time.After(250 * time.Millisecond):
	case <-ctx.Done():
	}
	return true
}
