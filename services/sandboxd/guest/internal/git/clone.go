package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// clonedKey is the setting in which a repository notes the commit that it was cloned at.
const clonedKey = "turnstead.cloned"

var (
	wholeID   = regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
	partialID = regexp.MustCompile(`^[0-9a-fA-F]{4,63}$`)
)

// clone is one source on its way into the workspace. It is made of init, fetch and
// checkout, so the same steps bring a cached workspace up to date.
type clone struct {
	runner
	source *apiv1.Source
	// ref is the whole name on the host, or a commit's id. It is empty for a repository that has no commit.
	ref string
	// defaultBranch may be empty, and commit is once it has been fetched.
	defaultBranch, commit string
}

func (g runner) newClone(source *apiv1.Source) *clone {
	// Submodules often have the host's SSH address, which the sandbox cannot reach.
	u, _ := url.Parse(source.GetGitUrl())
	insteadOf := "url." + u.Scheme + "://" + u.Host + "/.insteadOf="
	g = g.with(insteadOf+"git@"+u.Hostname()+":", insteadOf+"ssh://git@"+u.Hostname()+"/")
	return &clone{runner: g.in(source.GetPath()), source: source}
}

// branch is empty unless the ref is one.
func (c *clone) branch() string {
	if branch, isBranch := strings.CutPrefix(c.ref, "refs/heads/"); isBranch {
		return branch
	}
	return ""
}

func (c *clone) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot clone %s: %w", c.source.GetGitUrl(), explain(err, c.source.GetSecret()))
}

// findRef asks the host what the source's ref is. It returns any id of the repository, which shows its hash.
func (c *clone) findRef() (anyID string, err error) {
	wanted := cmp.Or(c.source.GetRef(), "HEAD")
	candidates := []string{"refs/heads/" + wanted, "refs/tags/" + wanted, "refs/" + strings.TrimPrefix(wanted, "refs/")}
	listing, err := c.in(os.TempDir()).read(append([]string{"ls-remote", "--symref", c.source.GetGitUrl(), "HEAD"}, candidates...)...)
	if err != nil {
		return "", err
	}
	exists := map[string]bool{}
	for line := range strings.Lines(listing) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: refs/heads/"); symbolic && name == "HEAD" {
			c.defaultBranch = target
		} else if wholeID.MatchString(value) {
			exists[name] = true
			anyID = value
		}
	}
	if wanted == "HEAD" {
		return anyID, c.takeDefault(exists["HEAD"])
	}
	for _, name := range candidates {
		if exists[name] {
			c.ref = name
			return anyID, nil
		}
	}
	if !wholeID.MatchString(wanted) && (!partialID.MatchString(wanted) || c.source.GetDepth() > 0) {
		return "", c.noSuchRef()
	}
	c.ref = strings.ToLower(wanted)
	return anyID, nil
}

func (c *clone) takeDefault(hasHead bool) error {
	switch {
	case hasHead && c.defaultBranch != "":
		c.ref = "refs/heads/" + c.defaultBranch
	case hasHead:
		c.ref = "HEAD"
	default:
		branches, err := c.in(os.TempDir()).read("ls-remote", "--heads", c.source.GetGitUrl())
		if err == nil && branches != "" {
			err = errors.New("it has no default branch: name one as the ref")
		}
		return err
	}
	return nil
}

func (c *clone) noSuchRef() error {
	return fmt.Errorf("it has no branch, tag or commit %q: check the ref, and with a depth give a commit's whole id", c.source.GetRef())
}

// fetch makes the repository if need be, and gets the commit. It changes no file of the work tree.
func (c *clone) fetch() error {
	anyID, err := c.findRef()
	if err != nil {
		return err
	}
	shallow := c.source.GetDepth() > 0
	branches := "*"
	if shallow {
		branches = cmp.Or(c.branch(), c.defaultBranch, "*")
	}
	if err := c.initialise(anyID); err != nil {
		return err
	}
	err = c.runAll(
		[]string{"config", "remote.origin.url", c.source.GetGitUrl()},
		[]string{"config", "--replace-all", "remote.origin.fetch", "+refs/heads/" + branches + ":refs/remotes/origin/" + branches},
	)
	if err != nil || c.ref == "" {
		return err
	}
	fetch := []string{"fetch", "--quiet", "--force", "--no-recurse-submodules", "origin"}
	if shallow {
		fetch = append(fetch, "--depth="+strconv.Itoa(int(c.source.GetDepth())))
	} else if err := c.run(append(fetch, "--tags", "--prune", "--prune-tags")...); err != nil {
		return err
	}
	return c.fetchRef(fetch, shallow)
}

