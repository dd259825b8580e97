package git

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files"
)

// root is the path of a source that is the workspace itself.
const root = "."

var errCacheOutdated = errors.New("its cache_files or the image have changed")

// fill clones a session's sources, or brings a cached workspace up to date with them.
func (g runner) fill(task *guestv1.Clone) (*guestv1.Cloned, error) {
	if !task.GetFromCache() {
		return g.cloneAll(task, nil)
	}
	err := errCacheOutdated
	if len(task.GetCachedHash()) > 0 {
		var cloned *guestv1.Cloned
		cloned, err = g.cloneAll(task, task.GetCachedHash())
		if err == nil {
			g.say("The setup is cached, and does not run again.")
			cloned.KeptCache = true
			return cloned, nil
		}
	}
	// Whatever has gone wrong, a fresh clone either gets past it or names it too.
	g.say("The cached setup cannot be used: %v", err)
	g.report.Warnings = nil
	entries, err := os.ReadDir(g.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		files.RemoveTree(filepath.Join(g.dir, entry.Name()))
	}
	return g.cloneAll(task, nil)
}

// cloneAll fails with errCacheOutdated if cachedHash is set, and the cache_files have another.
func (g runner) cloneAll(task *guestv1.Clone, cachedHash []byte) (*guestv1.Cloned, error) {
	var clones []*clone
	for _, source := range task.GetSources() {
		c := g.newClone(source)
		g.say("Fetching %s", source.GetGitUrl())
		if err := c.fetch(); err != nil {
			return nil, c.explain(err)
		}
		clones = append(clones, c)
	}
	hash, err := g.hashCacheFiles(clones, task.GetCacheFiles())
	if err != nil {
		return nil, err
	}
	if cachedHash != nil && !bytes.Equal(hash, cachedHash) {
		return nil, errCacheOutdated
	}
	cloned := &guestv1.Cloned{FilesHash: hash}
	for _, c := range clones {
		if err := cmp.Or(c.excludeOthers(clones), c.checkOut()); err != nil {
			return nil, c.explain(err)
		}
		g.say("Checked out %s in %s", cmp.Or(strings.TrimSpace(c.branch()+" "+c.commit), "an empty repository"), c.dir)
		cloned.Sources = append(cloned.Sources, &apiv1.Source{Commit: c.commit, Branch: c.branch()})
	}
	return cloned, nil
}

var patternSigns = regexp.MustCompile(`[\\*?\[ ]`)

// excludeOthers keeps the workspace's own repository from taking in those that lie within it.
func (c *clone) excludeOthers(clones []*clone) error {
	if c.source.GetPath() != root || len(clones) == 1 {
		return nil
	}
	file := filepath.Join(c.dir, ".git/info/exclude")
	patterns, _ := os.ReadFile(file)
	for _, other := range clones {
		if other == c {
			continue
		}
		if c.commit != "" && c.run("rev-parse", "--quiet", "--verify", c.commit+":"+other.source.GetPath()) == nil {
			return fmt.Errorf("it has files at %s, where another source is to go: give that another path", other.source.GetPath())
		}
		line := "/" + patternSigns.ReplaceAllString(other.source.GetPath(), `\$0`) + "/\n"
		if !bytes.Contains(patterns, []byte(line)) {
			patterns = append(patterns, line...)
		}
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, patterns, 0o644))
}

// hashCacheFiles goes by the fetched commits and not by the work trees, which a setup may
// have changed. Since their files cannot be seen yet, the submodules' commits count too.
func (g runner) hashCacheFiles(clones []*clone, patterns []string) ([]byte, error) {
	hash := sha256.New()
	unmatched := slices.Clone(patterns)
	for _, c := range clones {
		if c.commit == "" || len(patterns) == 0 {
			continue
		}
		entries, matched, err := c.listCacheFiles(patterns)
		if err != nil {
			return nil, c.explain(err)
		}
		_, _ = fmt.Fprintf(hash, "%q %q", c.source.GetPath(), entries)
		unmatched = slices.DeleteFunc(unmatched, func(pattern string) bool { return slices.Contains(matched, pattern) })
	}
	if len(clones) > 0 && len(unmatched) > 0 {
		g.warn("no tracked file matches %q of setup.cache_files, so it has no part in when the setup runs again: check its spelling", unmatched)
	}
	return hash.Sum(nil), nil
}

// listCacheFiles returns the mode, the id and the path of each entry that counts, and the patterns that have matched.
func (c *clone) listCacheFiles(patterns []string) (entries, matched []string, _ error) {
	dir, err := os.MkdirTemp("", "index-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	g := c.withEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := g.run("read-tree", c.commit); err != nil {
		return nil, nil, err
	}
	for _, pattern := range patterns {
		// A pattern may start with the repository's own directory, or with ./ for the workspace.
		within := strings.TrimSpace(pattern)
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(within, "/"), c.source.GetPath()+"/"); ok {
			within = "/" + rest
		}
		found, err := g.list("ls-files", "-z", "--stage", "--cached", "--ignored", "--exclude="+within)
		if err != nil {
			return nil, nil, err
		}
		if len(found) > 0 {
			matched = append(matched, pattern)
		}
		entries = append(entries, found...)
	}
	all, err := g.list("ls-files", "-z", "--stage")
	submodules := slices.DeleteFunc(all, func(entry string) bool { return !strings.HasPrefix(entry, submoduleMode) })
	return append(entries, submodules...), matched, err
}

// submoduleMode is the mode of a submodule's entry in a tree.
const submoduleMode = "160000"
