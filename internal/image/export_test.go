package image

import "context"

// RegistryIn lets a test name an image that it has made.
func RegistryIn(ctx context.Context, name string) (string, error) {
	b, err := connect(ctx, nil)
	if err != nil {
		return "", err
	}
	defer b.docker.Close()
	return b.registryIn(ctx, name)
}
