package image

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	cerrdefs "github.com/containerd/errdefs"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

// crossBase is the default base for another architecture. It has basePackages
// already, and installing them would mean running its programs.
const crossBase = "buildpack-deps:" + debianSuite + "-scm"

// crossStage does the work of prepare.sh without running anything from the base.
func (b *builder) crossStage(ctx context.Context, base base) (s stage, layer []byte, err error) {
	id, remove, err := b.create(ctx, base.id, b.platform(), "bash")
	if err != nil {
		return stage{}, nil, err
	}
	defer remove()
	found := map[string]string{}
	for _, name := range []string{"etc/passwd", "etc/group", "etc/gitconfig"} {
		found[name], err = b.readText(ctx, id, "/"+name)
		if err != nil {
			return stage{}, nil, fmt.Errorf("read /%s: %w", name, err)
		}
	}

	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	// The writer keeps its first error for Close.
	add := func(header tar.Header, content string) {
		header.Size = int64(len(content))
		_ = w.WriteHeader(&header)
		_, _ = io.WriteString(w, content)
	}
	add(tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}, "")
	for _, dir := range []string{"workspace/", "runtime/", "home/agent/"} {
		add(tar.Header{Name: dir, Typeflag: tar.TypeDir, Mode: 0o755, Uid: 1000, Gid: 1000}, "")
	}
	add(tar.Header{Name: "etc/passwd", Mode: 0o644}, withAgent(found["etc/passwd"], "1000:Turnstead agent:/home/agent:"+base.bash))
	add(tar.Header{Name: "etc/group", Mode: 0o644}, withAgent(found["etc/group"], ""))
	// Git takes the last value, so an identity of the base's own wins.
	add(tar.Header{Name: "etc/gitconfig", Mode: 0o644},
		"[user]\n\tname = Turnstead agent\n\temail = agent@turnstead.invalid\n"+found["etc/gitconfig"]+"\n[safe]\n\tdirectory = *\n")
	for _, program := range harnesses.Names() {
		for _, dir := range slices.Concat(base.searchPath(), []string{binDir}) {
			name := path.Join("/", dir, program)
			if _, err := b.docker.ContainerStatPath(ctx, id, name); cerrdefs.IsNotFound(err) {
				continue
			} else if err != nil {
				return stage{}, nil, fmt.Errorf("look for %s: %w", name, err)
			}
			if path.Dir(name) == binDir {
				// A plain file replaces what is there, so that the pinned program is not written through a link.
				add(tar.Header{Name: name[1:], Mode: 0o755}, "")
			} else {
				add(tar.Header{Name: name[1:], Typeflag: tar.TypeSymlink, Linkname: path.Join(binDir, program)}, "")
			}
		}
	}
	if err := w.Close(); err != nil {
		return stage{}, nil, err
	}
	return stage{dockerfile: "cross.Dockerfile", from: base.id, args: base.pathArgs(), files: func(w *tar.Writer) error {
		return writeFile(w, "prepared.tar", archive.Bytes())
	}}, archive.Bytes(), nil
}

// readText returns a file of a container, or "" if there is none.
func (b *builder) readText(ctx context.Context, id, name string) (string, error) {
	if stat, err := b.docker.ContainerStatPath(ctx, id, name); err == nil && stat.LinkTarget != "" {
		name = stat.LinkTarget
	}
	copied, _, err := b.docker.CopyFromContainer(ctx, id, name)
	if cerrdefs.IsNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer copied.Close()
	archive := tar.NewReader(copied)
	if _, err := archive.Next(); err != nil {
		return "", err
	}
	content, err := io.ReadAll(archive)
	return string(content), err
}

var (
	entryOf1000  = regexp.MustCompile(`(?m)^([^:\n]*):[^:\n]*:1000(:.*)?$\n?`)
	entryOfAgent = regexp.MustCompile(`(?m)^agent:`)
)

// withAgent gives id 1000 one entry in a passwd or group file. A name that it has already is kept.
func withAgent(entries, fields string) string {
	name := "agent"
	if match := entryOf1000.FindStringSubmatch(entries); match != nil {
		name = match[1]
	} else if entryOfAgent.MatchString(entries) {
		name = "turnstead-agent"
	}
	others := entryOf1000.ReplaceAllString(entries, "")
	if others != "" && !strings.HasSuffix(others, "\n") {
		others += "\n"
	}
	return others + name + ":x:1000:" + fields + "\n"
}
