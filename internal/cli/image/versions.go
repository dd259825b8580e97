package image

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/bom"
)

const (
	// versionLabel, and then a harness's name, is the label that records its version in an image.
	versionLabel = "turnstead.harness."
	// maxListingBytes bounds a registry's list of one package's versions.
	maxListingBytes = 128 << 20
)

const versionPattern = `\d+\.\d+\.\d+(?:-[0-9a-z.-]+)?`

var (
	exactVersion = regexp.MustCompile(`^` + versionPattern + `$`)
	// typedVersion also takes what surrounds a version in a git tag, in an argument of npm, or in the output of --version.
	typedVersion = regexp.MustCompile(`^[a-z@/ -]*(` + versionPattern + `)(?: \([a-z ]+\))?$`)
	typedTag     = regexp.MustCompile(`^@?([a-z][a-z0-9-]*)$`)
)

// ParseVersion reads a harness's version as a person has typed it. It returns an
// exact version, or a tag of the registry such as "latest". No text means the pinned version.
func ParseVersion(h *harnesses.Harness, typed string) (string, error) {
	text := strings.ToLower(strings.TrimSpace(bom.Strip(typed)))
	if text == "" {
		return h.Version, nil
	}
	for _, form := range []*regexp.Regexp{typedVersion, typedTag} {
		if match := form.FindStringSubmatch(text); match != nil {
			return match[1], nil
		}
	}
	return "", fmt.Errorf("%s needs a whole version such as %s, or latest", h.Title, h.Version)
}

// release is the version of one harness that goes into an image.
type release struct {
	of      *harnesses.Harness
	version string
	// npm is its package for the image's architecture.
	npm harness
}

func (r release) String() string { return r.of.Title + " " + r.version }

// releases has one release for each harness.
type releases []release

func (all releases) String() string {
	var names []string
	for _, r := range all {
		names = append(names, r.String())
	}
	return strings.Join(names, " and ")
}

func (all releases) packages() (packages []harness) {
	for _, r := range all {
		packages = append(packages, r.npm)
	}
	return packages
}

func (all releases) labels() map[string]string {
	labels := map[string]string{}
	for _, r := range all {
		labels[versionLabel+r.of.Name] = r.version
	}
	return labels
}

func (all releases) untested() releases {
	return slices.DeleteFunc(slices.Clone(all), func(r release) bool { return r.version == r.of.Version })
}

// chooseReleases finds each harness's package. versions maps a harness's name to what was typed for it.
func (b *builder) chooseReleases(ctx context.Context, versions map[string]string) (all releases, err error) {
	for _, h := range harnesses.All {
		wanted, err := ParseVersion(h, versions[h.Name])
		if err != nil {
			return nil, err
		}
		r, err := b.chooseRelease(ctx, h, wanted)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// chooseRelease asks the registry about any version but the pinned one. That one
// keeps its built-in checksum, even if a tag has led to it.
func (b *builder) chooseRelease(ctx context.Context, h *harnesses.Harness, wanted string) (release, error) {
	p := h.Packages[b.arch]
	pinned := release{h, h.Version, harness{pkg: p.Name, version: p.Version, integrity: p.Integrity, programs: h.Programs}}
	// Some packages have the platform after their version, as in 0.1.0-linux-x64.
	platform := strings.TrimPrefix(p.Version, h.Version)
	wanted = strings.TrimSuffix(wanted, platform)
	if wanted == h.Version {
		return pinned, nil
	}

	registry, err := b.registry(ctx)
	if err != nil {
		return release{}, err
	}
	listed, err := readListing(ctx, registry, p.Name)
	if err != nil {
		return release{}, fmt.Errorf("look up %s %s in %s: %w; try again, set npm_config_registry to another registry, or leave out --%s-version",
			h.Title, wanted, registry.Redacted(), err, h.Name)
	}
	version := cmp.Or(listed.Tags[wanted], wanted)
	if version == h.Version {
		return pinned, nil
	}
	found, ok := listed.Versions[version+platform]
	// The version becomes part of a file's name, so the registry's word for it is checked too.
	if !ok || !exactVersion.MatchString(version) {
		return release{}, fmt.Errorf("the npm registry has no %s %s for linux/%s; give --%s-version one that `npm view %s versions` lists, or one of: %s",
			h.Title, wanted, b.arch, h.Name, p.Name, strings.Join(append([]string{h.Version}, listed.tagsFor(platform)...), ", "))
	}
	for integrity := range strings.FieldsSeq(found.Dist.Integrity) {
		if strings.HasPrefix(integrity, "sha512-") {
			return release{h, version, harness{pkg: p.Name, version: version + platform, integrity: integrity, programs: h.Programs}}, nil
		}
	}
	return release{}, fmt.Errorf("the npm registry has no SHA-512 sum for %s %s, so it cannot be verified; set npm_config_registry to one that has", h.Title, version)
}

// listing is what an npm registry says of one package.
type listing struct {
	Tags     map[string]string `json:"dist-tags"`
	Versions map[string]struct{ Dist struct{ Integrity string } }
}

// tagsFor lists the tags that lead to a package for the platform.
func (l listing) tagsFor(platform string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.Tags)), func(tag string) bool {
		_, ok := l.Versions[l.Tags[tag]+platform]
		return !ok
	})
}

func readListing(ctx context.Context, registry *url.URL, pkg string) (l listing, err error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	// The first type is the short form, which leaves out each version's description.
	response, err := get(ctx, registry.JoinPath(url.PathEscape(pkg)), http.Header{"Accept": {"application/vnd.npm.install-v1+json, application/json;q=0.8"}})
	if err != nil {
		return l, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxListingBytes)).Decode(&l); err != nil {
		return l, fmt.Errorf("the registry's answer is not a list of versions (%w)", err)
	}
	return l, nil
}
