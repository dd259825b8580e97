//go:build platforms

package platforms

import (
	"bytes"
	"context"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
	"github.com/jackc/pgx/v5"

	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/test/dockertest"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/s3test"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const remedy = "run `make test-platforms`"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// turnstead runs the program to its end, and returns all that it printed.
func turnstead(t *testing.T, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), launch.Program(t), args...)
	cmd.Env = append(launch.Environment(), env...)
	output, err := cmd.CombinedOutput()
	t.Logf("turnstead %s\n%s", strings.Join(args, " "), output)
	return string(output), err
}

// currentEngine fails the test unless the engine is one that this suite is for.
func currentEngine(t *testing.T) *client.Client {
	t.Helper()
	docker := dockertest.Client(t)
	info := must(docker.Info(t.Context()))(t)
	usesContainerd := len(info.DriverStatus) > 0 && info.DriverStatus[0][1] == "io.containerd.snapshotter.v1"
	if !usesContainerd || versions.LessThan(info.ServerVersion, "28") {
		t.Fatalf("the engine is Docker %s with the store %s: %s", info.ServerVersion, info.Driver, remedy)
	}
	t.Logf("Docker %s with the containerd image store", info.ServerVersion)
	return docker
}

// postgres18 returns the URL of a plain role that may create a schema, as a managed Postgres gives.
func postgres18(t *testing.T) string {
	t.Helper()
	address := must(url.Parse(pgtest.URL(t)))(t)
	conn := must(pgx.Connect(t.Context(), address.String()))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	version := conn.PgConn().ParameterStatus("server_version")
	if versions.LessThan(version, "18") {
		t.Fatalf("the server is Postgres %s: %s", version, remedy)
	}
	t.Logf("Postgres %s", version)
	name := strings.TrimPrefix(address.Path, "/")
	must(conn.Exec(t.Context(), "DROP SCHEMA turnstead CASCADE; CREATE ROLE "+name+" LOGIN PASSWORD 'dummy'; GRANT CREATE ON DATABASE "+name+" TO "+name))(t)
	address.User = url.UserPassword(name, "dummy")
	return address.String()
}

// serve runs a server with only these variables until the test ends, and returns once it is ready.
func serve(t *testing.T, env []string, ready func() bool, program string, args ...string) {
	t.Helper()
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = env
	cmd.Stdout = &log
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		stop()
		t.Fatalf("%v: %s", err, remedy)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It ends only by being killed, or before it is ready.
		close(exited)
	}()
	t.Cleanup(func() {
		stop()
		<-exited
	})
	pgtest.Eventually(t, program+" answers", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s did not start:\n%s", program, &log)
		default:
		}
		return ready()
	})
}

// startMinIO returns a server that has s3test's bucket, and takes its dummy credentials.
func startMinIO(t *testing.T) *s3test.Server {
	t.Helper()
	variables := map[string]string{}
	for _, variable := range s3test.Environment {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	user, password := variables["AWS_ACCESS_KEY_ID"], variables["AWS_SECRET_ACCESS_KEY"]
	server := &s3test.Server{Address: launch.FreeAddress(t)}
	server.Client = s3.New(s3.Options{
		BaseEndpoint: new("http://" + server.Address), Region: "us-east-1", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(user, password, ""),
	})
	madeBucket := func() bool {
		_, err := server.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(s3test.Bucket)})
		return err == nil
	}
	env := []string{"HOME=" + t.TempDir(), "MINIO_ROOT_USER=" + user, "MINIO_ROOT_PASSWORD=" + password, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	serve(t, env, madeBucket, "minio", "server", "--quiet", "--address", server.Address, t.TempDir())
	return server
}
