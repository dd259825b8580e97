package docker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

const (
	optionICC    = "com.docker.network.bridge.enable_icc"
	optionDevice = "com.docker.network.bridge.name"
	// bridgeWait is how long a refused creation looks for the bridge of another caller that won.
	bridgeWait = 3 * time.Second
)

func (p *Provider) networkMode(ctx context.Context, sandbox *configv1.Sandbox) (container.NetworkMode, error) {
	switch sandbox.GetNetwork() {
	case "none":
		return "none", nil
	case "isolated":
		id, err := p.bridge(ctx, sandbox.GetSubnet())
		return container.NetworkMode(id), err
	}
	return "", permanentFailure("sandbox.network is %q, which this version does not know; use none or isolated", sandbox.GetNetwork())
}

// bridge finds or makes the namespace's bridge, and returns its id. Several
// callers may race to make it, and the engine refuses all but one. So after a
// refusal it keeps looking for bridgeWait before it gives up.
func (p *Provider) bridge(ctx context.Context, subnet string) (string, error) {
	name := "turnstead-" + p.namespace
	var refusal error
	var refusedAt time.Time
	for ; ; time.Sleep(racePause) {
		found, err := p.engine.NetworkInspect(ctx, name, network.InspectOptions{})
		switch {
		case err == nil:
			return found.ID, p.checkBridge(found, subnet)
		case !cerrdefs.IsNotFound(err):
			return "", fmt.Errorf("inspect network: %w", err)
		case refusal != nil && time.Since(refusedAt) > bridgeWait:
			return "", permanentFailure("the Docker engine cannot make the network %s (%v); set sandbox.subnet to a range that is free on its host", name, refusal)
		case refusal != nil:
			continue
		}
		options := network.CreateOptions{
			Driver:     "bridge",
			EnableIPv6: new(false),
			Labels:     map[string]string{labelNamespace: p.namespace},
			// Older engines let two racing networks have one name, but never one device.
			Options: map[string]string{optionICC: "false", optionDevice: fmt.Sprintf("ts-%.6x", sha256.Sum256([]byte(name)))},
		}
		if subnet != "" {
			options.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: subnet}}}
		}
		created, err := p.engine.NetworkCreate(ctx, name, options)
		if err == nil {
			return created.ID, nil
		} else if !answered(err) {
			return "", fmt.Errorf("create network: %w", err)
		}
		refusal = err
		refusedAt = time.Now()
	}
}

func (p *Provider) checkBridge(found network.Inspect, subnet string) error {
	if found.Labels[labelNamespace] != p.namespace || found.Driver != "bridge" || found.Options[optionICC] != "false" {
		return permanentFailure("the Docker network %s is not Turnstead's isolated bridge; remove it, or choose another namespace", found.Name)
	}
	has := "no range"
	if len(found.IPAM.Config) > 0 {
		has = found.IPAM.Config[0].Subnet
	}
	if subnet != "" && subnet != has {
		return permanentFailure("sandbox.subnet is %s, but the Docker network %s has %s; set it back, or run `docker network rm %[2]s` once no computer uses it", subnet, found.Name, has)
	}
	return nil
}
