package launch

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Program returns the path of bin/turnstead, which TURNSTEAD_TEST_PROGRAM overrides.
func Program(tb testing.TB) string {
	tb.Helper()
	path := os.Getenv("TURNSTEAD_TEST_PROGRAM")
	if _, source, _, ok := runtime.Caller(0); path == "" && ok {
		path = filepath.Join(filepath.Dir(source), "..", "..", "bin", "turnstead")
	}
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("%v: run `make build`", err)
	}
	return path
}

var handedOut sync.Map

// FreeAddress returns a loopback address for a server that starts later, or
// restarts. Its port is below those that the kernel hands out meanwhile.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", 10000+rand.N(10000))
		if _, taken := handedOut.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", address); err == nil {
			_ = listener.Close()
			return address
		}
	}
	tb.Fatal("no port is free")
	return ""
}
