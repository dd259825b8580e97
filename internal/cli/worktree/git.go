package worktree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// localGit asks the user's own git about a directory, with all of the user's settings.
type localGit struct {
	ctx context.Context
	dir string
	// top is that of the work tree, and prefix leads from there to dir. It is empty or ends in a slash.
	top, prefix string
	env         []string
}

// placeVariables would have git answer about another repository, as they do within a hook.
var placeVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

// askGit returns nil if the user has no git, or that does not take dir for a part of a work tree.
func askGit(ctx context.Context, dir string) *localGit {
	g := &localGit{ctx: ctx, dir: dir, env: slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(placeVariables, name)
	})}
	top, topErr := g.read("rev-parse", "--show-toplevel")
	prefix, prefixErr := g.read("rev-parse", "--show-prefix")
	if topErr != nil || prefixErr != nil || top == "" {
		return nil
	}
	g.top = top
	g.prefix = prefix
	return g
}

func (g *localGit) with(env ...string) *localGit {
	changed := *g
	changed.env = slices.Concat(g.env, env)
	return &changed
}

// pipe runs git from one stream to another. Either may be nil.
func (g *localGit) pipe(in io.Reader, out io.Writer, args ...string) error {
	var said bytes.Buffer
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir = g.dir
	cmd.Env = g.env
	cmd.Stdin = in
	cmd.Stdout = out
	cmd.Stderr = &said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s in %s: %s", args[0], g.dir, cmp.Or(strings.TrimSpace(said.String()), err.Error()))
	}
	return nil
}

// readFrom returns git's output, less its final line break.
func (g *localGit) readFrom(in io.Reader, args ...string) (string, error) {
	var out strings.Builder
	err := g.pipe(in, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (g *localGit) read(args ...string) (string, error) { return g.readFrom(nil, args...) }

// list returns the items of an output that ends each with a NUL.
func (g *localGit) list(in io.Reader, args ...string) ([]string, error) {
	var out strings.Builder
	if err := g.pipe(in, &out, args...); err != nil || out.Len() == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out.String(), "\x00"), "\x00"), nil
}

// setting returns "" for one that is not set.
func (g *localGit) setting(options ...string) string {
	value, _ := g.read(append([]string{"config"}, options...)...)
	return value
}

// userFile returns the text of the file that a setting names, or else of git's usual one in the user's config directory.
func (g *localGit) userFile(setting, usualName string) []byte {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", usualName)
	path := cmp.Or(g.setting("--path", setting), usual)
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(g.top, g.dir), path)
	}
	text, _ := os.ReadFile(path)
	return text
}

// attributes returns, for each path that has any of the named attributes, their values. One that is only set has "set".
func (g *localGit) attributes(paths []string, names ...string) (map[string]map[string]string, error) {
	in := strings.NewReader(strings.Join(append(slices.Clone(paths), ""), "\x00"))
	fields, err := g.list(in, append([]string{"check-attr", "-z", "--stdin"}, names...)...)
	found := map[string]map[string]string{}
	for answer := range slices.Chunk(fields, 3) {
		if len(answer) < 3 || answer[2] == "unspecified" || answer[2] == "unset" {
			continue
		}
		if found[answer[0]] == nil {
			found[answer[0]] = map[string]string{}
		}
		found[answer[0]][answer[1]] = answer[2]
	}
	return found, err
}

// hasFilter reports whether the user's settings define a filter.
func (g *localGit) hasFilter(name string) bool {
	return name != "" && slices.ContainsFunc([]string{"clean", "smudge", "process"}, func(key string) bool { return g.setting("filter."+name+"."+key) != "" })
}

// rawID returns the id that a file's bytes would have as a blob, with no conversion.
func (g *localGit) rawID(path string) (string, error) {
	return g.read("hash-object", "--no-filters", "--", path)
}

// stores reports whether the repository has a blob with exactly a file's bytes.
func (g *localGit) stores(path string) bool {
	id, err := g.rawID(path)
	// A partial clone would otherwise ask its remote.
	return err == nil && g.with("GIT_NO_LAZY_FETCH=1").pipe(nil, nil, "cat-file", "-e", id) == nil
}

// indexEntry is a regular file that git tracks.
type indexEntry struct{ path, id string }

// trackedFiles lists those below dir, relative to it. Files with a conflict are left out.
func (g *localGit) trackedFiles() (entries []indexEntry, err error) {
	lines, err := g.list(nil, "ls-files", "-z", "--stage")
	for _, line := range lines {
		description, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(description); len(fields) == 3 && strings.HasPrefix(fields[0], "100") && fields[2] == "0" {
			entries = append(entries, indexEntry{path: path, id: fields[1]})
		}
	}
	return entries, err
}
