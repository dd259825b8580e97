//go:build helm

package kubernetes_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/kubernetes"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/providertest"
	"github.com/turnstead/turnstead/test/kubetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cluster is the chart's namespace for sandboxes, reached as the chart's sandboxd.
type cluster struct {
	kubetest.Namespace
	kubeconfig string
}

func install(t *testing.T, values string) cluster {
	release := kubetest.NewNamespace(t)
	kubetest.Run(t, "{database: {url: unused}, store: {url: 's3://unused'}, defaults: {replicas: 0}, "+values+"}",
		"helm", "install", "turnstead", kubetest.Chart(), "--namespace", string(release), "--values", "-")
	c := cluster{release.Sandboxes(), filepath.Join(t.TempDir(), "kubeconfig")}
	c.Kubectl(t, "wait", "--for=create", "serviceaccount/default")
	check(t, os.WriteFile(c.kubeconfig, []byte(c.Kubectl(t, "config", "view", "--flatten")), 0o600))
	c.Kubectl(t, "--kubeconfig", c.kubeconfig, "config", "set-credentials", "admin", "--token", release.Kubectl(t, "create", "token", "turnstead-sandboxd"))
	return c
}

func (c cluster) config(t *testing.T, sandbox string) *configv1.Config {
	cfg, err := config.Parse("test.yaml", fmt.Appendf(nil, `
kubernetes: {namespace: %s, kubeconfig: %q}
x-small: &small {provider: kubernetes, image: %q, pod: {request_cpus: 0.01}}
agents: [{id: a, harness: claude, sandbox: {<<: *small, %s}}]`, c.Namespace, c.kubeconfig, kubetest.SandboxImage, sandbox))
	check(t, err)
	return cfg
}

