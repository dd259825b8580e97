// Package config reads the installation's config file into its protobuf, with
// defaults filled in. Every complaint names the line, the key and the remedy.
// The rules of the file's agents, teams, workflows and sandboxes are in package component.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
)

// Load reads the file at path, and logs a warning for each deprecated key.
func Load(path string, log *slog.Logger) (*configv1.Config, error) {
	cfg, warnings, err := Read(path)
	for _, warning := range warnings {
		log.Warn(warning)
	}
	return cfg, err
}

// Read is Load for a caller that wants the warnings.
func Read(path string) (cfg *configv1.Config, warnings []string, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no config file at %s: write one with `turnstead init`, or name another with --config", path)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read config: %w", err)
	}
	return parse(path, data)
}

// Parse reads YAML or JSON. The name appears in errors.
func Parse(name string, data []byte) (*configv1.Config, error) {
	cfg, _, err := parse(name, data)
	return cfg, err
}

func parse(name string, data []byte) (cfg *configv1.Config, warnings []string, err error) {
	cfg = &configv1.Config{}
	r := component.NewReader(name)
	r.Read(r.Document(data), cfg.ProtoReflect(), "", func() {
		applyDefaults(cfg)
		checker{r}.check(cfg)
	})
	if err := r.Err(); err != nil {
		return nil, r.Warnings(), err
	}
	return cfg, r.Warnings(), nil
}

// The units of a size.
const (
	KiB = yamlproto.KiB
	MiB = yamlproto.MiB
	GiB = yamlproto.GiB
)

// FormatBytes writes a size as the config file would.
func FormatBytes(size int64) string { return yamlproto.FormatBytes(size) }

// Seconds converts the value of a *_seconds key.
func Seconds[T int32 | float64](seconds T) time.Duration {
	return time.Duration(float64(seconds) * float64(time.Second))
}

// Secret reads the variable that a *_env key names, less the white space that
// files and terminals leave around a value.
func Secret(getenv func(string) string, key, variable string) (string, error) {
	value := strings.TrimSpace(bom.Strip(getenv(variable)))
	if value == "" {
		return "", fmt.Errorf("%s names the variable %s, which is not set: export it, or name another", key, variable)
	}
	return value, nil
}
