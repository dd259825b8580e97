//go:build integration && failpoints

package chaos

import (
	"regexp"
	"slices"
	"strings"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// probe is a script in every workspace, and each step of a task runs it with the step's name.
// It adds a mark to the file `log`, and prints what it finds around it.
//
// A mark such as s3r4.2-81726 has the task's token, the step, and a random number. The
// number tells a step that was kept from one that was lost and taken again.
const probe = `set -e
echo "$1-$SRANDOM" >> log
[ -s /tmp/id ] || echo $SRANDOM$SRANDOM > /tmp/id
for mark in $(<log); do
	task=${mark%.*}
	if [ "$task" = "${1%.*}" ]; then
		marks+=,$mark
	else
		earlier+=$mark
		[[ $tasks == *,$task ]] || tasks+=,$task
	fi
done
blob=$(sha256sum <blob)
earlier=$(printf %s "$earlier" | sha256sum)
key=hidden
[[ $(env) != *sk-scripted* ]] || key=seen
echo "computer=$(</tmp/id) blob=${blob::16} key=$key tasks=${tasks#,} earlier=${earlier::16} marks=${marks#,};"
`

var findingPattern = regexp.MustCompile(`computer=(\d+) blob=(\w+) key=(\w+) tasks=(\S*) earlier=(\w+) marks=(\S+);`)

// finding is what one probe printed.
type finding struct {
	computer string
	// blob is the start of that file's hash.
	blob   string
	sawKey bool
	// tasks are the other tasks that have marks in the workspace, and earlier is the start of those marks' hash.
	tasks   []string
	earlier string
	// marks are those of the probe's own task. The last is the one that it made.
	marks []string
}

// parseFinding returns nil for any other text, which a tool may give if it is killed.
func parseFinding(output string) *finding {
	found := findingPattern.FindStringSubmatch(output)
	if found == nil {
		return nil
	}
	return &finding{
		computer: found[1], blob: found[2], sawKey: found[3] != "hidden",
		tasks: strings.Fields(strings.ReplaceAll(found[4], ",", " ")), earlier: found[5], marks: strings.Split(found[6], ","),
	}
}

// findingIn returns nil unless the event has the output of a probe.
func findingIn(event *apiv1.RunEvent) *finding {
	return parseFinding(event.GetToolCompleted().GetResult() + string(event.GetOutput().GetData()))
}

func taskOf(mark string) string {
	token, _, _ := strings.Cut(mark, ".")
	return token
}

func stepOf(mark string) string {
	name, _, _ := strings.Cut(mark, "-")
	return name
}

// marksOf returns the marks that these tasks have in a log.
func marksOf(log []string, tokens ...string) []string {
	return slices.DeleteFunc(slices.Clone(log), func(mark string) bool { return !slices.Contains(tokens, taskOf(mark)) })
}

// tasksIn returns the tokens of the tasks that have marks in a log, in its order.
func tasksIn(log []string) (tokens []string) {
	for _, mark := range log {
		tokens = append(tokens, taskOf(mark))
	}
	return slices.Compact(tokens)
}

func startsWith(marks, first []string) bool {
	return len(marks) >= len(first) && slices.Equal(marks[:len(first)], first)
}
