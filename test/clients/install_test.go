//go:build integration

package clients

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience only keeps a broken test from hanging.
const patience = 4 * time.Minute

var root = must(filepath.Abs("../.."))

// project is a directory outside the checkout, with a client's package and its tests.
type project struct{ dir, interpreter string }

// run returns what a program prints. It sees only the variables that find programs and caches, and those of env.
func run(t *testing.T, dir string, env map[string]string, program string, args ...string) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, output, &stderr)
	}
	return output
}

// pack builds one package as a release does, and returns its file.
func pack(t *testing.T, language string) string {
	dir := t.TempDir()
	run(t, root, nil, "scripts/sdk.sh", "pack-"+language, "v1.2.3", dir)
	return must(filepath.Glob(dir + "/turnstead-1.2.3*"))[0]
}

func installTypeScript(t *testing.T) project {
	p := project{t.TempDir(), "node"}
	must(0, os.CopyFS(p.dir, os.DirFS(root+"/sdk/typescript/test")))
	must(0, os.WriteFile(p.dir+"/package.json", []byte(`{"type": "module"}`), 0o600))
	// The dependencies are linked, since a test has no registry.
	args := []string{"install", "--offline", "--ignore-scripts", "--legacy-peer-deps", pack(t, "typescript")}
	for _, name := range []string{"@bufbuild/protobuf", "ai", "openapi-fetch"} {
		args = append(args, root+"/sdk/typescript/node_modules/"+name)
	}
	run(t, p.dir, nil, "npm", args...)
	return p
}

func installPython(t *testing.T) project {
	p := project{t.TempDir(), strings.TrimSpace(string(run(t, root, nil, "scripts/sdk.sh", "python")))}
	must(0, os.CopyFS(p.dir, os.DirFS(root+"/sdk/python/tests")))
	run(t, p.dir, nil, p.interpreter, "-m", "pip", "install", "--no-index", "--no-deps", "--target", ".", pack(t, "python"))
	return p
}

func (p project) side(command ...string) side {
	return func(t *testing.T, r *rig, scenario, session, message string) []byte {
		return run(t, p.dir, r.env, p.interpreter, slices.Concat(command, []string{scenario, session, message})...)
	}
}
