package image

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
)

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// readGuest reads the guest at path, or else the one beside this program.
func readGuest(path, arch string) ([]byte, error) {
	if path != "" {
		return readLinuxProgram(path, arch)
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return nil, fmt.Errorf("find the guest beside this program: %w", err)
	}
	dir := filepath.Dir(self)
	for _, name := range []string{"turnstead-guest", "turnstead-guest-linux-" + arch} {
		if guest, err := readLinuxProgram(filepath.Join(dir, name), arch); err == nil {
			return guest, nil
		}
	}
	return nil, fmt.Errorf("%s holds no turnstead-guest for linux/%s; in a checkout, run: make build GUEST_ARCH=%[2]s", dir, arch)
}

func readLinuxProgram(path, arch string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the guest: %w", err)
	}
	if program, err := elf.NewFile(bytes.NewReader(content)); err != nil || program.Machine != machines[arch] {
		return nil, fmt.Errorf("the guest %s is not a program for the engine's linux/%s; build it with: make build GUEST_ARCH=%[2]s", path, arch)
	}
	return content, nil
}