func open(t *testing.T, cfg *configv1.Config, installation string) provider.Provider {
	p, err := kubernetes.New(t.Context(), cfg, installation, func(_ context.Context, name string) ([]byte, error) { return []byte(name), nil }, os.Getenv)
	check(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func specOf(cfg *configv1.Config) provider.Spec {
	return provider.Spec{Name: "ts-" + strings.ToLower(rand.Text()), SessionID: "not a label: é", Generation: 1, Sandbox: cfg.GetAgents()[0].GetSandbox()}
}

func TestConformance(t *testing.T) {
	c := install(t, "")
	cfg := c.config(t, "")
	providertest.Run(t, providertest.Subject{
		Sandbox: specOf(cfg).Sandbox,
		Open:    func(t *testing.T, installation string) provider.Provider { return open(t, cfg, installation) },
		End: func(t *testing.T, name string) {
			// The kubelet stops a pod that has passed its deadline.
			c.Kubectl(t, "patch", "pod", name, "--patch", `{"spec": {"activeDeadlineSeconds": 1}}`)
			c.Kubectl(t, "wait", "pod", name, "--for=jsonpath={.status.phase}=Failed", "--timeout=5m")
		},
	})
}

func TestRoleEndsAtTheSandboxesPods(t *testing.T) {
	c := install(t, "")
	release := strings.TrimSuffix(string(c.Namespace), "-sandboxes")
	for request, want := range map[string]string{
		"create pods":                    "yes",
		"create pods --subresource=exec": "no",
		"patch pods":                     "no",
		"get secrets":                    "no",
		"delete networkpolicies":         "no",
		"list pods -n " + release:        "no",
		"get secrets -n " + release:      "no",
	} {
		got, _ := kubetest.Try("", "kubectl", append([]string{"--kubeconfig", c.kubeconfig, "-n", string(c.Namespace), "auth", "can-i"}, strings.Fields(request)...)...)
		if got != want {
			t.Errorf("may sandboxd %s? %q", request, got)
		}
	}
	cfg := c.config(t, "")
	cfg.Kubernetes.Namespace = release
	if _, err := kubernetes.New(t.Context(), cfg, "i", nil, os.Getenv); err == nil || !strings.Contains(err.Error(), "pods in the namespace "+release) {
		t.Errorf("another namespace gave %v", err)
	}
}

func wantFailure(t *testing.T, err error, reason failure.Reason, text string) {
	t.Helper()
	if !failure.Is(err, reason) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %s with %q", err, reason, text)
	}
	t.Log(err)
}

func TestPodsThatCannotStart(t *testing.T) {
	c := install(t, "sandbox: {quota: {requests.cpu: 2000}}")
	var pulledAs atomic.Value
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, _, ok := r.BasicAuth(); ok {
			pulledAs.Store(user)
			http.NotFound(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer registry.Close()
	host := registry.Listener.Addr().String()
	c.Kubectl(t, "create", "secret", "docker-registry", "pull", "--docker-server", host, "--docker-username", "puller", "--docker-password", "dummy")

	for sandbox, want := range map[string]struct {
		reason failure.Reason
		text   string
	}{
		"pod: {node_selector: {pool: none}}":                         {failure.ComputerUnschedulable, "node affinity/selector"},
		"cpus: 1000, pod: {request_cpus: 1000}":                      {failure.ComputerUnschedulable, "Insufficient cpu"},
		"cpus: 3000, pod: {request_cpus: 3000}":                      {failure.ComputerUnschedulable, "exceeded quota"},
		"image: '" + host + "/a:1', pod: {image_pull_secrets: pull}": {failure.ImagePullFailed, "not found"},
		"image: '127.0.0.1:1/a:1'":                                   {failure.ImagePullFailed, "connection refused"},
		"image: 'absent:1', pod: {image_pull_policy: never}":         {failure.ImageMissing, "absent:1"},
		"image: 'turnstead:" + kubetest.ImageTag + "'":               {failure.GuestIncompatible, "no Turnstead guest"},
		"pod: {runtime_class_name: gvisor}":                          {failure.ComputerFailed, `RuntimeClass "gvisor" not found`},
	} {
		cfg := c.config(t, sandbox)
		if want.reason == failure.ComputerUnschedulable {
			cfg.Kubernetes.StartTimeoutSeconds = 5
		} else if want.text == "connection refused" {
			// A registry that is down is waited for until the time is over.
			cfg.Kubernetes.StartTimeoutSeconds = 30
		}
		p := open(t, cfg, "i")
		spec := specOf(cfg)
		wantFailure(t, p.Create(t.Context(), spec), want.reason, want.text)
		check(t, p.Destroy(t.Context(), spec.Name))
	}
	if user := pulledAs.Load(); user != "puller" {
		t.Errorf("the registry saw the user %v", user)
	}
}

func TestAPodOutlivesAFailedPull(t *testing.T) {
	c := install(t, "")
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer registry.Close()
	image := registry.Listener.Addr().String() + "/sandbox:1"
	cfg := c.config(t, "image: '"+image+"'")
	p := open(t, cfg, "i")
	spec := specOf(cfg)
	created := make(chan error, 1)
	go func() { created <- p.Create(t.Context(), spec) }()
	c.Kubectl(t, "wait", "--for=create", "pod", spec.Name, "--timeout=5m")
	c.Kubectl(t, "wait", "pod", spec.Name, "--for=jsonpath={.status.initContainerStatuses[0].state.waiting.reason}=ErrImagePull", "--timeout=5m")
	// The node gets the image, as it would from a registry that is back.
	kubetest.OnNode(t, "ctr", "--namespace", "k8s.io", "images", "tag", "docker.io/library/"+kubetest.SandboxImage, image)
	check(t, <-created)
}

func TestAPodBelongsToItsNamespace(t *testing.T) {
	c := install(t, "")
	cfg := c.config(t, "")
	p := open(t, cfg, "i")
	owner := func() string {
		spec := specOf(cfg)
		check(t, p.Create(t.Context(), spec))
		return c.Kubectl(t, "get", "pod", spec.Name, "-o", "jsonpath={.metadata.ownerReferences[*]['uid', 'controller']}")
	}
	if got, want := owner(), c.Kubectl(t, "get", "namespace", string(c.Namespace), "-o", "jsonpath={.metadata.uid}")+" true"; got != want {
		t.Errorf("the pod's owner is %q, want %q", got, want)
	}

	c.Kubectl(t, "patch", "role", "turnstead-sandboxd", "--type=json", "--patch", `[{"op": "remove", "path": "/rules/1"}]`)
	kubetest.Eventually(t, "sandboxd may not read the namespace", func() bool {
		_, err := kubetest.Try("", "kubectl", "--kubeconfig", c.kubeconfig, "get", "namespace", string(c.Namespace))
		return err != nil
	})
	if got := owner(); got != "" {
		t.Errorf("with a Role that has only pods, the pod's owner is %q", got)
	}
}

func TestMonitorRemovesOnlyOldTrials(t *testing.T) {
	c := install(t, "")
	cfg := c.config(t, "")
	sandboxes := open(t, cfg, "i")
	trials := open(t, cfg, "i-trials")
	session := specOf(cfg)
	left := specOf(cfg)
	check(t, sandboxes.Create(t.Context(), session))
	check(t, trials.Create(t.Context(), left))
	check(t, kubernetes.RemoveTrials(t.Context(), sandboxes, time.Hour))
	check(t, trials.Find(t.Context(), left.Name))
	check(t, kubernetes.RemoveTrials(t.Context(), sandboxes, 0))
	check(t, sandboxes.Find(t.Context(), session.Name))
	if err := trials.Find(t.Context(), left.Name); !provider.IsLost(err) {
		t.Errorf("the old trial's pod gave %v", err)
	}
}

func TestAnAbandonedCreateStopsWaiting(t *testing.T) {
	cfg := install(t, "").config(t, "pod: {node_selector: {pool: none}}")
	spec := specOf(cfg)
	left := make(chan struct{})
	spec.Abandoned = left
	close(left)
	err := open(t, cfg, "i").Create(t.Context(), spec)
	if _, final := failure.From(err); err == nil || final {
		t.Errorf("got %v, want an error that may be repeated", err)
	}
}

func TestPodsThatEnd(t *testing.T) {
	c := install(t, "")
	kubetest.Run(t, "apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: plain}\nhandler: runc", "kubectl", "apply", "-f", "-")
	cfg := c.config(t, "pod: {runtime_class_name: plain, node_selector: {kubernetes.io/os: linux}, tolerations: [{key: k, operator: exists}]}")
	p := open(t, cfg, "i")
	linked := func(t *testing.T, spec provider.Spec) (enrol func(secret []byte) error) {
		check(t, p.Create(t.Context(), spec))
		conn, err := p.Connect(t.Context(), spec.Name)
		check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		enrol = func(secret []byte) error {
			_, err := guestv1.NewGuestServiceClient(conn).Enrol(t.Context(), &guestv1.EnrolRequest{Secret: secret, ProtocolVersion: layout.ProtocolVersion})
			return err
		}
		check(t, enrol([]byte("s")))
		return enrol
	}

	t.Run("evicted, and gone before anyone asks", func(t *testing.T) {
		spec := specOf(cfg)
		linked(t, spec)
		c.Evict(t, spec.Name)
		c.Kubectl(t, "wait", "--for=delete", "pod", spec.Name, "--timeout=5m")
		wantFailure(t, p.Find(t.Context(), spec.Name), failure.ComputerEvicted, "Eviction API")
	})
	t.Run("evicted by the kubelet", func(t *testing.T) {
		spec := specOf(cfg)
		linked(t, spec)
		// The node's disk is out of the workload's reach, so this goes behind the guest's back.
		uid := c.Kubectl(t, "get", "pod", spec.Name, "-o", "jsonpath={.metadata.uid}")
		hosts := filepath.Join(filepath.Dir(kubetest.Cluster(t, "KUBECONFIG")), "lib", "kubelet", "pods", uid, "etc-hosts")
		check(t, os.WriteFile(hosts, make([]byte, 100<<20), 0o644))
		kubetest.Eventually(t, "the pod has ended", func() bool { return p.Find(t.Context(), spec.Name) != nil })
		wantFailure(t, p.Find(t.Context(), spec.Name), failure.ComputerEvicted, "ephemeral local storage")
	})
	t.Run("out of memory", func(t *testing.T) {
		spec := specOf(c.config(t, ""))
		spec.Sandbox.MemoryBytes = 48 << 20
		spec.Sandbox.Pod.RequestMemoryBytes = 48 << 20
		if linked(t, spec)(make([]byte, 60<<20)) == nil {
			t.Fatal("the guest took a request larger than its memory")
		}
		kubetest.Eventually(t, "the pod has ended", func() bool { return p.Find(t.Context(), spec.Name) != nil })
		wantFailure(t, p.Find(t.Context(), spec.Name), failure.OutOfMemory, "memory_bytes")
	})
}
