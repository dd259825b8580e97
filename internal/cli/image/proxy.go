package image

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/turnstead/turnstead/internal/platform/engine"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

// proxyArgs returns the build arguments that lead a stage through the user's proxy. The engine
// knows these names: it sets them as variables, and keeps them out of the image and its history.
// Docker's own settings come first, since they are meant for containers.
func (b *builder) proxyArgs() (map[string]*string, error) {
	proxies, err := engine.Proxies(b.docker.DaemonHost())
	if err != nil {
		return nil, err
	}
	if len(proxies) == 0 {
		proxies = b.proxiesOfEnvironment()
	}
	args := map[string]*string{}
	for name, value := range proxies {
		// apt reads only the lower case, and some programs only the upper.
		args[name] = &value
		args[strings.ToUpper(name)] = &value
	}
	return args, nil
}

func (b *builder) proxiesOfEnvironment() map[string]string {
	proxies := map[string]string{}
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		value := strings.TrimSpace(cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))))
		if value == "" {
			continue
		}
		if name != "no_proxy" {
			// Most programs take host:port alone, but apt needs the scheme.
			if !strings.Contains(value, "://") {
				value = "http://" + value
			}
			if address, err := url.Parse(value); err == nil && rpc.IsLoopback(address.Host) {
				b.say("Leaving out %s, since a container cannot reach this machine's loopback; name another address under proxies in Docker's config.json", name)
				continue
			}
		}
		proxies[name] = value
	}
	return proxies
}
