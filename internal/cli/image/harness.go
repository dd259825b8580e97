package image

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
)

// The harness versions that the guest's drivers are tested against.
const (
	ClaudeVersion = "2.1.358"
	CodexVersion  = "0.177.3"
)

// harness is an npm package that holds native programs.
type harness struct {
	pkg, version string
	integrity    string   // as `npm view PKG@VERSION dist.integrity` prints it
	programs     []string // file names in the package that go to /usr/local/bin
}

var (
	claudePrograms = []string{"claude"}
	codexPrograms  = []string{"codex", "codex-code-mode-host"}
)

// harnesses are keyed by the engine's architecture.
var harnesses = map[string][]harness{
	"amd64": {
		{"@anthropic-ai/claude-code-linux-x64", ClaudeVersion, "sha512-hJzq7K+oWwLZAe6VlpCAvk2WE3ZQKybzSveBE3a+9VD5ICQHkoc+J5wu1aiabJuTafMImHES9i9CQYI6LfF1KA==", claudePrograms},
		{"@openai/codex", CodexVersion + "-linux-x64", "sha512-l6avzBA53njl5CfebGNa2PN/sYb7QrNMgb598P9SRgpGmemNGVrt3IeW8Ov4ZCsZdMzkoZvl897mBzR+RjzRmg==", codexPrograms},
	},
	"arm64": {
		{"@anthropic-ai/claude-code-linux-arm64", ClaudeVersion, "sha512-Ygp6cwBQruDgABJMGuNqU9vzBke06TY2XnS6TWr+7LgQfiKSBwqrrTFmKCICdVQRZIw1+Z8OToxAMqvUq+caEg==", claudePrograms},
		{"@openai/codex", CodexVersion + "-linux-arm64", "sha512-UKpOueFYuSQzb9g004tLHgrGbTTBSQ9NVU5AOLxI+urQkaXayKKrEUj5SJtnmdmm8ADSboSICNIT3EUplwoXPA==", codexPrograms},
	},
}

func (h harness) archiveName() string { return path.Base(h.pkg) + "-" + h.version + ".tgz" }

// extract copies the programs from the package's archive to bin/ in a build context.
func (h harness) extract(archive io.Reader, to *tar.Writer) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	missing := slices.Clone(h.programs)
	for from := tar.NewReader(unzipped); len(missing) > 0; {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the package lacks %v", missing)
		} else if err != nil {
			return err
		}
		i := slices.Index(missing, path.Base(header.Name))
		if i < 0 || header.Typeflag != tar.TypeReg {
			continue
		}
		if err := to.WriteHeader(programHeader("bin/"+missing[i], header.Size)); err != nil {
			return err
		}
		if _, err := io.Copy(to, from); err != nil {
			return err
		}
		missing = slices.Delete(missing, i, i+1)
	}
	return nil
}
