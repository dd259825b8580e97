package worktree

// Git converts files between the work tree and the repository, by settings and programs
// that are often the user's own and not the repository's. Without them the sandbox's git
// would call untouched files changed, and a checkout there would replace a file with
// what the repository stores for it, such as a pointer of Git LFS. So the copy of each
// repository gets those settings, and for each filter the stand-in of filter.sh.

import (
	"crypto/sha1"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ownDir, within a git directory, has all that is added to it.
const ownDir = "turnstead"

//go:embed filter.sh
var filterScript string

var (
	// conversionSettings are those of the section `core` that decide whether a file counts as changed.
	conversionSettings = []string{"autocrlf", "eol", "fileMode", "symlinks"}
	plainWord          = regexp.MustCompile(`^[\w.-]+$`)
)

// conversions is what the copy of one repository needs.
type conversions struct {
	// settings go at the end of its config.
	settings strings.Builder
	// filters are the names of those that get the stand-in.
	filters []string
	// texts and copies are the files to add to ownDir, by their names there. A copy has the path of the file that it is of.
	texts, copies map[string]string
}

// conversionsOf asks the user's git about a work tree. gitDir is where its repository is, and
// sentAt where the copy of that will be, relative to the work tree. It returns nil if there is nothing to add.
func conversionsOf(g *localGit, gitDir, sentAt string) (*conversions, error) {
	// A workspace that was downloaded has its additions already.
	if _, err := os.Lstat(filepath.Join(gitDir, ownDir)); err == nil {
		return nil, nil
	}
	c := &conversions{texts: map[string]string{}, copies: map[string]string{}}
	for _, key := range conversionSettings {
		value := g.setting("core." + key)
		if plainWord.MatchString(value) && value != g.setting("--file", filepath.Join(gitDir, "config"), "core."+key) {
			c.set("core", key, value)
		}
	}
	if g.setting("core.fsmonitor") != "" {
		c.set("core", "fsmonitor", "false")
	}
	if text := g.userFile("core.attributesFile", "attributes"); len(text) > 0 {
		c.texts["attributes"] = string(text)
		c.set("core", "attributesFile", sentAt+"/"+ownDir+"/attributes")
	}
	if text := g.userFile("core.excludesFile", "ignore"); len(text) > 0 {
		c.texts["ignore"] = string(text)
		c.set("core", "excludesFile", sentAt+"/"+ownDir+"/ignore")
	}
	if err := c.addFilters(g, gitDir); err != nil || c.settings.Len() == 0 {
		return nil, err
	}
	return c, nil
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (c *conversions) set(section, key, value string) {
	fmt.Fprintf(&c.settings, "[%s]\n\t%s = \"%s\"\n", section, key, quoted.Replace(value))
}

func (c *conversions) addFilters(g *localGit, gitDir string) error {
	byFilter, err := filteredFiles(g)
	if err != nil || len(byFilter) == 0 {
		return err
	}
	edited, err := g.list(nil, "diff", "--name-only", "--no-renames", "--ignore-submodules", "-z")
	if err != nil {
		return err
	}
	slices.Sort(edited)
	var known strings.Builder
	for _, name := range slices.Sorted(maps.Keys(byFilter)) {
		section := `filter "` + name + `"`
		if !g.hasFilter(name) {
			// The image may define a filter that the user has not, as it does that of Git LFS.
			c.set(section, "process", "")
			c.set(section, "required", "false")
			continue
		}
		c.filters = append(c.filters, name)
		for _, direction := range []string{"clean", "smudge"} {
			c.set(section, direction, `sh "$(git rev-parse --git-common-dir)/`+ownDir+`/filter" `+direction+" "+name+" %f")
		}
		for _, entry := range byFilter[name] {
			if _, isEdited := slices.BinarySearch(edited, entry.path); !isEdited {
				known.WriteString(c.remember(filepath.Join(g.top, entry.path), entry.id, gitDir))
			}
		}
	}
	if len(c.filters) > 0 {
		c.texts["filter"] = filterScript
		c.texts["known"] = known.String()
	}
	return nil
}

// filteredFiles returns the tracked files that have a filter, by its name.
func filteredFiles(g *localGit) (map[string][]indexEntry, error) {
	tracked, err := g.trackedFiles()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range tracked {
		paths = append(paths, entry.path)
	}
	attributes, err := g.attributes(paths, "filter")
	byFilter := map[string][]indexEntry{}
	for _, entry := range tracked {
		if name := attributes[entry.path]["filter"]; plainWord.MatchString(name) {
			byFilter[name] = append(byFilter[name], entry)
		}
	}
	return byFilter, err
}

// remember returns the stand-in's line for a file that the user's filter has made into a blob, and
// keeps a copy of it unless Git LFS has one. A file that cannot be read, as outside a sparse checkout, gets neither.
func (c *conversions) remember(path, blob, gitDir string) (line string) {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	asBlob, content := sha1.New(), sha256.New()
	if len(blob) == 2*sha256.Size {
		asBlob = sha256.New()
	}
	_, _ = fmt.Fprintf(asBlob, "blob %d\x00", info.Size())
	if _, err := io.Copy(io.MultiWriter(asBlob, content), file); err != nil {
		return ""
	}
	raw, large := hex.EncodeToString(asBlob.Sum(nil)), hex.EncodeToString(content.Sum(nil))
	if _, err := os.Stat(filepath.Join(gitDir, "lfs/objects", large[:2], large[2:4], large)); err != nil && raw != blob {
		c.copies["smudged/"+blob] = path
	}
	return raw + " " + blob + "\n"
}

// editConfig renames the repository's own definitions of the filters, for the stand-in to try, and adds the settings.
func (c *conversions) editConfig(text string) string {
	for _, name := range c.filters {
		header := regexp.MustCompile(`(?m)^(\s*\[\s*)(?i:filter)(\s+"` + regexp.QuoteMeta(name) + `"\s*\])`)
		text = header.ReplaceAllString(text, "${1}turnstead-filter$2")
	}
	return text + "\n# Added by `turnstead push`, so that git converts files as their owner's does.\n" + c.settings.String()
}

// addConversions writes the files of ownDir, in the git directory that is sent under prefix.
func (p *packer) addConversions(c *conversions, prefix string) error {
	for _, name := range slices.Sorted(maps.Keys(c.texts)) {
		if err := p.addText(prefix+ownDir+"/"+name, c.texts[name]); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.copies)) {
		if err := p.addCopy(c.copies[name], prefix+ownDir+"/"+name); err != nil {
			return err
		}
	}
	return nil
}
