//go:build helm

package helm

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/files"
	"github.com/turnstead/turnstead/test/githttp"
	"github.com/turnstead/turnstead/test/kubetest"
	"github.com/turnstead/turnstead/test/launch"
)

func TestRelease(t *testing.T) {
	r := install(t)
	t.Run("sandboxd has tried the NetworkPolicy", r.policyIsTried)
	t.Run("a repository is cloned", r.clone)
	t.Run("a session outlives its pod and an upgrade", r.sessionGoesOn)
	t.Run("the secret from before the upgrade serves a push", r.push)
	t.Run("Codex runs too", r.codex)
	t.Run("a turn outlives its pod", r.turnGoesOn)
	t.Run("a preview follows its session, and a terminal opens", r.preview)
	t.Run("REST needs the key", r.rest)
	t.Run("a sandbox is confined", r.confinement)
	t.Run("a sandbox reaches only what its network allows", r.network)
	t.Run("an isolated sandbox reaches a DNS server on its node", r.dns)
	t.Run("failures reach the run", r.failures)
	t.Run("a spare has a disk, which the kubelet limits", r.spareOnDisk)
	t.Run("the notes lead to a turn", r.notes)
	// The rest leave the release unfit for runs.
	t.Run("the gateway serves TLS", r.gatewayTLS)
	t.Run("doctor finds what is unsafe", r.doctor)
	t.Run("a later replica is called", r.laterReplica)
	t.Run("certificates are replaced in place", r.certificates)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// policyState waits for a sandboxd's own trial, and returns its finding and its log.
func (r *release) policyState(t *testing.T, pod string) (state, log string) {
	address := r.Kubectl(t, "get", "pod", pod, "-o", "jsonpath={.status.podIP}")
	finding := regexp.MustCompile(`turnstead_network_policy\{state="(enforced|late|not_enforced)"\} 1`)
	kubetest.Eventually(t, "sandboxd has tried the policy", func() bool {
		response := must(http.Get("http://" + address + ":9464/metrics"))(t)
		defer response.Body.Close()
		if match := finding.FindSubmatch(must(io.ReadAll(response.Body))(t)); match != nil {
			state = string(match[1])
		}
		return state != ""
	})
	return state, r.Kubectl(t, "logs", pod)
}

var unenforcedLine = regexp.MustCompile(`"level":"ERROR".*NetworkPolicy is not enforced`)

func (r *release) policyIsTried(t *testing.T) {
	for _, pod := range r.pods(t, "sandboxd", "metadata.name") {
		state, log := r.policyState(t, pod)
		t.Log(state)
		equal(t, "the metric says that it is not enforced", state == "not_enforced", !kubetest.EnforcesPolicy())
		equal(t, "the log says so", unenforcedLine.MatchString(log), !kubetest.EnforcesPolicy())
	}
	equal(t, "the trials' pods", r.sandbox(t, "doctor", "metadata.name"), "")
}

// dns relies on the test cluster's DNS server being on the node, as NodeLocal DNSCache is.
func (r *release) dns(t *testing.T) {
	resolves := func() bool {
		return r.shell(t, "isolated", "timeout 3 getent hosts kubernetes.default.svc >/dev/null && echo resolved") == "resolved"
	}
	equal(t, "a name resolves by the rule for the DNS pods alone", resolves(), !kubetest.EnforcesPolicy())
	r.helm(t, "upgrade", "--reuse-values", "--set", "sandbox.networkPolicy.dnsAddress="+kubetest.Cluster(t, "NODE_IP"))
	kubetest.Eventually(t, "a name resolves", resolves)

	r.Kubectl(t, "--namespace", "kube-system", "create", "service", "clusterip", "kube-dns", "--tcp", "53", "--clusterip", "10.96.0.10")
	defer r.Kubectl(t, "--namespace", "kube-system", "delete", "service", "kube-dns")
	r.helm(t, "upgrade", "--reuse-values", "--set", "sandbox.networkPolicy.dnsAddress=")
	equal(t, "the addresses of DNS", r.Sandboxes().Kubectl(t, "get", "networkpolicy", "turnstead-isolated", "-o", "jsonpath={.spec.egress[0].to[*].ipBlock.cidr}"),
		"169.254.20.10/32 10.96.0.10/32")
}

func (r *release) sessionGoesOn(t *testing.T) {
	const session = "claude-main"
	first := r.await(t, r.submit(t, session, "@run echo one > notes; git init -q", "@say done"), "")
	r.Sandboxes().Kubectl(t, "delete", "pod", r.sandbox(t, session, "metadata.name"))
	second := r.await(t, r.submit(t, session, "@run echo two >> notes; cat notes"), "")
	equal(t, "the notes on a new pod", second.GetContent(), "one\ntwo")
	equal(t, "resumed", second.GetMetadata().GetSandbox().GetResumed(), false)

	// The third turn waits for its model until every service's pod has been replaced.
	old, certificate := r.pods(t, "", "metadata.name"), r.secret(t, "turnstead-inner-tls", "tls.crt")
	third := r.submit(t, session, "@run echo three >> notes", "@hold upgrade", "@run cat notes")
	watched := make(chan error, 1)
	go func() {
		var err error
		for _, err = range r.Watch(t.Context(), third.GetId(), 0) {
		}
		watched <- err
	}()
	r.arrival(t, "upgrade")
	upgraded := make(chan struct{})
	go func() {
		defer close(upgraded)
		t.Run("helm upgrade", func(t *testing.T) {
			r.helm(t, "upgrade", "--set", "config.queue.max_concurrency=31")
			kubetest.Eventually(t, "the old pods are gone", func() bool {
				return !slices.ContainsFunc(r.pods(t, "", "metadata.name"), func(name string) bool { return slices.Contains(old, name) })
			})
		})
	}()
	defer func() { <-upgraded }()
	// Meanwhile another session keeps every service in use.
	for busy := true; busy; {
		r.shell(t, "claude-busy", "date >> log; sleep 2")
		select {
		case <-upgraded:
			busy = false
		default:
		}
	}
	r.model.Release("upgrade")

	third = r.await(t, third, "")
	equal(t, "the notes after the upgrade", third.GetContent(), "one\ntwo\nthree")
	equal(t, "resumed", third.GetMetadata().GetSandbox().GetResumed(), true)
	equal(t, "the watch's error", <-watched, nil)
	equal(t, "the certificate is kept", r.secret(t, "turnstead-inner-tls", "tls.crt") == certificate, true)
	requests := r.model.Requests()
	if got, want := requests[len(requests)-1].UserTexts(), []string{first.GetMessage(), second.GetMessage(), third.GetMessage()}; !slices.Equal(got, want) {
		t.Errorf("the model was sent %q, want %q", got, want)
	}
}

func (r *release) clone(t *testing.T) {
	origin := "http://" + r.gitAddress
	must(r.PutSecret(t.Context(), &apiv1.PutSecretRequest{Name: "git", Value: githttp.Token, Hosts: []string{origin}}))(t)
	for session := range 2 {
		run := r.await(t, must(r.Submit(t.Context(), &apiv1.CreateRunRequest{
			AgentId: "cloner", SessionId: fmt.Sprint("cloner-", session), Message: "@run echo two >> file; cat file installed",
			Source: &apiv1.Source{GitUrl: origin + "/app.git", Secret: "git", Username: githttp.Username},
		}))(t), "")
		equal(t, "the files", run.GetContent(), "one\ntwo\nonce")
		cached := must(r.SetupCaches.ListSetupCaches(t.Context(), &apiv1.ListSetupCachesRequest{}))(t).GetSetupCaches()
		equal(t, "uses of the cached setup", cached[0].GetUses(), int64(session))
	}
}

func (r *release) push(t *testing.T) {
	r.await(t, must(r.PushBranch(t.Context(), &apiv1.PushBranchRequest{SessionId: "cloner-1", Branch: "fix"}))(t), "")
	equal(t, "the branch", files.Shell(t, r.git.Dir, "git show fix:file"), "one\ntwo\n")
}

func (r *release) codex(t *testing.T) {
	if run := r.await(t, r.submit(t, "codex", "@run echo $((6 * 7))"), ""); !strings.Contains(run.GetContent(), "42") {
		t.Errorf("the answer is %q", run.GetContent())
	}
}

func (r *release) turnGoesOn(t *testing.T) {
	const session = "keeper"
	run := r.submit(t, session, "@run echo one >> log; sleep 1", "@hold pod", "@run echo two >> log; cat log")
	kubetest.Eventually(t, "the savepoint has the first step", func() bool {
		var log strings.Builder
		err := r.ReadFile(t.Context(), &apiv1.ReadFileRequest{SessionId: session, RunId: run.GetId(), Path: "log"}, &log)
		return err == nil && log.String() == "one\n"
	})
	lost := r.sandbox(t, session, "metadata.name")
	r.Sandboxes().Kubectl(t, "delete", "pod", lost)
	r.model.Release("pod")
	run = r.await(t, run, "")
	equal(t, "the steps", run.GetContent(), "one\ntwo")
	equal(t, "the pod is the same", r.sandbox(t, session, "metadata.name") == lost, false)
}

func (r *release) confinement(t *testing.T) {
	for script, want := range map[string]string{
		"id -u; grep -E 'CapBnd|NoNewPrivs|Seccomp:' /proc/self/status | cut -f 2":  "1000\n0000000000000000\n1\n2",
		"tr '\\0' ' ' < /proc/1/cmdline":                                            "/usr/local/bin/turnstead-guest pod",
		"stat -c '%u %a' /workspace /runtime /tmp /home/agent | uniq":               "1000 755",
		"df --output=fstype,size /workspace | tail -n 1 | xargs":                    "tmpfs 4096",
		"env | grep -c -e KUBERNETES -e TURNSTEAD_LINK -e " + launch.Key:            "0",
		"ls -d /var/run/secrets 2>/dev/null; cat /proc/1/environ 2>/dev/null; echo": "",
		// Every file or directory of the node's disk that can be written.
		"findmnt -rn -t notmpfs,proc,sysfs,devpts,mqueue,cgroup,cgroup2 -o TARGET | while read -r m; do test -w $m && echo $m; done": "",
	} {
		equal(t, script, r.shell(t, "small", script), want)
	}
	r.await(t, r.submit(t, "small", "@run head -c 5M /dev/zero > large"), "workspace_full")
}

func (r *release) rest(t *testing.T) {
	for key, want := range map[string]int{r.secret(t, "turnstead-auth", "key"): http.StatusOK, "wrong": http.StatusUnauthorized} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+r.gateway(t)+"/v1/agents", nil))(t)
		request.Header.Set("Authorization", "Bearer "+key)
		response := must(http.DefaultClient.Do(request))(t)
		_ = response.Body.Close()
		equal(t, "the status", response.StatusCode, want)
	}
}

