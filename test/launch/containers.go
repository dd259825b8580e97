package launch

import (
	"context"
	"errors"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

// RemoveContainers removes the containers of one namespace, as `docker rm -f` would, and returns their names.
func RemoveContainers(ctx context.Context, namespace string) (names []string, err error) {
	docker, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = docker.Close() }()
	found, err := docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", "turnstead.namespace="+namespace))})
	for _, c := range found {
		names = append(names, strings.TrimPrefix(c.Names[0], "/"))
		err = errors.Join(err, docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true}))
	}
	return names, err
}
