package rpc_test

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

func certificates(t *testing.T, dir string, lifetime time.Duration) *configv1.Tls {
	t.Helper()
	if err := rpc.WriteCertificates(dir, lifetime); err != nil {
		t.Fatal(err)
	}
	return rpc.CertificateFiles(dir)
}

func serveWith(t *testing.T, files *configv1.Tls) (address string) {
	t.Helper()
	credentials, err := rpc.Credentials(files)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(grpc.Creds(credentials))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func answers(t *testing.T, address string, files *configv1.Tls) bool {
	t.Helper()
	credentials, err := rpc.Credentials(files)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := rpc.Dial(address, grpc.WithTransportCredentials(credentials))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	return err == nil
}

// trustingBoth returns own's certificate with both authorities.
func trustingBoth(t *testing.T, own, other *configv1.Tls) *configv1.Tls {
	t.Helper()
	first, _ := os.ReadFile(own.GetCaFile())
	second, _ := os.ReadFile(other.GetCaFile())
	both := t.TempDir() + "/both.crt"
	if err := os.WriteFile(both, append(first, second...), 0o600); err != nil {
		t.Fatal(err)
	}
	return &configv1.Tls{CaFile: both, CertFile: own.GetCertFile(), KeyFile: own.GetKeyFile()}
}

func TestOnlyPeersOfOneAuthorityTalk(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := certificates(t, dir, time.Hour), certificates(t, t.TempDir(), time.Hour)
	address := serveWith(t, ours)
	if !answers(t, address, ours) {
		t.Error("a peer was refused")
	}
	if answers(t, address, nil) || answers(t, address, trustingBoth(t, theirs, ours)) {
		t.Error("the server answered a stranger")
	}
	if answers(t, serveWith(t, trustingBoth(t, theirs, ours)), ours) {
		t.Error("the client talked to a stranger")
	}
	if !answers(t, address, certificates(t, dir, time.Hour)) {
		t.Error("the server did not take up its replaced files")
	}
	if _, err := rpc.Credentials(certificates(t, t.TempDir(), -time.Minute)); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Errorf("an expired certificate gave %v", err)
	}
}

func TestDialSpreadsCalls(t *testing.T) {
	conn, err := rpc.Dial(serveWith(t, nil) + "," + serveWith(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for used := map[string]bool{}; len(used) < 2; {
		var replica peer.Peer
		if _, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.Peer(&replica)); err != nil {
			t.Fatalf("used only %v: %v", used, err)
		}
		used[replica.Addr.String()] = true
	}
}

func TestDialUsesAnyLiveAddressOfAList(t *testing.T) {
	if !answers(t, "127.0.0.1:1, "+serveWith(t, nil), nil) {
		t.Error("the live address was not used")
	}
}
