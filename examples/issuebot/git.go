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
func clone(ctx context.Context, remote, dir string) (repository, error) {
	// git runs in dir, so a remote on this machine needs its absolute path.
	if _, err := os.Stat(remote); err == nil {
		remote, err = filepath.Abs(remote)
		if err != nil {
			return repository{}, err
		}
	}
	repo := repository{dir, remote}
	_, err := repo.git(ctx, "", "clone", "--quiet", "--single-branch", "--config", "core.logAllRefUpdates=false", "--origin", "origin", "--", remote, ".")
	if err != nil {
		return repository{}, err
	}
	_, err = repo.git(ctx, "", "remote", "remove", "origin")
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
		output, err = r.git(ctx, step.input, step.args...)
		if err != nil {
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
	cmd.Dir = r.dir
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return string(output), nil
}