// answers reports whether an inner service takes a call with these certificates.
func answers(t *testing.T, address string, files *configv1.Tls) bool {
	conn := must(rpc.Dial(address, grpc.WithTransportCredentials(must(rpc.Credentials(files))(t))))(t)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return err == nil
}

func (r *release) network(t *testing.T) {
	r.shell(t, "codex", "true")
	listen := func(variable string) string {
		listener := must(net.Listen("tcp", kubetest.Cluster(t, variable)+":0"))(t)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().String()
	}
	public := listen("PUBLIC_IP")
	targets := map[string]string{
		"a public host":   public,
		"the node":        listen("NODE_IP"),
		"the queue":       r.pods(t, "queue", "status.podIP")[0] + ":7779",
		"another sandbox": r.sandbox(t, "codex", "status.podIP") + ":17420",
	}
	if !kubetest.EnforcesPolicy() {
		t.Log("NetworkPolicy is not tested: the cluster enforces it only if kube-router was on PATH at its start")
	}
	for _, session := range []string{"claude-network", "isolated"} {
		for name, address := range targets {
			got := r.shell(t, session, fmt.Sprintf("timeout 3 bash -c ': </dev/tcp/%s' 2>/dev/null && echo reached", strings.Replace(address, ":", "/", 1)))
			equal(t, session+" reaches "+name, got == "reached", !kubetest.EnforcesPolicy() || session == "isolated" && address == public)
		}
	}
	equal(t, "the queue answers without a certificate", answers(t, targets["the queue"], nil), false)
}