// fetchRef gets the ref itself, unless a fetch of every branch and tag has brought it.
func (c *clone) fetchRef(fetch []string, shallow bool) error {
	isID := partialID.MatchString(c.ref) || wholeID.MatchString(c.ref)
	local, refspec := "FETCH_HEAD", c.ref
	switch {
	case c.branch() != "":
		local = "refs/remotes/origin/" + c.branch()
		refspec += ":" + local
	case strings.HasPrefix(c.ref, "refs/tags/"):
		local = c.ref
		refspec += ":" + local
	case isID:
		local = c.ref
	}
	if !shallow && local != "FETCH_HEAD" {
		c.commit = c.resolve(local)
	}
	if c.commit != "" {
		return nil
	}
	err := c.run(append(fetch, refspec)...)
	if f, ok := errors.AsType[*failed](err); ok && isID && noSuchObject.MatchString(f.said) {
		return c.noSuchRef()
	}
	c.commit = c.resolve(local)
	if err == nil && c.commit == "" {
		return c.noSuchRef()
	}
	return err
}

var noSuchObject = regexp.MustCompile(`not our ref|couldn't find remote ref|unadvertised object`)

// checkOut brings the work tree to the fetched commit. It keeps what a setup has changed, or fails if it cannot.
func (c *clone) checkOut() error {
	if before, _ := c.read("config", clonedKey); before == c.commit {
		return nil
	}
	checkout := []string{"checkout", "--quiet", "--detach", c.commit}
	if c.branch() != "" {
		checkout = []string{"checkout", "--quiet", "--track", "-B", c.branch(), "refs/remotes/origin/" + c.branch()}
	}
	if err := c.run(checkout...); err != nil {
		return err
	}
	if head := "refs/remotes/origin/" + c.defaultBranch; c.defaultBranch != "" && c.resolve(head) != "" {
		if err := c.run("symbolic-ref", "refs/remotes/origin/HEAD", head); err != nil {
			return err
		}
	}
	submodules, err := c.updateSubmodules()
	if err != nil {
		return fmt.Errorf("a submodule failed: %w, or set skip_submodules", explain(err, c.source.GetSecret()))
	}
	for _, dir := range append([]string{c.dir}, submodules...) {
		if err := c.pullLFS(c.in(dir)); err != nil {
			return fmt.Errorf("Git LFS failed: %w, or set skip_lfs", explain(err, c.source.GetSecret()))
		}
	}
	return c.run("config", clonedKey, c.commit)
}

// updateSubmodules returns their directories.
func (c *clone) updateSubmodules() ([]string, error) {
	if _, err := os.Lstat(filepath.Join(c.dir, ".gitmodules")); err != nil || c.source.GetSkipSubmodules() {
		return nil, nil
	}
	update := []string{"submodule", "--quiet", "update", "--init", "--recursive"}
	if c.source.GetDepth() > 0 {
		update = append(update, "--depth=1")
	}
	if err := c.runAll([]string{"submodule", "--quiet", "sync", "--recursive"}, update); err != nil {
		return nil, err
	}
	return c.list("submodule", "--quiet", "foreach", "--recursive", `printf '%s\0' "$PWD"`)
}

// pullLFS replaces the pointers of one work tree, all in one transfer.
func (c *clone) pullLFS(g runner) error {
	files, err := g.list("ls-files", "-z", ":(attr:filter=lfs)")
	switch {
	case err != nil || len(files) == 0:
		return err
	case !g.hasLFS() && !c.source.GetSkipLfs():
		g.warn("the image has no git-lfs, so %s and %d other files are only pointers: build it again with `turnstead image build`, on a base that has git-lfs", files[0], len(files)-1)
		return nil
	case !g.hasLFS():
		return nil
	case c.source.GetSkipLfs():
		return g.run("lfs", "install", "--local", "--skip-repo", "--force", "--skip-smudge")
	}
	return g.runAll([]string{"lfs", "install", "--local", "--skip-repo", "--force"}, []string{"lfs", "pull"})
}
