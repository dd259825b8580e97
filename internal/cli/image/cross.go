package image

import (
	"archive/tar"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"github.com/turnstead/turnstead/deploy/images"
	"github.com/turnstead/turnstead/internal/component/harnesses"
)

// crossBase is the default base for another architecture. It has basePackages
// already, and installing them would mean running its programs.
const crossBase = "buildpack-deps:" + debianSuite + "-scm"

// buildCross returns the id of a sandbox image for another architecture than the engine's.
//
// It uses no Dockerfile. Nothing of the base can be run, and on the containerd image store
// the classic builder cannot even copy a file into such an image. Each step instead copies
// files into a container that is never started, and commits that container.
func (b *builder) buildCross(ctx context.Context, base base, chosen releases, guest []byte, agentCore bool) (string, error) {
	prepared, err := b.preparedFiles(ctx, base)
	if err != nil {
		return "", fmt.Errorf("prepare %s: %w", base.name, err)
	}
	tag := cacheTag(fmt.Append(nil, base.id, b.arch, chosen.packages(), prepared, base.sandboxConfig().Env))
	id, err := b.reuseOrBuild(ctx, tag, chosen, func(programs programWriter) (string, error) {
		return b.commit(ctx, base.name, container.CommitOptions{Reference: tag, Config: base.sandboxConfig()}, func(w *tar.Writer) error {
			if err := writeEntries(w, prepared); err != nil {
				return err
			}
			return programs(w, binDir[1:])
		})
	})
	if err != nil {
		return "", err
	}

	b.say("Adding the guest")
	options := container.CommitOptions{Config: base.sandboxConfig()}
	options.Config.Labels = chosen.labels()
	if agentCore {
		options.Changes, err = settingsOf("agentcore.Dockerfile")
		if err != nil {
			return "", err
		}
	}
	id, err = b.commit(ctx, id, options, func(w *tar.Writer) error {
		return writeFile(w, binDir[1:]+"/turnstead-guest", guest)
	})
	if err != nil {
		return "", fmt.Errorf("add the guest: %w", err)
	}
	return id, nil
}

// commit returns the id of an image with files added. Their names start at its root.
func (b *builder) commit(ctx context.Context, from string, options container.CommitOptions, files func(*tar.Writer) error) (string, error) {
	id, remove, err := b.create(ctx, from, b.platform(), "bash")
	if err != nil {
		return "", err
	}
	defer remove()
	err = streamArchive(files, func(archive io.Reader) error {
		return b.docker.CopyToContainer(ctx, id, "/", archive, container.CopyToContainerOptions{})
	})
	if err != nil {
		return "", err
	}
	committed, err := b.docker.ContainerCommit(ctx, id, options)
	return committed.ID, err
}

// sandboxConfig has the settings of prepare.Dockerfile. The engine adds the base's others.
func (b base) sandboxConfig() *container.Config {
	env := []string{"LANG=" + cmp.Or(b.variable("LANG"), "C.UTF-8")}
	if suffix := b.pathSuffix(); suffix != "" {
		env = append(env, "PATH="+b.variable("PATH")+suffix)
	}
	return &container.Config{
		Env: env, User: "1000:1000", WorkingDir: "/workspace", Entrypoint: []string{}, Cmd: []string{"bash"},
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
	}
}

// settingsOf returns the instructions that follow FROM in a Dockerfile that adds no file.
func settingsOf(dockerfile string) ([]string, error) {
	content, err := images.Files.ReadFile(dockerfile)
	_, settings, _ := strings.Cut(string(content), "\nFROM ${BASE}\n")
	return strings.Split(strings.TrimSpace(settings), "\n"), err
}

// preparedFiles returns what prepare.sh would have written in the base.
func (b *builder) preparedFiles(ctx context.Context, base base) ([]entry, error) {
	// The base goes by its name. On the containerd store, the id of one of its platforms names no image.
	id, remove, err := b.create(ctx, base.name, b.platform(), "bash")
	if err != nil {
		return nil, err
	}
	defer remove()
	found := map[string]string{}
	for _, name := range []string{"etc/passwd", "etc/group", "etc/gitconfig"} {
		found[name], err = b.readText(ctx, id, "/"+name)
		if err != nil {
			return nil, fmt.Errorf("read /%s: %w", name, err)
		}
	}
	// Git takes the last value, so an identity of the base's own wins.
	gitConfig := "[user]\n\tname = Turnstead agent\n\temail = agent@turnstead.invalid\n" + found["etc/gitconfig"] + "\n[safe]\n\tdirectory = *\n"
	entries := []entry{
		{name: "tmp/", mode: 0o1777},
		{name: "workspace/", mode: 0o755, owner: 1000},
		{name: "runtime/", mode: 0o755, owner: 1000},
		{name: "home/agent/", mode: 0o755, owner: 1000},
		{name: "var/lib/turnstead/", mode: 0o700},
		{name: "etc/passwd", mode: 0o644, content: []byte(withAgent(found["etc/passwd"], "1000:Turnstead agent:/home/agent:"+base.bash))},
		{name: "etc/group", mode: 0o644, content: []byte(withAgent(found["etc/group"], ""))},
		{name: "etc/gitconfig", mode: 0o644, content: []byte(gitConfig)},
	}
	// The base's own copies must not come before the pinned ones on PATH.
	for _, program := range harnesses.Names() {
		for _, dir := range base.searchPath() {
			name := path.Join("/", dir, program)
			_, err := b.docker.ContainerStatPath(ctx, id, name)
			if err != nil && !cerrdefs.IsNotFound(err) {
				return nil, fmt.Errorf("look for %s: %w", name, err)
			}
			if err == nil && path.Dir(name) != binDir {
				entries = append(entries, entry{name: name[1:], mode: 0o777, link: path.Join(binDir, program)})
			}
		}
	}
	return entries, nil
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