func (r *release) failures(t *testing.T) {
	r.await(t, r.submit(t, "unpullable", "hello"), "image_pull_failed")

	const session = "claude-evicted"
	r.shell(t, session, "echo kept > notes")
	run := r.submit(t, session, "@run echo lost > notes", "@hold eviction")
	r.arrival(t, "eviction")
	r.Sandboxes().Evict(t, r.sandbox(t, session, "metadata.name"))
	r.await(t, run, "computer_evicted")
	equal(t, "the notes", r.shell(t, session, "cat notes"), "kept")

	must(r.Sessions.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: session}))(t)
	kubetest.Eventually(t, "the session's pod is gone", func() bool { return r.sandbox(t, session, "metadata.name") == "" })
}

func (r *release) spareOnDisk(t *testing.T) {
	const session = "roomy-main"
	first := r.await(t, r.command(t, session, "head -c 30M /dev/urandom > fits; stat -f -c %T ."), "")
	equal(t, "the start", first.GetMetadata().GetTiming().GetStart(), "spare")
	equal(t, "in memory", strings.Contains(first.GetContent(), "tmpfs"), false)
	sum := r.shell(t, session, "cksum *")
	r.await(t, r.command(t, session, "head -c 100M /dev/zero > more; sleep 300"), "workspace_full")
	equal(t, "the files on a new pod", r.shell(t, session, "cksum *"), sum)
}

