// Package s3test runs a real S3 server, SeaweedFS, on loopback.
package s3test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/turnstead/turnstead/test/launch"
)

// Bucket exists on every Server.
const Bucket = "checkpoints"

const (
	accessKey = "turnstead-test"
	secretKey = "not-a-secret"
	startTime = 90 * time.Second
)

// Environment gives the AWS SDK the Server's dummy credentials, and no way to find others.
var Environment = []string{
	"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey,
	"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
}

// Setenv puts Environment in the place of this process's AWS variables. Call it from TestMain.
func Setenv() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range Environment {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
}

// Server is one SeaweedFS.
type Server struct {
	Address string
	Client  *s3.Client
}

// URL returns a checkpoints.url below a prefix of Bucket.
func (s *Server) URL(prefix string) string {
	return "s3://" + Bucket + "/" + prefix + "?endpoint=http://" + s.Address
}

// program looks where scripts/setup.sh does.
func program(tb testing.TB) string {
	path, err := exec.LookPath("weed")
	if cache, cacheErr := os.UserCacheDir(); err != nil && cacheErr == nil {
		path, err = exec.LookPath(filepath.Join(cache, "turnstead", "seaweedfs", "bin", "weed"))
	}
	if err != nil {
		tb.Fatal("SeaweedFS is not installed: run `scripts/setup.sh test`")
	}
	return path
}

// Start returns once the Server takes writes. It runs until the test ends.
func Start(tb testing.TB) *Server {
	tb.Helper()
	dir := tb.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, accessKey, secretKey)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600); err != nil {
		tb.Fatal(err)
	}
	s := &Server{Address: launch.FreeAddress(tb)}
	port := func(address string) string {
		_, port, _ := net.SplitHostPort(address)
		return port
	}
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-s3", "-s3.config=s3.json", "-s3.port=" + port(s.Address), "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
		"-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.minFreeSpace=0",
	}
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, "-"+flag+"="+port(launch.FreeAddress(tb)))
	}
	var log strings.Builder
	ctx, stop := context.WithCancel(context.WithoutCancel(tb.Context()))
	cmd := exec.CommandContext(ctx, program(tb), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, &log, &log
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends only by being killed, or before it is ready
		close(exited)
	}()
	tb.Cleanup(func() { stop(); <-exited })

	s.Client = s3.New(s3.Options{
		BaseEndpoint: new("http://" + s.Address), Region: "us-east-1", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})
	starting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		_, _ = s.Client.CreateBucket(starting, &s3.CreateBucketInput{Bucket: new(Bucket)}) // the write shows whether it exists
		_, err := s.Client.PutObject(starting, &s3.PutObjectInput{Bucket: new(Bucket), Key: new("ready"), Body: strings.NewReader("ready")})
		if err == nil {
			return s
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-starting.Done():
			stop()
		case <-exited:
			tb.Fatalf("SeaweedFS did not start (%v):\n%s", err, log.String())
		}
	}
}
