package image

import (
	"context"
	"fmt"
	"strings"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"

	"github.com/turnstead/turnstead/internal/engine"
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