// notes runs the commands that helm prints after an install.
func (r *release) notes(t *testing.T) {
	var script []string
	for line := range strings.Lines(kubetest.Run(t, "", "helm", "get", "notes", "turnstead", "--namespace", string(r.Namespace))) {
		if strings.HasPrefix(line, "  ") && !strings.Contains(line, "doctor") {
			script = append(script, line)
		}
	}
	// The first one forwards the port, and is for another terminal.
	script[0] = strings.TrimSpace(script[0]) + " & until : </dev/tcp/127.0.0.1/7777; do kill -0 $!; sleep 0.2; done\n"
	path := filepath.Dir(launch.Program(t)) + ":" + os.Getenv("PATH")
	output := kubetest.Run(t, "", "env", "PATH="+path, "bash", "-ec", "trap 'kill $!' EXIT\n"+strings.Join(script, ""))
	if !slices.Contains(strings.Split(output, "\n"), "ok") {
		t.Errorf("the notes' commands printed %q", output)
	}
}

func (r *release) gatewayTLS(t *testing.T) {
	const secret = "turnstead-inner-tls"
	r.helm(t, "upgrade", "--set", "gateway.tls.existingSecret="+secret)
	want, _ := pem.Decode([]byte(r.secret(t, secret, "tls.crt")))
	address := r.gateway(t)
	kubetest.Eventually(t, "the gateway shows the certificate", func() bool {
		conn, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})
		if err != nil {
			return false
		}
		defer conn.Close()
		return bytes.Equal(conn.ConnectionState().PeerCertificates[0].Raw, want.Bytes)
	})
	kubetest.Eventually(t, "the old pods are gone", func() bool { return len(r.pods(t, "", "metadata.name")) == 2*len(stack.Services) })
}

