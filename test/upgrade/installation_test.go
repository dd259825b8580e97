//go:build integration

package upgrade

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/internal/stack"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
	"github.com/turnstead/turnstead/test/visitor"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installation is a database and a store, and the services on them while they run.
type installation struct {
	t     *testing.T
	cfg   *configv1.Config
	store string
	model *model.Server
	// keys are those of the secrets.
	keys []string

	*client.Client
	url  string
	stop func()
}

func newInstallation(t *testing.T) *installation {
	namespace := dockertest.Namespace(t)
	in := &installation{t: t, model: model.Start(t), keys: secretsKeys}
	// Nothing expires, since a fixture only gets older.
	in.cfg = pgtest.Config(t, fmt.Sprintf(`
namespace: %s
queue: {retention_seconds: 0, event_retention_seconds: 0}
setup_cache: {ttl_seconds: 36500d}
deliveries: {retention_seconds: 36500d, allow_hosts: ["127.0.0.1:9"]}
models:
  anthropic: {base_url: %q}
  openai: {base_url: "%[2]s/v1"}
sandboxes: {default: {image: %[3]q}}
agents:
  - {id: claude, harness: claude, warm_computer_seconds: 0, sandbox: {image: %[3]q}}
  - {id: codex, harness: codex, warm_computer_seconds: 0, sandbox: {image: %[3]q}}
  - {id: prepared, harness: claude, warm_computer_seconds: 0, sandbox: {image: %[3]q}, setup: {script: echo once >> installed}}
  - {id: parked, harness: claude, warm_computer_seconds: 0, sandbox: {image: %[3]q, workspace_storage: disk, parked_seconds: 36500d, spare_computers: 1}}
  - {id: shown, harness: claude, sandbox: {image: %[3]q, previews: {web: {command: %[4]q, port: 8000}}}}
`, namespace, in.model.URL, dockertest.Image(t), visitor.FileServer))
	in.cfg.Checkpoints.SavepointTtlSeconds = new(0.0)
	in.store = strings.TrimPrefix(in.cfg.GetCheckpoints().GetUrl(), "file://")
	return in
}

func (in *installation) getenv(name string) string {
	if name == secrets.DefaultKeyVariable {
		return strings.Join(in.keys, ",")
	}
	return launch.Key
}

// start runs all services but those named.
func (in *installation) start(without ...string) {
	in.t.Helper()
	listen := stack.Everything()
	for _, name := range without {
		delete(listen, name)
	}
	running, err := stack.Start(in.t.Context(), proto.CloneOf(in.cfg), pgtest.Log(in.t), stack.Options{Listen: listen, Getenv: in.getenv})
	must(in.t, err)
	in.url = "http://" + running.Address(stack.HTTP)
	c, err := client.New(in.url)
	must(in.t, err)
	in.Client, in.stop = c, func() {
		_ = c.Close()
		must(in.t, running.Stop())
	}
	in.t.Cleanup(in.stop)
}

func (in *installation) sql(statements string) {
	in.t.Helper()
	conn, err := pgx.Connect(in.t.Context(), in.cfg.GetDatabaseUrl())
	must(in.t, err)
	defer func() { _ = conn.Close(in.t.Context()) }()
	_, err = conn.Exec(in.t.Context(), statements)
	must(in.t, err)
}

func (in *installation) submit(request *apiv1.CreateRunRequest) *apiv1.Run {
	in.t.Helper()
	run, err := in.Submit(in.t.Context(), request)
	must(in.t, err)
	return run
}

func (in *installation) await(id string, want apiv1.RunStatus) *apiv1.Run {
	in.t.Helper()
	run, err := in.Wait(in.t.Context(), id)
	must(in.t, err)
	if run.GetStatus() != want {
		in.t.Fatalf("want %v, got %v", want, run)
	}
	return run
}

func (in *installation) complete(request *apiv1.CreateRunRequest) *apiv1.Run {
	in.t.Helper()
	return in.await(in.submit(request).GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED)
}

// get returns a REST answer as a list: of its JSON values, or of an archive's entries.
func (in *installation) get(path string) (values []any) {
	in.t.Helper()
	request, err := http.NewRequestWithContext(in.t.Context(), http.MethodGet, in.url+path, nil)
	must(in.t, err)
	response, err := http.DefaultClient.Do(request)
	must(in.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		in.t.Fatalf("GET %s: %s: %s", path, response.Status, body)
	}
	archive, decoder := tar.NewReader(response.Body), json.NewDecoder(response.Body)
	for {
		var value any
		if strings.HasSuffix(request.URL.Path, "/workspace") {
			value, err = nextEntry(archive)
		} else {
			err = decoder.Decode(&value)
		}
		if errors.Is(err, io.EOF) {
			return values
		}
		must(in.t, err)
		values = append(values, value)
	}
}

func nextEntry(archive *tar.Reader) (string, error) {
	h, err := archive.Next()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, archive)
	return fmt.Sprintf("%q %c %o %d %q %d %.8x", h.Name, h.Typeflag, h.Mode, h.ModTime.UnixNano(), h.Linkname, h.Size, sum.Sum(nil)), err
}
