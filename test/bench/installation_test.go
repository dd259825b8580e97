//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	docker "github.com/docker/docker/client"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/internal/stack/devdb"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

// installation is a Postgres with fsync on, a store on disk, a scripted model,
// and services that are a process each and speak mutual TLS. All end with the test.
type installation struct {
	t *testing.T
	// Client is nil without a gateway.
	*client.Client
	postgres  *devdb.Cluster
	model     *model.Server
	docker    *docker.Client
	namespace string
	// config is the path of the services' config.
	config    string
	addresses map[string]string
	servers   map[string]*launch.Server
}

// install takes the rest of a config, in which IMAGE stands for the sandbox
// image. It starts the named services, or else all five.
func install(t *testing.T, yaml string, services ...string) *installation {
	dir := t.TempDir()
	in := &installation{
		t: t, docker: dockertest.Client(t), namespace: dockertest.Namespace(t), model: model.Start(t),
		config: filepath.Join(dir, "turnstead.yaml"), addresses: map[string]string{}, servers: map[string]*launch.Server{},
	}
	in.model.StopRecording()
	in.postgres = must(devdb.Start(t.Context(), devdb.Options{Dir: filepath.Join(dir, "postgres"), Settings: map[string]string{"fsync": "on"}}))
	t.Cleanup(func() { _ = in.postgres.Stop() })
	store := filepath.Join(dir, "store")
	must(0, os.Mkdir(store, 0o700))
	must(0, rpc.WriteCertificates(dir, 24*time.Hour))
	tls := rpc.CertificateFiles(dir)
	where := fmt.Sprintf("tls: {ca_file: %q, cert_file: %q, key_file: %q}", tls.GetCaFile(), tls.GetCertFile(), tls.GetKeyFile())
	for _, service := range stack.Services {
		in.addresses[service] = launch.FreeAddress(t)
		where += fmt.Sprintf(", %s: %q", service, in.addresses[service])
	}
	head := fmt.Sprintf(`
namespace: %s
database_url: %q
checkpoints: {url: "file://%s"}
services: {%s}
models:
  anthropic: {base_url: %q, api_key_env: %s}
  openai: {base_url: "%[5]s/v1", api_key_env: %[6]s}
`, in.namespace, in.postgres.URL(), store, where, in.model.URL, launch.KeyVariable)
	must(0, os.WriteFile(in.config, []byte(head+strings.ReplaceAll(yaml, "IMAGE", dockertest.Image(t))), 0o600))

	if len(services) == 0 {
		services = stack.Services
	}
	for _, service := range services {
		in.serve(service)
	}
	if in.servers[stack.Gateway] != nil {
		in.Client = must(client.New(in.addresses[stack.Gateway]))
		t.Cleanup(func() { _ = in.Close() })
	}
	return in
}

func (in *installation) serve(service string) {
	address := in.addresses[service]
	args := []string{"serve", service, "--config", in.config, "--listen", address, "--advertise", address}
	if service == stack.Gateway {
		args = []string{"serve", service, "--config", in.config, "--listen", stack.AnyPort, "--grpc-listen", address}
	}
	server := must(launch.Start(in.t.Context(), launch.Program(in.t), nil, args...))
	in.servers[service] = server
	in.t.Cleanup(func() {
		if err := server.Stop(); err != nil || in.t.Failed() {
			log := server.Log()
			in.t.Errorf("%s ended with %v:\n%s", service, err, log[max(0, len(log)-4000):])
		}
	})
}

// anonymous is the memory that is a process's own. It leaves out the pages of the
// program file, which processes share and the kernel can take back.
const anonymous = "RssAnon"

// memory returns a field of a process's status, such as RssAnon or VmHWM, in MiB.
func memory(pid int, field string) float64 {
	return statusField(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), field)
}

func statusField(status, field string) float64 {
	return must(strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+) kB`).FindStringSubmatch(status)[1], 64)) / 1024
}
