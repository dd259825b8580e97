package model

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type direction struct {
	line    int
	verb    string
	text    string // all that follows the verb; for @tool and @free, all that follows the name
	tool    string
	numbers []int
	times   int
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
		case "@recall":
			valid = text == ""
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
			valid = d.parseNumbers(1, 3) && d.numbers[0] >= 400 && d.numbers[0] < 600
			if len(d.numbers) > 1 {
				d.times = d.numbers[1]
			}
		case "@cut":
			valid = d.parseNumbers(0, 1)
			if len(d.numbers) > 0 {
				d.times = d.numbers[0]
			}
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

type usage struct{ in, out int }

// forCall picks the directions and usage of the model call that follows so many tool results.
func forCall(script []direction, results int) ([]direction, usage) {
	var directions []direction
	u := usage{DefaultInputTokens, DefaultOutputTokens}
	for _, d := range script {
		if d.verb == "@usage" {
			u = usage{d.numbers[0], d.numbers[1]}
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
	return directions, u
}
