//go:build bench

package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// row is one line of the table.
type row struct {
	// work and baseline say what got and base measure, in Markdown. A row may have no baseline.
	work, baseline string
	got, base      samples
	// unit is that of both, such as ms or MiB.
	unit string
	// target may be left out.
	target target
	// label puts a row with a baseline into the chart, under this short name.
	label string
}

func (r row) ratio() float64 { return r.got.median() / r.base.median() }

// target judges a row. result is the figure that it goes by, if that is not the ratio.
type target struct {
	text   string
	met    func(row) bool
	result func(row) string
	// ratio is where the chart marks it, if it is one.
	ratio float64
}

// atMost bounds the ratio of the medians from above.
func atMost(ratio float64) target {
	return target{text: fmt.Sprintf("≤ %g×", ratio), ratio: ratio, met: func(r row) bool { return r.ratio() <= ratio }}
}

// medianWithin bounds how many milliseconds the median may exceed the baseline's.
func medianWithin(ms float64) target { return within("", samples.median, ms) }

// p95Within is medianWithin for the 95th percentile.
func p95Within(ms float64) target { return within("p95 ", samples.p95, ms) }

// withinNoise is met if the median is no higher than the baseline's own 95th percentile.
func withinNoise() target {
	return target{
		text:   "≤ the baseline's p95",
		met:    func(r row) bool { return r.got.median() <= r.base.p95() },
		result: medianWithin(0).result,
	}
}

func within(name string, figure func(samples) float64, ms float64) target {
	excess := func(r row) float64 { return figure(r.got) - figure(r.base) }
	return target{
		text:   fmt.Sprintf("%s≤ +%g ms", name, ms),
		met:    func(r row) bool { return excess(r) <= ms },
		result: func(r row) string { return fmt.Sprintf("%s%+.1f ms", name, excess(r)) },
	}
}

// reported holds the rows so far. Tests here never run in parallel.
var reported []row

func report(t *testing.T, r row) {
	t.Helper()
	if len(r.got) == 0 || (len(r.base) == 0) != (r.baseline == "") {
		t.Fatalf("%s: the row lacks samples", r.work)
	}
	reported = append(reported, r)
	t.Log(r.markdown())
}

func number(value float64) string {
	if value < 10 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func (s samples) figures(unit string) string {
	switch len(s) {
	case 0:
		return ""
	case 1:
		return number(s[0]) + " " + unit
	}
	return fmt.Sprintf("%s (%s) %s", number(s.median()), number(s.p95()), unit)
}

func (r row) markdown() string {
	var result string
	if r.target.result != nil {
		result = r.target.result(r)
	} else if len(r.base) > 0 {
		result = fmt.Sprintf("%.2f×", r.ratio())
	}
	verdict := r.target.text
	if r.target.met != nil && !r.target.met(r) {
		verdict += ", **missed**"
	}
	cells := []string{r.work, r.got.figures(r.unit), r.baseline, r.base.figures(r.unit), result, verdict}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func table(rows []row) string {
	text := "| work | median (p95) | baseline | median (p95) | result | target |\n|---|--:|---|--:|--:|---|\n"
	for _, r := range rows {
		text += r.markdown() + "\n"
	}
	return text
}

var pageTable = regexp.MustCompile(`(?m)^\| work \| median .*\n(\|.*\n)*`)

// publish replaces the page's table, and the chart of the same name.
func publish(page string, rows []row) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	if !pageTable.Match(text) {
		return fmt.Errorf("%s has no table whose first column is named work", page)
	}
	return errors.Join(
		os.WriteFile(page, pageTable.ReplaceAllLiteral(text, []byte(table(rows))), 0o644),
		os.WriteFile(strings.TrimSuffix(page, filepath.Ext(page))+".svg", []byte(chart(rows)), 0o644),
	)
}
