package environment

import (
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// userName is the image's name for the workload's user, or "" if it has none.
func userName() string {
	found, err := user.LookupId(strconv.Itoa(layout.WorkloadUID))
	if err != nil {
		return ""
	}
	return found.Username
}

// AddToHostsFile makes a name resolve to loopback, unless the file at path has it already.
func AddToHostsFile(path, name string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(content)) {
		entry, _, _ := strings.Cut(line, "#")
		if slices.Contains(strings.Fields(entry), name) {
			return nil
		}
	}
	return os.WriteFile(path, append(content, "\n127.0.0.1\t"+name+"\n"...), 0o644)
}
