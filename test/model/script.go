package model

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

type direction struct {
	line    int
	verb    string
	text    string // all that follows the verb; for @tool and @free, all that follows the name
	tool    string
	numbers []int
	// A failing direction lasts for a number of times, or for a duration. That is also how long @wait and @pace wait.
	times      int
	duration   time.Duration
	retryAfter int
	deltaDelay time.Duration
}

func (d direction) callsTool() bool { return d.tool != "" || d.verb == "@run" || d.verb == "@along" }

// parseScript ignores lines that start with no known verb, such as a mention of "@someone".
func parseScript(prompt string) ([]direction, error) {
	var script []direction
	for i, line := range strings.Split(prompt, "\n") {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		d := direction{line: i, verb: verb, text: text}
		var valid bool
		switch verb {
		case "@say", "@think", "@run", "@along", "@hold":
			valid = text != ""
		case "@recall", "@nothing", "@decline", "@full":
			valid = text == ""
		case "@refuse":
			valid = true
		case "@tool":
			d.tool, d.text, _ = strings.Cut(text, " ")
			valid = json.Valid([]byte(d.text))
		case "@free":
			d.tool, d.text, valid = strings.Cut(strings.ReplaceAll(text, `\n`, "\n"), " ")
		case "@stream":
			valid = d.parseNumbers(1, 1)
		case "@usage":
			valid = d.parseNumbers(2, 2)
		case "@status":
			code, rest, _ := strings.Cut(text, " ")
			status, _ := strconv.Atoi(code)
			d.numbers = []int{status}
			valid = status >= 400 && status < 600 && d.parseFailure(rest, 2)
		case "@busy":
			valid = d.parseFailure(text, 2)
		case "@overload", "@cut", "@silent":
			valid = d.parseFailure(text, 1)
		case "@wait":
			length, signs, _ := strings.Cut(text, " ")
			d.text = signs
			valid = parseDuration(length, &d.duration) && (signs == "" || signs == "pings" || signs == "comments")
		case "@pace":
			call, delta, hasDelta := strings.Cut(text, " ")
			valid = parseDuration(call, &d.duration) && (!hasDelta || parseDuration(delta, &d.deltaDelay))
		default:
			continue
		}
		if !valid {
			return nil, fmt.Errorf("the scripted model cannot follow %q; see the comment of package model", line)
		}
		script = append(script, d)
	}
	return script, nil
}

func (d *direction) parseNumbers(least, most int) bool {
	for field := range strings.FieldsSeq(d.text) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 {
			return false
		}
		d.numbers = append(d.numbers, n)
	}
	return len(d.numbers) >= least && len(d.numbers) <= most
}

// parseFailure reads TIMES and RETRY-AFTER, of which text may have the first few.
func (d *direction) parseFailure(text string, most int) bool {
	fields := strings.Fields(text)
	if len(fields) > 0 && !parseCount(fields[0], &d.times) && !parseDuration(fields[0], &d.duration) {
		return false
	}
	return len(fields) <= most && (len(fields) < 2 || parseCount(fields[1], &d.retryAfter))
}

func parseCount(text string, into *int) bool {
	n, err := strconv.Atoi(text)
	*into = n
	return err == nil && n >= 0
}

func parseDuration(text string, into *time.Duration) bool {
	d, err := time.ParseDuration(text)
	*into = d
	return err == nil && d >= 0
}

type usage struct{ in, out int }

// settings hold from the model call whose directions set them.
type settings struct {
	usage                 usage
	callDelay, deltaDelay time.Duration
}

// forCall picks the directions and settings of the model call that follows so many tool results.
func forCall(script []direction, results int) ([]direction, settings) {
	var directions []direction
	s := settings{usage: usage{DefaultInputTokens, DefaultOutputTokens}}
	for _, d := range script {
		if d.verb == "@usage" {
			s.usage = usage{d.numbers[0], d.numbers[1]}
		} else if d.verb == "@pace" {
			s.callDelay = d.duration
			s.deltaDelay = d.deltaDelay
		} else if results <= 0 {
			directions = append(directions, d)
		}
		if d.callsTool() {
			results--
			if results < 0 && d.verb != "@along" {
				break
			}
		}
	}
	return directions, s
}
