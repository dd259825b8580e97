// Package environment decides which variables the workload gets, and writes the
// few files that go with them. Its main concern is that packages which an agent
// installs land in the workspace, and so are saved, without showing up in git.
package environment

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

// User-level installs go to these directories. Each tool makes its own when it first needs it.
const (
	pipPrefix = layout.Workspace + "/.agno/python"
	npmPrefix = layout.Workspace + "/.agno/npm"
	// installedPrograms goes last on PATH, so that nothing installed replaces the image's programs.
	installedPrograms = pipPrefix + "/bin:" + npmPrefix + "/bin"
)

// ForSandbox returns the workload's environment: the image's ENV, then the guest's
// variables, then the sandbox's own. A sandbox with no network is pointed at proxyURL.
func ForSandbox(image []string, sandbox *configv1.Sandbox, proxyURL string) []string {
	values := map[string]string{
		"PYTHONUSERBASE":    pipPrefix,
		"NPM_CONFIG_PREFIX": npmPrefix,
		// Debian's pip refuses even user-level installs without this. The system's packages are read-only.
		"PIP_BREAK_SYSTEM_PACKAGES": "1",
	}
	// A login would set these. The image's own, if it has any, name the user that it was built as.
	if name := userName(); name != "" {
		values["USER"] = name
		values["LOGNAME"] = name
	}
	if sandbox.GetNetwork() == "none" {
		maps.Copy(values, proxyVariables(proxyURL))
	}
	for name := range sandbox.GetEnvironment() {
		// Tools read the proxy's variables in either letter case, so ours must give way in both.
		if strings.HasSuffix(strings.ToLower(name), "_proxy") {
			delete(values, strings.ToLower(name))
			delete(values, strings.ToUpper(name))
		}
	}
	maps.Copy(values, sandbox.GetEnvironment())
	for _, entry := range image {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			values["PATH"] = cmp.Or(values["PATH"], path) + ":" + installedPrograms
			break
		}
	}
	return With(image, values)
}

// proxyVariables send the workload's HTTP and HTTPS to the proxy, except requests to its own servers.
func proxyVariables(proxyURL string) map[string]string {
	values := map[string]string{}
	for name, value := range map[string]string{
		"http_proxy":  proxyURL,
		"https_proxy": proxyURL,
		"no_proxy":    "localhost,.localhost,127.0.0.1,0.0.0.0,::1," + layout.Hostname,
	} {
		values[name] = value
		values[strings.ToUpper(name)] = value
	}
	return values
}

// With returns env with the added values on top, sorted by name. HOME is the
// sandbox's unless added sets it, since the image's own home is read-only.
func With(env []string, added map[string]string) []string {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	values["HOME"] = layout.Home
	maps.Copy(values, added)
	merged := make([]string, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		merged = append(merged, name+"="+values[name])
	}
	return merged
}

// PrepareHome makes a new home directory agree with the variables. It reports no
// error, since the sandbox works without these files.
func PrepareHome(home string) {
	// A login shell resets PATH, so its profile must add the installed programs again.
	profile := `case ":$PATH:" in *:` + installedPrograms + `:*) ;; *) PATH="$PATH:` + installedPrograms + `" ;; esac` + "\n"
	_ = os.WriteFile(filepath.Join(home, ".profile"), []byte(profile), 0o644)
	// This hides .agno from git during the turn that makes it. HideInstalls takes over after that turn.
	_ = os.MkdirAll(filepath.Join(home, ".config/git"), 0o755)
	_ = os.WriteFile(filepath.Join(home, ".config/git/ignore"), []byte(".agno/\n"), 0o644)
}

// HideInstalls gives the workspace's .agno directory a .gitignore, if it has none.
// The workload must be stopped. It reports no error, since it is called after every turn.
func HideInstalls(workspace string) {
	dir := filepath.Join(workspace, ".agno")
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	file, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return
	}
	_, writeErr := file.WriteString("*\n")
	closeErr := file.Close()
	if writeErr != nil || closeErr != nil {
		_ = os.Remove(file.Name())
	}
}
