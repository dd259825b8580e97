package trial

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

const (
	// versionSeconds is how long a harness has to print its version.
	versionSeconds = 30
	// notFound is the exit code of `timeout` for a program that is not there.
	notFound = 127
)

var printedVersion = regexp.MustCompile(`\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]{1,40})?`)

// Installed is what an image has of one harness.
type Installed struct {
	Harness *harnesses.Harness
	// Version is empty if the program does not say.
	Version string
	// Err is set, with a remedy, if the program is missing or does not start.
	Err error
}

// Tested reports whether this release was tested with that version.
func (i Installed) Tested() bool { return i.Version == i.Harness.Version }

func (i Installed) String() string {
	if i.Version == "" {
		return i.Harness.Title + " of an unknown version"
	}
	return i.Harness.Title + " " + i.Version
}

// Inspect asks each harness for its version, in a new computer with an agent's sandbox. It does not read
// the image's labels, since a later layer may have replaced a program. Its error names the remedy.
func Inspect(ctx context.Context, p provider.Provider, agent *configv1.AgentSpec, wanted []*harnesses.Harness) (found []Installed, err error) {
	image := agent.GetSandbox().GetImage()
	err = inComputer(ctx, p, agent, func(c *Computer) error {
		for _, h := range wanted {
			o, err := c.Command(ctx, agent, fmt.Sprintf("timeout -s KILL %d %s --version", versionSeconds, h.Name))
			if err != nil {
				return err
			}
			found = append(found, readVersion(image, h, o))
		}
		return nil
	})
	if _, explained := failure.From(err); err != nil && !explained {
		err = fmt.Errorf("a computer of the image %s gave no answer (%w): see the provider's log, and %s", image, err, Rebuild)
	}
	return found, err
}

func readVersion(image string, h *harnesses.Harness, o Outcome) Installed {
	if code := o.GetExitCode(); code != 0 {
		problem := fmt.Sprintf("has a %s that does not start (`%[1]s --version` exited with %d)", h.Name, code)
		if code == notFound {
			problem = fmt.Sprintf("does not have a working %s on its PATH", h.Name)
		}
		if printed := truncate.Characters(strings.TrimSpace(o.GetContent()), 200); printed != "" {
			problem += fmt.Sprintf(", and printed %q", printed)
		}
		return Installed{Harness: h, Err: fmt.Errorf("the image %s %s: %s", image, problem, Rebuild)}
	}
	// A warning on standard error may name another version, such as that of an update.
	var stdout []byte
	for _, event := range o.Events {
		if output := event.GetOutput(); !output.GetStderr() {
			stdout = append(stdout, output.GetData()...)
		}
	}
	return Installed{Harness: h, Version: string(printedVersion.Find(stdout))}
}
