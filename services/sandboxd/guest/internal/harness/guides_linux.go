package harness

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/platform/paragraphs"
	"github.com/turnstead/turnstead/internal/platform/truncate"
)

const maxGuide = 128 << 10

// guideFiles hold a workspace's instructions for agents.
var guideFiles = []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"}

// Guides returns the workspace's instructions, less those in the files that the
// harness reads by itself.
func (p Place) Guides(out *Output, native ...string) string {
	// The root keeps a link from leading the guest to its own files under /proc.
	root, err := os.OpenRoot(p.Workspace)
	if err != nil {
		return ""
	}
	defer root.Close()
	var seen, parts []string
	for _, name := range slices.Concat(native, guideFiles) {
		text := readGuide(root, name)
		if text == "" || slices.Contains(seen, text) {
			continue
		}
		seen = append(seen, text)
		if slices.Contains(native, name) {
			continue
		}
		if len(text) > maxGuide {
			out.Warn(fmt.Sprintf("the model got only the first 128 KiB of %s; shorten it", name))
		}
		parts = append(parts, fmt.Sprintf("Instructions from %s/%s:\n\n%s", p.Workspace, name, truncate.Bytes(text, maxGuide)))
	}
	return paragraphs.Join(parts...)
}

func readGuide(root *os.Root, name string) string {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(bom.NewReader(file), 2*maxGuide))
	return strings.TrimSpace(strings.ReplaceAll(valid(string(data)), "\r\n", "\n"))
}
