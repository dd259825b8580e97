package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// repository is a temporary clone.
type repository struct{ dir, remote string }

// clone leaves no trace of the remote in dir, since its URL may hold a token and dir goes to the agent.
func clone(ctx context.Context, remote, dir string) (repo repository, err error) {
	if _, missing := os.Stat(remote); missing == nil {
		if remote, err = filepath.Abs(remote); err != nil {
			return repo, err
		}
	}
	repo = repository{dir, remote}
	if _, err = repo.git(ctx, "", "clone", "--quiet", "--single-branch", "--config", "core.logAllRefUpdates=false", "--origin", "origin", "--", remote, "."); err == nil {
		_, err = repo.git(ctx, "", "remote", "remove", "origin")
	}
	return repo, err
}

// propose pushes the patch as one commit on a new branch, and returns the request to pull it.
// For a hosted forge, call its API in place of `git request-pull`.
func (r repository) propose(ctx context.Context, branch, message, patch string) (output string, err error) {
	for _, step := range []struct {
		input string
		args  []string
	}{
		{"", []string{"switch", "--quiet", "--create", branch}},
		{patch, []string{"apply", "--index"}},
		{message, []string{"commit", "--quiet", "--file", "-"}},
		{"", []string{"push", "--quiet", r.remote, branch}},
		{"", []string{"request-pull", "HEAD~", r.remote, branch}},
	} {
		if output, err = r.git(ctx, step.input, step.args...); err != nil {
			break
		}
	}
	return output, err
}

func (r repository) git(ctx context.Context, input string, args ...string) (string, error) {
	// A hooks directory in the work tree would be the agent's to write.
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "user.name=Issue bot", "-c", "user.email=issuebot@example.com"}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.dir, strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return string(output), nil
}
