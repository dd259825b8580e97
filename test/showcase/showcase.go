// Package showcase fills an installation with sessions that between them show all of the console:
// work on a bakery's small site, by a scripted model. The playground and the browser tests share it.
package showcase

import (
	_ "embed" // For the agents and the directions.
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/turnstead/turnstead/test/model"
)

//go:embed agents.yaml
var agents string

//go:embed directions.txt
var directions string

// Config returns the part of a config file that has the agents, whose sandboxes get this image.
func Config(image string) string { return strings.ReplaceAll(agents, "IMAGE", image) }

// Direct gives the model its part in the sessions of Seed, and a turn for any other message.
func Direct(scripted *model.Model) {
	scripted.Prepare(directions)
	scripted.Improvise(improvise)
}

// anyTurn uses only the shell, which both harnesses have. It takes a colour.
const anyTurn = `@pace 1s 40ms
@usage 12600 240
@think I should see what is in the workspace before I change anything.
@say I will start with a look at the files.
@run ls -l
@say Now a small change that you can review.
@run [ ! -f style.css ] || sed -i 's/--accent: .*/--accent: %[1]s;/' style.css; echo '- The accent colour is %[1]s.' >> CHANGES.md
@run [ ! -f check.sh ] || sh check.sh
@say The accent colour is now **%[1]s**, and ` + "`CHANGES.md`" + ` says so.
@say This model is scripted, so it does much the same whatever you ask. The harness, its container, the diff and the checkpoint are real.`

func improvise(prompt string) string {
	colours := []string{"teal", "crimson", "olivedrab", "steelblue", "darkorchid", "chocolate", "seagreen"}
	return fmt.Sprintf(anyTurn, colours[crc32.ChecksumIEEE([]byte(prompt))%uint32(len(colours))])
}
