package environment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/secrets"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
)

var (
	// systemBundles are where Debian, Red Hat and SUSE keep the authorities that the image trusts.
	systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}
	// bundleVariables each name a file that takes the place of a program's own authorities.
	bundleVariables = []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "DENO_CERT",
	}
)

// trustDir, in the runtime mount, has the files of authorities. It is not saved.
const trustDir = "trust"

// extraVariable names a file that Node and Bun read beside their own authorities, at each start. So it gets no copy of the system's.
const extraVariable = "NODE_EXTRA_CA_CERTS"

// OpensTLS reports whether the proxy may answer this agent's turn with the computer's own authority.
func OpensTLS(agent *configv1.AgentSpec) bool {
	return len(agent.GetSandbox().GetGitHosts())+len(agent.GetSecrets()) > 0 || agent.GetGitAccess() != nil ||
		slices.ContainsFunc(agent.GetMembers(), OpensTLS)
}

// TrustComputer is Trust for the authority that derives from a computer's secret. Its files go below the runtime mount.
func TrustComputer(env []string, secret []byte, runtime string) ([]string, error) {
	own, err := authority.Of(secret)
	if err != nil {
		return nil, err
	}
	certificate, err := own.Certificate()
	if err != nil {
		return nil, err
	}
	trusting, err := Trust(env, certificate, filepath.Join(runtime, trustDir))
	if err != nil {
		return nil, fmt.Errorf("write the proxy's certificate: %w", err)
	}
	return trusting, nil
}

// Trust returns env with variables that make programs trust an authority, beside all that they
// trusted before. The image's root is read-only, so the files that these name are written to dir.
func Trust(env []string, certificate []byte, dir string) ([]string, error) {
	bundle := filepath.Join(dir, "bundle.pem")
	extra := filepath.Join(dir, "extra.pem")
	added := map[string]string{extraVariable: extra}
	earlier := slices.Clone(systemBundles)
	for _, name := range bundleVariables {
		earlier = append(earlier, valueOf(env, name))
		added[name] = bundle
	}
	slices.Sort(earlier)
	// The workload may have put anything there.
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := writeBundle(bundle, certificate, slices.Compact(earlier)); err != nil {
		return nil, err
	}
	return With(env, added), writeBundle(extra, certificate, []string{valueOf(env, extraVariable)})
}

// writeBundle passes over the files that do not exist.
func writeBundle(path string, certificate []byte, files []string) error {
	content := slices.Clone(certificate)
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			content = append(append(content, text...), '\n')
		}
	}
	return os.WriteFile(path, content, 0o644)
}

func valueOf(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// WithPlaceholders returns env with a variable for each of an agent's secrets, and with ${NAME} filled in within the sandbox's own variables.
func WithPlaceholders(env []string, agent *configv1.AgentSpec) []string {
	if len(agent.GetSecrets()) == 0 {
		return env
	}
	expander := secrets.Expander(agent.GetSecrets())
	added := map[string]string{}
	for name := range agent.GetSandbox().GetEnvironment() {
		added[name] = expander.Replace(valueOf(env, name))
	}
	for _, name := range agent.GetSecrets() {
		added[name] = secrets.Placeholder(name)
	}
	return With(env, added)
}

// ExpandServers returns an agent whose MCP servers have ${NAME} filled in, for each of its secrets.
func ExpandServers(agent *configv1.AgentSpec) *configv1.AgentSpec {
	if len(agent.GetSecrets()) == 0 {
		return agent
	}
	agent = proto.CloneOf(agent)
	expander := secrets.Expander(agent.GetSecrets())
	for _, server := range harnesses.SettingsOf(agent).GetMcpServers() {
		for _, values := range []map[string]string{server.GetHeaders(), server.GetEnv()} {
			for name, value := range values {
				values[name] = expander.Replace(value)
			}
		}
		for i, arg := range server.GetArgs() {
			server.Args[i] = expander.Replace(arg)
		}
	}
	return agent
}

// WithoutWorkspace returns env with no directory on PATH that the workload can write.
func WithoutWorkspace(env []string, writable ...string) []string {
	path := slices.DeleteFunc(filepath.SplitList(valueOf(env, "PATH")), func(dir string) bool {
		within := func(top string) bool { return strings.HasPrefix(filepath.Clean(dir)+"/", top+"/") }
		return !filepath.IsAbs(dir) || slices.ContainsFunc(writable, within)
	})
	return With(env, map[string]string{"PATH": strings.Join(path, ":")})
}
