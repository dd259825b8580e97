package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/gitrules"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// commit commits what is uncommitted, on whatever HEAD is. It uses the repository's own
// settings and filters, without which files would be stored wrongly. So it must not be able to push.
func (g runner) commit(push *apiv1.Push) (*guestv1.Committed, error) {
	if _, err := os.Lstat(filepath.Join(g.dir, ".git")); err != nil {
		return nil, fmt.Errorf("there is no git repository in %s: give the path of one, or start the session from a source", g.dir)
	}
	if err := g.checkSettled(); err != nil {
		return nil, err
	}
	if err := g.stage(); err != nil {
		return nil, err
	}
	staged, err := g.list("diff", "--cached", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z")
	if err != nil {
		return nil, err
	}
	if len(staged) > 0 || g.resolve("MERGE_HEAD") != "" {
		if err := g.commitStaged(push, staged); err != nil {
			return nil, err
		}
		g.say("Committed what was uncommitted, files changed: %d", len(staged))
	}
	head := g.resolve("HEAD")
	if head == "" {
		return nil, errors.New("the repository has no commit and no file, so there is nothing to push")
	}
	gitDir, err := g.read("rev-parse", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	committed := &guestv1.Committed{Commit: head, GitDir: g.in(gitDir).dir}
	g.warnOfSubmodules()
	return committed, g.checkFiltered(committed)
}

// checkSettled refuses a work tree in which `git add` would take conflict markers for a resolution, or that lacks some of the work.
func (g runner) checkSettled() error {
	unmerged, err := g.list("diff", "--name-only", "--diff-filter=U", "-z")
	if err != nil {
		return err
	}
	if len(unmerged) > 0 {
		return fmt.Errorf("%s has a conflict that is not resolved: have the agent resolve it, or abort the merge", unmerged[0])
	}
	for _, state := range []string{"rebase-merge", "rebase-apply"} {
		dir, err := g.read("rev-parse", "--git-path", state)
		if err != nil {
			return err
		}
		if _, err := os.Lstat(g.in(dir).dir); err == nil {
			return errors.New("a rebase is under way: have the agent finish or abort it")
		}
	}
	return nil
}

// commitStaged dates the commit by the last edit that it holds, and not by the clock. A push
// that has reached the host may still fail, and its commit is then lost with its computer. Its
// repeat thus makes the very same commit, which the host has already.
func (g runner) commitStaged(push *apiv1.Push, staged []string) error {
	parentTime, _ := g.read("log", "-1", "--no-show-signature", "--format=%ct")
	when, _ := strconv.ParseInt(parentTime, 10, 64)
	for _, path := range staged {
		if edited := editTime(g.dir, path); edited.Before(time.Now()) {
			when = max(when, edited.Unix())
		}
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		g = g.withEnv(fmt.Sprintf("%sDATE=@%d +0000", role, when))
		if push.GetAuthorName() != "" {
			g = g.withEnv(role + "NAME=" + push.GetAuthorName())
		}
		if push.GetAuthorEmail() != "" {
			g = g.withEnv(role + "EMAIL=" + push.GetAuthorEmail())
		}
	}
	g.stdin = push.GetMessage()
	return g.run("commit", "--quiet", "--no-verify", "--cleanup=whitespace", "--file=-")
}

// editTime is when a file was last written. For one that has been deleted, it is when the nearest directory was.
func editTime(top, path string) time.Time {
	for {
		info, err := os.Lstat(filepath.Join(top, path))
		switch {
		case err == nil:
			return info.ModTime()
		case path == ".":
			return time.Time{}
		}
		path = filepath.Dir(path)
	}
}

// warnOfSubmodules tells of work in a submodule, which is another repository's to push.
func (g runner) warnOfSubmodules() {
	dirty, _ := g.list("diff", "--name-only", "--ignore-submodules=none", "-z")
	if len(dirty) > 0 {
		g.warn("the changes in %s are not in this push, since that is a repository of its own: push it by its path and its URL", dirty[0])
	}
	cloned, _ := g.read("config", clonedKey)
	if !wholeID.MatchString(cloned) {
		return
	}
	changes, _ := g.read("diff", "--raw", "--no-renames", cloned, "HEAD")
	for change := range strings.Lines(changes) {
		modes, path, _ := strings.Cut(strings.TrimSpace(change), "\t")
		if strings.Contains(modes, " "+submoduleMode+" ") {
			g.warn("the branch has another commit of the repository at %s, which this push does not send there: push that too, unless it has the commit", path)
		}
	}
}

// checkFiltered refuses to publish a file that its owner's filter has not seen, since that filter may encrypt it.
func (g runner) checkFiltered(committed *guestv1.Committed) error {
	unfiltered, _ := os.ReadDir(filepath.Join(committed.GetGitDir(), gitrules.UnfilteredDir))
	if len(unfiltered) == 0 {
		return nil
	}
	search := []string{"log", "--format=", "--name-only", "-m", "-z"}
	for _, blob := range unfiltered {
		search = append(search, "--find-object="+blob.Name())
	}
	paths, err := g.list(append(search, committed.GetCommit())...)
	if err == nil && len(paths) > 0 {
		return fmt.Errorf("%s has changed, and the image lacks the git filter that its owner's git would store it with: pull the changes, and commit them there", paths[0])
	}
	return err
}
