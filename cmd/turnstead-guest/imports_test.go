//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Every computer runs the guest twice, so all that it links costs memory in each.
func TestGuestLinksNoCloudLibrary(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=linux")
	packages, err := list.Output()
	if err != nil || !strings.Contains(string(packages), "/internal/relay\n") {
		t.Fatalf("list the guest's packages: %v\n%s", err, packages)
	}
	for _, library := range []string{"github.com/aws/", "golang.org/x/oauth2", "cloud.google.com/"} {
		if strings.Contains(string(packages), library) {
			t.Errorf("the guest links %s", library)
		}
	}
}
