package image

import (
	"cmp"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

const (
	// npmImage is asked for the registry on a machine that has no npm.
	npmImage = "node:22-bookworm-slim"
	// stallTimeout ends a download that has stopped moving.
	stallTimeout   = time.Minute
	reportInterval = 3 * time.Second
)

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err == nil {
		dir = filepath.Join(dir, "turnstead", "downloads")
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("make the download cache: %w", err)
	}
	return dir, nil
}

// fetch opens the package's archive, from the cache unless it is missing or damaged there.
func (b *builder) fetch(ctx context.Context, h harness) (*os.File, error) {
	dir, err := cacheDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, h.archiveName())
	if archive, err := openVerified(path, h.integrity); err == nil {
		return archive, nil
	}
	registry, err := b.registry(ctx)
	if err != nil {
		return nil, err
	}
	partial, err := os.CreateTemp(dir, "partial-")
	if err != nil {
		return nil, fmt.Errorf("write to the download cache: %w", err)
	}
	defer os.Remove(partial.Name())
	source := registry.JoinPath(h.pkg, "-", h.archiveName())
	b.say("Downloading %s %s", h.pkg, h.version)
	if err := errors.Join(b.download(ctx, source, partial), partial.Close()); err != nil {
		return nil, fmt.Errorf("download %s: %w; try again, set npm_config_registry to another registry, or run `npm pack %s@%s` and save the result as %s",
			source.Redacted(), err, h.pkg, h.version, path)
	}
	archive, err := openVerified(partial.Name(), h.integrity)
	if err != nil {
		return nil, fmt.Errorf("verify %s: %w; set npm_config_registry to a registry that serves the original", source.Redacted(), err)
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		_ = archive.Close()
		return nil, fmt.Errorf("write to the download cache: %w", err)
	}
	return archive, nil
}

func openVerified(path, integrity string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	hash := sha512.New()
	_, err = io.Copy(hash, f)
	if err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err == nil && "sha512-"+base64.StdEncoding.EncodeToString(hash.Sum(nil)) != integrity {
		err = errors.New("its checksum is not the expected one")
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func (b *builder) download(ctx context.Context, source *url.URL, to io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no progress for %s", stallTimeout)) })
	defer stall.Stop()
	response, err := get(ctx, source, http.Header{})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	const step = 64 << 10
	var received int64
	reported := time.Now()
	for {
		n, err := io.CopyN(to, response.Body, step)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		stall.Reset(stallTimeout)
		received += n
		if time.Since(reported) > reportInterval {
			b.say("  %d of %d MB", received/1e6, max(received, response.ContentLength)/1e6)
			reported = time.Now()
		}
	}
}

// get returns a registry's answer if its status is 200. Its errors leave out the URL, which the caller names.
func get(ctx context.Context, source *url.URL, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the registry answered %s", response.Status)
	}
	return response, nil
}

// registry is the npm registry that the user has configured, or else npm's own default.
func (b *builder) registry(ctx context.Context) (*url.URL, error) {
	address := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"))
	if address == "" {
		out, err := exec.CommandContext(ctx, "npm", "config", "get", "registry").Output()
		address = string(out)
		if err != nil {
			address, err = b.registryIn(ctx, npmImage)
			if err != nil {
				return nil, fmt.Errorf("find the npm registry to download the harnesses from: install npm, or set npm_config_registry (npm in a container failed too: %w)", err)
			}
		}
	}
	registry, err := url.Parse(strings.TrimSpace(address))
	if err != nil || registry.Host == "" || (registry.Scheme != "https" && registry.Scheme != "http") {
		return nil, errors.New("the npm registry is not an http or https URL; set npm_config_registry to one")
	}
	return registry, nil
}

// registryIn asks the npm in an image.
func (b *builder) registryIn(ctx context.Context, name string) (string, error) {
	if _, err := b.ensureImage(ctx, name); err != nil {
		return "", err
	}
	id, remove, err := b.create(ctx, name, nil, "npm", "config", "get", "registry")
	if err != nil {
		return "", err
	}
	defer remove()
	attached, err := b.docker.ContainerAttach(ctx, id, container.AttachOptions{Stream: true, Stdout: true})
	if err != nil {
		return "", err
	}
	defer attached.Close()
	defer context.AfterFunc(ctx, attached.Close)()
	if err := b.docker.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		return "", err
	}
	var out strings.Builder
	_, err = stdcopy.StdCopy(&out, io.Discard, attached.Reader)
	return out.String(), err
}