func (r *release) doctor(t *testing.T) {
	expect := func(service string, wanted ...string) {
		t.Helper()
		// It exits with 1 in sandboxd, for the image that cannot be pulled.
		report, err := kubetest.Try("", "kubectl", "-n", string(r.Namespace), "exec", "deployment/turnstead-"+service, "--", "turnstead", "doctor", "--service", service, "--timeout", "1m")
		t.Log(report)
		equal(t, service+" fails", err != nil, service == "sandboxd")
		for _, want := range wanted {
			if !regexp.MustCompile("(?m)^" + want).MatchString(report) {
				t.Errorf("no line matches %q: %v", want, err)
			}
		}
	}
	const unenforced = "warn .* NetworkPolicy is not enforced"
	policy := map[bool]string{true: "(ok .* cannot reach the API server|warn .* for its first seconds)", false: unenforced}[kubetest.EnforcesPolicy()]
	dns := map[bool]string{true: "warn .*dnsAddress to " + kubetest.Cluster(t, "NODE_IP"), false: "ok .* has DNS"}[kubetest.EnforcesPolicy()]
	expect("gateway")
	expect("checkpointd")
	expect("sandboxd", "ok .* manage the pods", "ok .* enforces the restricted", policy, dns, "ok .* starts, and has claude and codex", "ok .* by measuring", "fail .* could not pull")

	r.Sandboxes().Kubectl(t, "delete", "networkpolicy", "turnstead-link-only")
	r.Kubectl(t, "label", "namespace", string(r.Sandboxes()), "pod-security.kubernetes.io/enforce-")
	expect("sandboxd", "warn .* does not enforce the restricted", unenforced)
	equal(t, "the doctor's pods", r.sandbox(t, "doctor", "metadata.name"), "")

	// A new sandboxd finds that by itself.
	r.Kubectl(t, "delete", "pods", "-l", "app.kubernetes.io/component=sandboxd")
	r.Kubectl(t, "rollout", "status", "deployment", "turnstead-sandboxd")
	state, log := r.policyState(t, r.pods(t, "sandboxd", "metadata.name")[0])
	equal(t, "the state without a policy", state, "not_enforced")
	equal(t, "the log says so", unenforcedLine.MatchString(log), true)

	r.Sandboxes().Kubectl(t, "patch", "role", "turnstead-sandboxd", "--type=json", "--patch", `[{"op": "replace", "path": "/rules/0/verbs", "value": ["get", "list", "watch"]}]`)
	expect("sandboxd", "fail .* may not create, delete pods")
}

func (r *release) laterReplica(t *testing.T) {
	old := r.pods(t, "queue", "status.podIP")
	r.Kubectl(t, "scale", "deployment", "turnstead-queue", "--replicas=3")
	r.Kubectl(t, "rollout", "status", "deployment", "turnstead-queue")
	added := slices.DeleteFunc(r.pods(t, "queue", "status.podIP"), func(ip string) bool { return slices.Contains(old, ip) })[0]
	for _, coordinator := range r.pods(t, "coordinator", "status.podIP") {
		connection := regexp.MustCompile(`ESTABLISHED src=` + regexp.QuoteMeta(coordinator+" dst="+added) + ` sport=\d+ dport=7779`)
		kubetest.Eventually(t, "a coordinator has connected to the new replica", func() bool {
			return connection.Match(must(os.ReadFile("/proc/net/nf_conntrack"))(t))
		})
	}
}

func (r *release) certificates(t *testing.T) {
	dir, queue := t.TempDir(), r.pods(t, "queue", "status.podIP")[0]+":7779"
	must(0, rpc.WriteCertificates(dir, time.Hour))(t)
	equal(t, "the queue answers another authority", answers(t, queue, rpc.CertificateFiles(dir)), false)
	secret := r.Kubectl(t, "create", "secret", "generic", "turnstead-inner-tls", "--type=kubernetes.io/tls", "--from-file", dir, "--dry-run=client", "-o", "yaml")
	kubetest.Run(t, secret, "kubectl", "replace", "-f", "-")
	kubetest.Eventually(t, "the queue has the new certificates", func() bool { return answers(t, queue, rpc.CertificateFiles(dir)) })
	if restarts := r.pods(t, "", "status.containerStatuses[0].restartCount"); slices.ContainsFunc(restarts, func(n string) bool { return n != "0" }) {
		t.Errorf("the services have restarted %v times", restarts)
	}
}
