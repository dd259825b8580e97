//go:build integration

package e2e

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/tlstest"
)

func TestCommandLineOverTLS(t *testing.T) {
	t.Parallel()
	files := tlstest.Write(t, t.TempDir())
	secured := newWorld(t, agent("claude")+fmt.Sprintf("gateway: {tls: {cert_file: %q, key_file: %q}}", files.Cert, files.Key)).start()
	url := "https://" + secured.stack.Address(stack.HTTP)
	contains(t, "with the flag", secured.cli("agents", "--server", url, "--ca-file", files.Cert).result().stdout, "coder")
	contains(t, "with the variable", turnstead(t, []string{"TURNSTEAD_CA_FILE=" + files.Cert}, "agents", "--server", url).result().stdout, "coder")
	refusal(t, secured.cli("agents", "--server", url), "certificate", "--ca-file")
	refusal(t, secured.cli("agents", "--server", url, "--ca-file", files.Key), "no PEM certificate")
	refusal(t, secured.cli("agents"), "https://")
}

func TestInnerServicesStayOnLoopbackWithoutCertificates(t *testing.T) {
	t.Parallel()
	config := writeFile(t, "turnstead.yaml", "agents: [{id: a, harness: claude}]")
	for _, name := range []string{stack.Queue, stack.Coordinator, stack.Sandboxd, stack.Checkpointd} {
		refusal(t, turnstead(t, nil, "serve", name, "--config", config, "--listen", "0.0.0.0:0"), "refusing to serve "+name, "services.tls")
	}
}

// doors runs on the engine's host. It passes each port of the bridge's address to the socket of that name.
const doors = `
use IO::Socket; use IO::Select;
$address = shift;
for $port (@ARGV) {
	next if fork;
	$door = IO::Socket::INET->new(LocalAddr => $address, LocalPort => $port, Listen => 9, ReuseAddr => 1) or die $!;
	while ($outer = $door->accept) {
		close $outer, next if fork;
		$inner = IO::Socket::UNIX->new("/doors/$port") or die $!;
		while (($from) = IO::Select->new($outer, $inner)->can_read) {
			sysread($from, $data, 65536) or exit;
			syswrite($from == $outer ? $inner : $outer, $data);
		}
	}
}
wait;`

// knock prints whether each port answers four callers: in plain text, with no
// certificate, with one of the sandbox's own making, and with the services' own.
const knock = `
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=turnstead -keyout /tmp/own -out /tmp/own.crt 2>/dev/null || exit
hello() { printf 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0'; }
secure() { head -c 1 <(hello | openssl s_client -quiet -alpn h2 -connect "$address:$port" "$@" 2>/dev/null) | wc -c; }
for port in $ports; do
	until (: </dev/tcp/$address/$port) 2>/dev/null; do sleep 0.1; done
	plain=$( (exec 3<>/dev/tcp/$address/$port; hello >&3; head -c 1 <&3) 2>/dev/null | wc -c)
	echo $port $plain $(secure) $(secure -cert /tmp/own.crt -key /tmp/own) $(secure -cert /tmp/theirs.pem)
done`

// The engine has a network of its own, so the test puts the services' ports on the
// bridge, where they would be if the services listened on all of its host's addresses.
func TestIsolatedSandboxGetsNothingFromInnerServices(t *testing.T) {
	t.Parallel()
	certificates, prefix := t.TempDir(), fmt.Sprintf("10.215.%d.", rand.N(256))
	check(t, rpc.WriteCertificates(certificates, time.Hour))
	files := rpc.CertificateFiles(certificates)
	w := newWorld(t, agent("claude", "sandbox: {image: IMAGE, network: isolated, subnet: "+prefix+"0/28}"))
	w.cfg.Services.Tls = files
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		for _, c := range must(w.docker.ContainerList(ctx, w.ours()))(t) {
			_ = w.docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true})
		}
		_ = w.docker.NetworkRemove(ctx, "turnstead-"+w.cfg.GetNamespace())
	})
	r := w.start()
	exec := func(script string) string {
		command := &apiv1.Command{Script: script, TimeoutSeconds: patience.Seconds()}
		run := must(r.Submit(t.Context(), &apiv1.CreateRunRequest{AgentId: "coder", SessionId: "s", Command: command}))(t)
		return strings.TrimSpace(r.await(run, statusCompleted).GetContent())
	}
	exec("true") // makes the bridge

	// A socket's path must be short.
	sockets := must(os.MkdirTemp("", "doors"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	var ports, want []string
	for i, name := range stack.Services {
		port := fmt.Sprint(7001 + i)
		go forward(listen(t, "unix", filepath.Join(sockets, port)), r.stack.Address(name))
		// That the services' own certificate and the public port get answers shows that the knocks arrive.
		ports = append(ports, port)
		if name == stack.Gateway {
			want = append(want, port+" 1 0 0 0")
		} else {
			want = append(want, port+" 0 0 0 1")
		}
	}
	created := must(w.docker.ContainerCreate(t.Context(), &container.Config{
		Image: dockertest.Image(t), User: "0", Entrypoint: append([]string{"perl", "-e", doors, prefix + "1"}, ports...),
		Labels: map[string]string{dockertest.NamespaceLabel: w.cfg.GetNamespace()},
	}, &container.HostConfig{NetworkMode: "host", Binds: []string{sockets + ":/doors"}}, nil, nil, ""))(t)
	check(t, w.docker.ContainerStart(t.Context(), created.ID, container.StartOptions{}))

	got := exec(fmt.Sprintf("echo '%s%s' >/tmp/theirs.pem; address=%s1 ports='%s'%s",
		must(os.ReadFile(files.GetCertFile()))(t), must(os.ReadFile(files.GetKeyFile()))(t), prefix, strings.Join(ports, " "), knock))
	equal(t, "who was answered", got, strings.Join(want, "\n"))
}

func forward(from net.Listener, to string) {
	for {
		outer, err := from.Accept()
		if err != nil {
			return
		}
		go func() {
			defer outer.Close()
			inner, err := net.Dial("tcp", to)
			if err != nil {
				return
			}
			go func() {
				defer inner.Close()
				_, _ = io.Copy(inner, outer)
			}()
			_, _ = io.Copy(outer, inner)
		}()
	}
}
