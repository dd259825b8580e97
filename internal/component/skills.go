package component

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// skillName is safe as the name of a directory.
var skillName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// checkSkills examines an agent's skills, which were written at this key.
func (r *checker) checkSkills(skills *configv1.Skills, key string) {
	for i, dir := range skills.GetDirectories() {
		if !path.IsAbs(dir) {
			r.Complain(fmt.Sprintf("%s.directories[%d]", key, i), "cannot use %q: write an absolute path in the sandbox, such as /opt/skills", dir)
		}
	}
	for name, skill := range skills.GetInline() {
		at := key + ".inline." + name
		switch {
		case !skillName.MatchString(name):
			r.Complain(at, "cannot use this name: write up to 64 letters, digits, dashes and underscores")
		case strings.TrimSpace(skill.GetDescription()) == "":
			r.Complain(at, "has no description: say when the model should use the skill")
		case strings.TrimSpace(skill.GetInstructions()) == "":
			r.Complain(at, "has no instructions: say what the model should do")
		}
	}
}
