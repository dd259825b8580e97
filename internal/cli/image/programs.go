package image

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/turnstead/turnstead/internal/platform/version"
)

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// program is one of Turnstead's own, built for Linux.
type program struct {
	content []byte
	static  bool
}

func readProgram(path, arch string) (program, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || file.Machine != machines[arch] {
		return program{}, fmt.Errorf("%s is not a program for linux/%s", path, arch)
	}
	needsLoader := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	return program{content, !needsLoader}, nil
}

func executable() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("find this program's file: %w", err)
	}
	return self, nil
}

// readGuest reads the guest at path, or else the one beside this program, or else compiles one.
func (b *builder) readGuest(ctx context.Context, path string) ([]byte, error) {
	remedy := "make build GUEST_ARCH=" + b.arch
	if b.cross {
		remedy = "make build CROSS_ARCH=" + b.arch
	}
	if path != "" {
		guest, err := readProgram(path, b.arch)
		if err != nil {
			return nil, fmt.Errorf("read the guest: %w; build it with: %s", err, remedy)
		}
		return guest.content, nil
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(self)
	for _, name := range []string{"turnstead-guest", "turnstead-guest-linux-" + b.arch} {
		// One that `go install` linked against this machine's libc may not start on the base.
		if guest, err := readProgram(filepath.Join(dir, name), b.arch); err == nil && (guest.static || !canCompile()) {
			return guest.content, nil
		}
	}
	if canCompile() {
		return b.compile(ctx, "turnstead-guest")
	}
	return nil, fmt.Errorf("%s holds no turnstead-guest for linux/%s; put the one from the release's archive there, or in a checkout run: %s", dir, b.arch, remedy)
}

// readService reads the turnstead at path, or else this program, or else compiles one.
func (b *builder) readService(ctx context.Context, path string) (_ []byte, err error) {
	named := path != ""
	if !named {
		path, err = executable()
		if err != nil {
			return nil, err
		}
	}
	service, err := readProgram(path, b.arch)
	switch {
	case err == nil && service.static:
		return service.content, nil
	case !named && canCompile():
		return b.compile(ctx, "turnstead")
	case err == nil:
		err = fmt.Errorf("%s needs a C library, and the image has none", path)
	}
	return nil, fmt.Errorf("%w; give --program the turnstead from the release's archive for linux/%s", err, b.arch)
}

// source is the directory that this program was built from. A release has none.
var source = func() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}()

func canCompile() bool {
	_, noSource := os.Stat(filepath.Join(source, "cmd", "turnstead-guest"))
	_, noGo := exec.LookPath("go")
	return filepath.IsAbs(source) && noSource == nil && noGo == nil
}

func (b *builder) compile(ctx context.Context, name string) ([]byte, error) {
	b.say("Compiling %s for linux/%s from %s", name, b.arch, source)
	dir, err := os.MkdirTemp("", "turnstead-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	stamp := "-X github.com/turnstead/turnstead/internal/platform/version.Version=" + version.Version
	cmd := exec.CommandContext(ctx, "go", "build", "-C", source, "-buildvcs=false", "-ldflags", stamp, "-o", dir, "./cmd/"+name)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+b.arch)
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compile %s: %w, after printing %q", name, err, out[max(0, len(out)-400):])
	}
	return os.ReadFile(filepath.Join(dir, name))
}
