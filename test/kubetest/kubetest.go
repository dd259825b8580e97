// Package kubetest runs helm on the chart, and kubectl on the cluster of
// scripts/cluster.sh. It never uses any other cluster.
package kubetest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// The images that `make test-helm` builds, and loads into the cluster.
const (
	ImageTag     = "helm-test"
	SandboxImage = "turnstead-sandbox:" + ImageTag
)

// patience only keeps a broken test from hanging.
const patience = 5 * time.Minute

// Cluster returns one of the TURNSTEAD_CLUSTER_ variables that scripts/cluster.sh sets.
func Cluster(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv("TURNSTEAD_CLUSTER_" + name)
	if value == "" {
		t.Fatal("this suite needs the test cluster: run `make test-helm`")
	}
	return value
}

// EnforcesPolicy reports whether the cluster enforces NetworkPolicy.
func EnforcesPolicy() bool { return os.Getenv("TURNSTEAD_CLUSTER_ENFORCES_POLICY") != "" }

// Chart returns the chart's directory.
func Chart() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "deploy", "helm", "turnstead")
}

// Try runs a program that may use the cluster, and returns its output. The error has what it complained of.
func Try(stdin string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "KUBECACHEDIR=" + os.Getenv("KUBECACHEDIR"), "KUBECONFIG=" + cmp.Or(os.Getenv("TURNSTEAD_CLUSTER_KUBECONFIG"), os.DevNull),
	}
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &complaint
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, output, &complaint)
	}
	return strings.TrimSpace(string(output)), err
}

// Run is Try for a command that must succeed.
func Run(t testing.TB, stdin string, program string, args ...string) string {
	t.Helper()
	output, err := Try(stdin, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// OnNode runs a command on the cluster's node, where it finds containerd.
func OnNode(t testing.TB, command ...string) {
	t.Helper()
	Run(t, "", "nsenter", append([]string{"--target", Cluster(t, "PID"), "--mount"}, command...)...)
}

// Namespace is a namespace of the cluster.
type Namespace string

// NewNamespace makes one that enforces the `restricted` level, until the test ends.
func NewNamespace(t testing.TB) Namespace {
	t.Helper()
	Cluster(t, "KUBECONFIG")
	n := Namespace("test-" + strings.ToLower(rand.Text()[:8]))
	n.Kubectl(t, "create", "namespace", string(n))
	n.Kubectl(t, "label", "namespace", string(n), "pod-security.kubernetes.io/enforce=restricted")
	t.Cleanup(func() {
		n.Kubectl(t, "delete", "namespace", "--ignore-not-found", "--wait=false", string(n), string(n.Sandboxes()))
	})
	return n
}

// Sandboxes is where a release in this namespace puts its sandboxes.
func (n Namespace) Sandboxes() Namespace { return n + "-sandboxes" }

// Kubectl acts in the namespace, as the cluster's administrator.
func (n Namespace) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, "", "kubectl", append([]string{"--namespace", string(n)}, args...)...)
}

// Evict does to a pod what a drain of its node would.
func (n Namespace) Evict(t testing.TB, pod string) {
	t.Helper()
	Run(t, fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, pod),
		"kubectl", "create", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s/eviction", n, pod), "-f", "-")
}

// Eventually waits for a state that no event announces.
func Eventually(t testing.TB, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !reached(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
