package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/authority"
)

var behind = regexp.MustCompile(`\[rejected\].*\((fetch first|non-fast-forward|needs force)\)`)

// push sends a commit from a new, bare repository that borrows only the workspace's
// objects. So none of the workspace's hooks, filters and settings runs with the ticket.
func (g runner) push(push *apiv1.Push, committed *guestv1.Committed, ticket string) error {
	if !wholeID.MatchString(committed.GetCommit()) {
		return errors.New("the commit's id is malformed")
	}
	dir, err := os.MkdirTemp("", "push-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	g = g.in(dir)
	if err := g.borrow(committed); err != nil {
		return err
	}
	ref := "refs/heads/" + push.GetBranch()
	err = g.runAll([]string{"config", "remote.origin.url", push.GetGitUrl()}, []string{"update-ref", ref, committed.GetCommit()})
	if err != nil {
		return err
	}
	// Without negotiation, git would send the whole history to a host whose branches have all moved on.
	g = g.with("http.extraHeader="+authority.TicketHeader+": "+ticket, "push.negotiate=true")
	if err := g.checkHasBase(push); err != nil {
		return err
	}
	g.say("Pushing %s to %s of %s", committed.GetCommit(), push.GetBranch(), push.GetGitUrl())
	err = g.pushLFS(committed, ref)
	if err == nil {
		refspec := ref + ":" + ref
		if push.GetForce() {
			refspec = "+" + refspec
		}
		err = g.run("push", "--no-verify", "origin", refspec)
	}
	if f, ok := errors.AsType[*failed](err); ok && behind.MatchString(f.said) {
		return fmt.Errorf("the branch %s has commits that the session lacks, so this is no fast-forward: have the agent fetch and merge them, choose another branch, or push with force", push.GetBranch())
	}
	if err != nil {
		return fmt.Errorf("cannot push to %s: %w", push.GetGitUrl(), explain(err, push.GetSecret()))
	}
	return nil
}

// checkHasBase keeps a push that was meant for review from landing on the default branch itself.
func (g runner) checkHasBase(push *apiv1.Push) error {
	if push.GetPullRequest() == nil || push.GetPullRequest().GetBase() != "" {
		return nil
	}
	head, err := g.read("ls-remote", "--symref", "origin", "HEAD")
	if err != nil {
		return fmt.Errorf("cannot push to %s: %w", push.GetGitUrl(), explain(err, push.GetSecret()))
	}
	if strings.HasPrefix(head, "ref: refs/heads/"+push.GetBranch()+"\t") {
		return fmt.Errorf("%s is the branch that the pull request would be merged into, so nothing is pushed: name a new branch", push.GetBranch())
	}
	return nil
}

// borrow makes the repository. Its HEAD names no branch, since Git LFS would read settings from that branch's files.
func (g runner) borrow(committed *guestv1.Committed) error {
	if err := g.initialise(committed.GetCommit(), "--bare", "--template="); err != nil {
		return err
	}
	if err := g.run("symbolic-ref", "HEAD", "refs/unborn"); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(g.dir, "objects/info/alternates"), []byte(filepath.Join(committed.GetGitDir(), "objects")+"\n"), 0o644); err != nil {
		return err
	}
	edges, err := os.ReadFile(filepath.Join(committed.GetGitDir(), "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, os.WriteFile(filepath.Join(g.dir, "shallow"), edges, 0o644))
}

// pushLFS sends the large files first, so that the branch never has a pointer to nothing.
func (g runner) pushLFS(committed *guestv1.Committed, ref string) error {
	storage := filepath.Join(committed.GetGitDir(), "lfs")
	if objects, _ := os.ReadDir(filepath.Join(storage, "objects")); len(objects) == 0 {
		return nil
	}
	if !g.hasLFS() {
		return errors.New("the repository has files of Git LFS, and the image has no git-lfs to send them: build it on a base that has")
	}
	return g.with("lfs.storage="+storage, "lfs.locksverify=false").run("lfs", "push", "origin", ref)
}
