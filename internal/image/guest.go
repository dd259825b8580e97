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
func (b *builder) readGuest(path string) ([]byte, error) {
	arch, remedy := b.arch, "make build GUEST_ARCH="+b.arch
	if b.cross {
		remedy = "make build CROSS_ARCH=" + arch
	}
	if path != "" {
		return readLinuxProgram(path, arch, remedy)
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
		if guest, err := readLinuxProgram(filepath.Join(dir, name), arch, remedy); err == nil {
			return guest, nil
		}
	}
	return nil, fmt.Errorf("%s holds no turnstead-guest for linux/%s; in a checkout, run: %s", dir, arch, remedy)
}

func readLinuxProgram(path, arch, remedy string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the guest: %w", err)
	}
	if program, err := elf.NewFile(bytes.NewReader(content)); err != nil || program.Machine != machines[arch] {
		return nil, fmt.Errorf("the guest %s is not a program for linux/%s; build it with: %s", path, arch, remedy)
	}
	return content, nil
}
