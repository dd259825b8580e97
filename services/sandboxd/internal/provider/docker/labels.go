package docker

import (
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
)

// The labels of containers and volumes.
const (
	labelNamespace    = "turnstead.namespace"
	labelInstallation = "turnstead.installation"
	labelSession      = "turnstead.session"
	labelGeneration   = "turnstead.generation"
	// labelDisk names the disk that a volume is a part of, or that a computer has.
	labelDisk = "turnstead.disk"
	// labelMeter has the limit in bytes of a computer's disk, if a meter must enforce it.
	labelMeter = "turnstead.meter"
	// labelAssists names the computer for which a container prepares or measures a disk. Such a container
	// has labelOwner in place of the first two labels, so that whoever lists by those finds only computers.
	labelAssists = "turnstead.assists"
	labelOwner   = "turnstead.owner"
)

// computerOf names the computer that a container is, or assists.
func computerOf(c container.Summary) string {
	if name := c.Labels[labelAssists]; name != "" || len(c.Names) == 0 {
		return name
	}
	return strings.TrimPrefix(c.Names[0], "/")
}

// labels returns those that mark a container or a volume as this installation's.
func (p *Provider) labels() map[string]string {
	return map[string]string{labelNamespace: p.namespace, labelInstallation: p.installation}
}

// own selects what has those labels, and meets the further conditions.
func (p *Provider) own(further ...filters.KeyValuePair) filters.Args {
	return filters.NewArgs(append(further, filters.Arg("label", labelNamespace+"="+p.namespace), filters.Arg("label", labelInstallation+"="+p.installation))...)
}

func (p *Provider) owner() string { return p.namespace + "/" + p.installation }

func (p *Provider) assistantLabels(computer string) map[string]string {
	return map[string]string{labelOwner: p.owner(), labelAssists: computer}
}

// owns reports whether a container with these labels is one of this installation's computers, or assists one.
func (p *Provider) owns(labels map[string]string) bool {
	return labels[labelOwner] == p.owner() || labels[labelNamespace] == p.namespace && labels[labelInstallation] == p.installation
}
