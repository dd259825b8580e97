package guest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// Where user-level installs go. Each tool makes its directory when it first needs it.
const (
	pipPrefix = layout.Workspace + "/.agno/python"
	npmPrefix = layout.Workspace + "/.agno/npm"
	// installedPrograms goes last on PATH, so that nothing installed replaces the image's programs.
	installedPrograms = pipPrefix + "/bin:" + npmPrefix + "/bin"
)

// sandboxVariables returns what the workload gets on top of the image's ENV.
func sandboxVariables(image []string, sandbox *configv1.Sandbox) map[string]string {
	values := map[string]string{
		"PYTHONUSERBASE":    pipPrefix,
		"NPM_CONFIG_PREFIX": npmPrefix,
		// Debian's pip refuses even user-level installs without this. The system's packages are read-only.
		"PIP_BREAK_SYSTEM_PACKAGES": "1",
	}
	if sandbox.GetNetwork() == "none" {
		maps.Copy(values, proxyVariables())
	}
	for name := range sandbox.GetEnvironment() {
		// Tools read these names in either letter case, so ours must give way in both.
		delete(values, strings.ToLower(name))
		delete(values, strings.ToUpper(name))
	}
	maps.Copy(values, sandbox.GetEnvironment())
	if at := slices.IndexFunc(image, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }); at >= 0 {
		values["PATH"] = cmp.Or(values["PATH"], image[at][len("PATH="):]) + ":" + installedPrograms
	}
	return values
}

// furnishHome makes a new home directory agree with those variables. The sandbox works without it.
func furnishHome(home string) {
	// A login shell resets PATH.
	_ = os.WriteFile(filepath.Join(home, ".profile"), []byte(`case ":$PATH:" in *:`+installedPrograms+`:*) ;; *) PATH="$PATH:`+installedPrograms+`" ;; esac`+"\n"), 0o644)
	// This covers the turn that makes .agno, until afterTurn.
	_ = os.MkdirAll(filepath.Join(home, ".config/git"), 0o755)
	_ = os.WriteFile(filepath.Join(home, ".config/git/ignore"), []byte(".agno/\n"), 0o644)
}

// afterTurn follows every turn, once the workload has stopped.
func (g *guest) afterTurn(warn func(string)) {
	for _, refusal := range g.refusals.take() {
		warn(refusal)
	}
	dir := filepath.Join(g.workspace, ".agno")
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	// It is tried again after the next turn.
	if file, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_, err = file.WriteString("*\n")
		if cmp.Or(err, file.Close()) != nil {
			_ = os.Remove(file.Name())
		}
	}
}
