//go:build integration && failpoints

package chaos

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	docker "github.com/docker/docker/client"
	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/platform/rpc"
	"github.com/turnstead/turnstead/internal/stack"
	"github.com/turnstead/turnstead/internal/stack/devdb"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/wire"
)

const (
	lease       = 2 * time.Second
	maxAttempts = 2
	// keep is low, so that the collector always has work.
	keep = 6
)

// patience only keeps a broken system from hanging the suite.
var patience = flag.Duration("patience", 90*time.Second, "how long to wait for a run or a state; raise it when several suites share a machine")

// program is turnstead, built with its failpoints.
var program string

func TestMain(m *testing.M) {
	flag.Parse()
	dir, err := os.MkdirTemp("", "turnstead-chaos-")
	if err != nil {
		panic(err)
	}
	program = filepath.Join(dir, "turnstead")
	build := exec.CommandContext(context.Background(), "go", "build", "-tags", "failpoints", "-o", program, "../../cmd/turnstead")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	code := 1
	if build.Run() == nil {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// cluster is an installation in which every connection passes a wire that can be cut.
type cluster struct {
	t         testing.TB
	postgres  *devdb.Pair
	model     *model.Server
	docker    *docker.Client
	namespace string
	store     string
	config    string
	// env is added to each service's environment.
	env      []string
	replicas map[string][]*process
	// wires has those to the two Postgres servers first, and then one for each process.
	wires    []*wire.Wire
	gateways []*client.Client
	hooks    *receiver
	// faulty keeps two faults from meeting in one service.
	faulty map[string]*sync.Mutex
	// awaitsFreeze has the clients rest after each round, since only an idle computer is frozen.
	awaitsFreeze atomic.Bool
	ledger
}

func newCluster(t testing.TB, lease time.Duration) *cluster {
	return newClusterOn(t, lease, func(*cluster) string { return allAlike(fmt.Sprintf("{image: %q}", dockertest.Image(t))) })
}

// allAlike returns profiles in which no target has a disk or a spare.
func allAlike(sandbox string) string {
	return fmt.Sprintf("{default: %s, disk: %[1]s, spare: %[1]s, both: %[1]s}", sandbox)
}

// newClusterWithShortcuts gives some of the targets disks and spares.
func newClusterWithShortcuts(t testing.TB) *cluster {
	return newClusterOn(t, lease, func(*cluster) string {
		return fmt.Sprintf(`
  default: {image: %q}
  disk: {image: %[1]q, workspace_storage: disk}
  spare: {image: %[1]q, spare_computers: 1}
  both: {image: %[1]q, workspace_storage: disk, workspace_bytes: 1GiB, spare_computers: 1}`, dockertest.Image(t))
	})
}

// newClusterOn has sandboxes ready a provider, and return the profiles for it.
func newClusterOn(t testing.TB, lease time.Duration, sandboxes func(*cluster) string) *cluster {
	dir := t.TempDir()
	c := &cluster{
		t: t, docker: dockertest.Client(t), namespace: dockertest.Namespace(t), model: model.Start(t),
		store: filepath.Join(dir, "store"), config: filepath.Join(dir, "turnstead.yaml"),
		replicas: map[string][]*process{}, faulty: map[string]*sync.Mutex{},
	}
	c.model.RequireKey(launch.Key)
	c.hooks = newReceiver(t)
	c.env = append(c.env, c.hooks.variable())
	c.postgres = must(devdb.StartPair(t.Context(), devdb.Options{Dir: filepath.Join(dir, "postgres"), Settings: map[string]string{"max_connections": "200"}}))
	t.Cleanup(func() { _ = c.postgres.Stop() })
	database := must(url.Parse(c.postgres.URL(0)))
	database.Host = c.wireTo(database.Host) + "," + c.wireTo(must(url.Parse(c.postgres.URL(1))).Host)
	must(0, os.Mkdir(c.store, 0o700))
	must(0, rpc.WriteCertificates(dir, 24*time.Hour))
	tls := rpc.CertificateFiles(dir)

	services := fmt.Sprintf("tls: {ca_file: %q, cert_file: %q, key_file: %q}", tls.GetCaFile(), tls.GetCertFile(), tls.GetKeyFile())
	for _, service := range stack.Services {
		var addresses []string
		for i := range 2 {
			p := newProcess(c, service, i)
			c.replicas[service], addresses = append(c.replicas[service], p), append(addresses, p.address)
		}
		services += fmt.Sprintf(", %s: %q", service, strings.Join(addresses, ","))
		c.faulty[service] = &sync.Mutex{}
	}
	must(0, os.WriteFile(c.config, fmt.Appendf(nil, `
namespace: %s
database_url: %q
database_max_connections: 6
database_timeout_seconds: %g
checkpoints: {url: "file://%s", keep: %d, collect_interval_seconds: 1, grace_seconds: 2, upload_timeout_seconds: %g}
services: {%s}
models: {anthropic: {base_url: %q, api_key_env: %s}, openai: {base_url: "%[8]s/v1", api_key_env: %[9]s}}
queue: {lease_seconds: %g, max_attempts: %d, retry_delay_seconds: 0, max_concurrency: 4}
sandboxes: %s
%s`, c.namespace, database, databaseTimeout(lease).Seconds(), c.store, keep, 5*lease.Seconds(), services, c.model.URL, launch.KeyVariable, lease.Seconds(), maxAttempts, sandboxes(c), c.hooks.config()+componentsConfig), 0o600))

	t.Cleanup(c.stopAll)
	for _, p := range c.processes() {
		p.start()
	}
	for _, p := range c.replicas[stack.Gateway] {
		gateway := must(client.New(p.address, client.WithPatience(*patience)))
		t.Cleanup(func() { _ = gateway.Close() })
		c.gateways = append(c.gateways, gateway)
	}
	return c
}

// databaseTimeout keeps the defaults' proportion to the lease, as far as a busy machine allows.
func databaseTimeout(lease time.Duration) time.Duration { return max(lease*2/3, 2*time.Second) }

// wireTo returns the address of a new wire.
func (c *cluster) wireTo(target string) string {
	w := wire.To(c.t, target)
	c.wires = append(c.wires, w)
	return w.Address
}

// primaryURL leads to Postgres past every wire.
func (c *cluster) primaryURL() string { return c.postgres.URL(c.postgres.Primary()) }

func (c *cluster) processes() (all []*process) {
	for _, service := range stack.Services {
		all = append(all, c.replicas[service]...)
	}
	return all
}

func (c *cluster) stopAll() {
	for _, gateway := range c.gateways {
		_ = gateway.Close()
	}
	for _, p := range c.processes() {
		p.stop()
	}
}

func (c *cluster) containers() ([]container.Summary, error) {
	label := filters.Arg("label", dockertest.NamespaceLabel+"="+c.namespace)
	return c.docker.ContainerList(context.Background(), container.ListOptions{All: true, Filters: filters.NewArgs(label)})
}

// texts runs a query for one column of text, past every wire. It outwaits a restart or a failover.
func (c *cluster) texts(query string, args ...any) (all []string) {
	c.insist("ask Postgres", func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, c.primaryURL())
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		rows, _ := conn.Query(ctx, query, args...)
		all, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	return all
}

// count runs a query that returns one number, past every wire.
func (c *cluster) count(query string, args ...any) (n int) {
	ctx := context.Background()
	conn := must(pgx.Connect(ctx, c.primaryURL()))
	defer func() { _ = conn.Close(ctx) }()
	must(0, conn.QueryRow(ctx, query, args...).Scan(&n))
	return n
}

// eventually polls for what sends no event, and reports whether it came.
func eventually(reached func() bool) bool {
	for deadline := time.Now().Add(*patience); !reached(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// must is for the suite's own machinery, whose failure says nothing of the product.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
