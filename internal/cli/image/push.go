package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

// Push sends a local image to a repository, and returns its name there by digest.
// Its tag comes from its id, so an earlier image keeps its own. The login is not stored.
func Push(ctx context.Context, local, repository, user, password string) (string, error) {
	docker, err := engine.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer docker.Close()
	server, _, _ := strings.Cut(repository, "/")
	login, err := registry.EncodeAuthConfig(registry.AuthConfig{Username: user, Password: password, ServerAddress: server})
	if err != nil {
		return "", err
	}
	built, err := docker.ImageInspect(ctx, local)
	if err != nil {
		return "", err
	}
	remote := fmt.Sprintf("%s:%.16s", repository, strings.TrimPrefix(built.ID, "sha256:"))
	if err := docker.ImageTag(ctx, built.ID, remote); err != nil {
		return "", err
	}
	defer func() { _, _ = docker.ImageRemove(context.WithoutCancel(ctx), remote, image.RemoveOptions{}) }()
	messages, err := docker.ImagePush(ctx, remote, image.PushOptions{RegistryAuth: login})
	if err == nil {
		_, err = engine.Await(messages)
	}
	if err == nil {
		built, err = docker.ImageInspect(ctx, remote)
	}
	if err != nil {
		return "", err
	}
	for _, name := range built.RepoDigests {
		if strings.HasPrefix(name, repository+"@") {
			return name, nil
		}
	}
	return "", fmt.Errorf("the engine reports no digest for %s", remote)
}

// CheckPushable refuses, before anything is built, a tag that PushTag could not send.
func CheckPushable(tag string) error {
	name, err := reference.ParseNormalizedNamed(strings.TrimSpace(tag))
	if err != nil || !strings.Contains(reference.FamiliarName(name), "/") {
		return fmt.Errorf("cannot push %q; give --tag a name in a repository, such as registry.example.com/team/NAME:1", tag)
	}
	if _, err := exec.LookPath("docker"); err != nil {
		return errors.New("--push needs the docker command, which holds your logins; install it")
	}
	return nil
}

// PushTag sends an image to the repository that its tag names. The docker
// command does that, so every login and credential helper works.
func PushTag(ctx context.Context, tag string, progress io.Writer) error {
	tag = strings.TrimSpace(tag)
	cmd := exec.CommandContext(ctx, "docker", "push", tag)
	cmd.Stdout = progress
	cmd.Stderr = progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s is built, but was not pushed (%w); check the registry's name, and run docker login if it needs one", tag, err)
	}
	return nil
}
