package setupcache_test

import (
	"bytes"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/setupcache"
)

func TestSparesAndParkingDoNotChangeAKey(t *testing.T) {
	key := func(sandbox *configv1.Sandbox) []byte {
		key, err := setupcache.Key("alice", sandbox, &configv1.Setup{Script: "npm ci"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	plain := key(&configv1.Sandbox{Image: "one"})
	if !bytes.Equal(plain, key(&configv1.Sandbox{Image: "one", SpareComputers: 2, ParkedSeconds: new(60.0)})) {
		t.Error("spare_computers or parked_seconds changes the key")
	}
	if bytes.Equal(plain, key(&configv1.Sandbox{Image: "two"})) {
		t.Error("the image does not change the key")
	}
}
