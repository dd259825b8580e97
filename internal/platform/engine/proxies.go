package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
)

// Proxies returns the variables, named in lower case, that the docker command gives
// to builds on the engine at host. They come from `proxies` in its config.json.
func Proxies(host string) (map[string]string, error) {
	var config struct {
		Proxies map[string]struct{ HTTPProxy, HTTPSProxy, AllProxy, NoProxy string }
	}
	err := readJSON(filepath.Join(configDir(), "config.json"), &config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read Docker's proxies: %w; mend that file", err)
	}
	found, ok := config.Proxies[host]
	if !ok {
		found = config.Proxies["default"]
	}
	variables := map[string]string{"http_proxy": found.HTTPProxy, "https_proxy": found.HTTPSProxy, "all_proxy": found.AllProxy, "no_proxy": found.NoProxy}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	return variables, nil
}
