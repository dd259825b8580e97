package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

func configDir() string {
	if dir := os.Getenv("DOCKER_CONFIG"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join("/", home, ".docker")
}

// contextName is empty if no context has been chosen.
func contextName() (string, error) {
	if name := os.Getenv("DOCKER_CONTEXT"); name != "" {
		return name, nil
	}
	var config struct{ CurrentContext string }
	err := readJSON(filepath.Join(configDir(), "config.json"), &config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("find the current Docker context: %w; mend that file or set DOCKER_HOST", err)
	}
	return config.CurrentContext, nil
}

// contextEndpoint reads the docker command's store, where a context is filed under its name's hash.
func contextEndpoint(name string) (endpoint, error) {
	store := filepath.Join(configDir(), "contexts")
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct {
			Docker struct {
				Host          string
				SkipTLSVerify bool
			}
		}
	}
	if err := readJSON(filepath.Join(store, "meta", id, "meta.json"), &meta); errors.Is(err, fs.ErrNotExist) {
		return endpoint{}, fmt.Errorf("there is no Docker context %q; choose one that `docker context ls` lists, or set DOCKER_HOST", name)
	} else if err != nil {
		return endpoint{}, fmt.Errorf("read the Docker context %q: %w", name, err)
	}
	docker := meta.Endpoints.Docker
	certDir := filepath.Join(store, "tls", id, "docker")
	certs, _ := os.ReadDir(certDir)
	return endpoint{
		host:       docker.Host,
		source:     fmt.Sprintf("from the Docker context %q", name),
		useTLS:     len(certs) > 0 || docker.SkipTLSVerify,
		skipVerify: docker.SkipTLSVerify,
		certDir:    certDir,
	}, nil
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	content = bytes.TrimSpace(bom.Strip(content))
	if err != nil || len(content) == 0 {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
