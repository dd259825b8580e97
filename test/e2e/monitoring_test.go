//go:build integration

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// metrics is what some scrapes gave, by the name of the series.
type metrics map[string][]sample

type sample struct {
	labels map[string]string
	value  float64
}

var (
	sampleLine = regexp.MustCompile(`(?m)^(\w+)(\{.*\})? (\S+)$`)
	matcher    = regexp.MustCompile(`(\w+)(=~|!~|!=|=)"([^"]*)"`)
	// selector is a word that no parenthesis follows, with its matchers.
	selector = regexp.MustCompile(`\b([a-zA-Z_]\w*)\b(\{[^}]*\})?(\s*\()?`)
	grouping = regexp.MustCompile(`\b(?:by|on|without|ignoring) \(([^)]*)\)`)
	window   = regexp.MustCompile(`\[[^\]]*\]`)
	template = regexp.MustCompile(`\{\{(\w+)\}\}|\$labels\.(\w+)`)
)

func parseMetrics(t *testing.T, pages ...string) metrics {
	m := metrics{}
	for _, line := range sampleLine.FindAllStringSubmatch(strings.Join(pages, "\n"), -1) {
		// Prometheus adds these two.
		s := sample{labels: map[string]string{"job": "$job", "instance": "host"}, value: must(strconv.ParseFloat(line[3], 64))(t)}
		for _, label := range matcher.FindAllStringSubmatch(line[2], -1) {
			s.labels[label[1]] = label[3]
		}
		m[line[1]] = append(m[line[1]], s)
	}
	return m
}

// sum adds up a metric, or only those of its series that have a label with a value.
func (m metrics) sum(name string, label ...string) (total float64) {
	for _, s := range m[name] {
		if len(label) == 0 || s.labels[label[0]] == label[1] {
			total += s.value
		}
	}
	return total
}

// unknown lists what a query, or the text that goes with it, names and the scrapes lack.
func (m metrics) unknown(query, text string) (missing []string) {
	var labels []string
	for _, group := range grouping.FindAllStringSubmatch(query, -1) {
		labels = append(labels, strings.Split(group[1], ", ")...)
	}
	for _, field := range template.FindAllStringSubmatch(text, -1) {
		labels = append(labels, field[1]+field[2])
	}
	for _, word := range selector.FindAllStringSubmatch(window.ReplaceAllString(grouping.ReplaceAllString(query, ""), ""), -1) {
		name := word[1]
		if word[3] != "" || slices.Contains([]string{"and", "or", "unless"}, name) {
			continue
		}
		if len(m[name]) == 0 {
			missing = append(missing, name)
			continue
		}
		needed := slices.Clone(labels)
		for _, match := range matcher.FindAllStringSubmatch(word[2], -1) {
			needed = append(needed, match[1])
			// Which codes have a series depends on which errors there have been.
			if match[1] == "code" || match[2][0] == '!' {
				continue
			}
			for value := range strings.SplitSeq(match[3], "|") {
				if !slices.ContainsFunc(m[name], func(s sample) bool { return s.labels[match[1]] == value }) {
					missing = append(missing, name+" "+match[1]+"="+value)
				}
			}
		}
		for _, label := range needed {
			if _, ok := m[name][0].labels[label]; !ok {
				missing = append(missing, name+" "+label)
			}
		}
	}
	return missing
}

// checkMonitoring holds the dashboard, the alerts and the manual to real scrapes.
func checkMonitoring(t *testing.T, m metrics) {
	wrong := m.unknown(`sum by (agent) (rate(turnstead_runs_ended_total{status="lost"}[5m])) / turnstead_none`, "")
	equal(t, "the faults of a wrong query", strings.Join(wrong, ", "), "turnstead_runs_ended_total status=lost, turnstead_runs_ended_total agent, turnstead_none")

	read := func(path string) []byte { return must(os.ReadFile("../../" + path))(t) }
	var found struct {
		Panels []struct {
			Targets []struct {
				Expr   string
				Legend string `yaml:"legendFormat"`
			}
		}
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary string }
			}
		}
	}
	check(t, yaml.Unmarshal(read("deploy/monitoring/dashboard.json"), &found))
	check(t, yaml.Unmarshal(read("deploy/monitoring/alerts.yaml"), &found))
	if len(found.Panels) == 0 || len(found.Groups) == 0 {
		t.Fatalf("found only %+v", found)
	}
	verify := func(query, text string) {
		if missing := m.unknown(query, text); query == "" || len(missing) > 0 {
			t.Errorf("no scrape has %q, for the query %q", missing, query)
		}
	}
	for _, panel := range found.Panels {
		for _, target := range panel.Targets {
			verify(target.Expr, target.Legend)
		}
	}
	manual := string(read("docs/operate/observability.md"))
	var documented []string
	for _, group := range found.Groups {
		for _, rule := range group.Rules {
			verify(rule.Expr, rule.Annotations.Summary)
			documented = append(documented, rule.Alert)
		}
	}
	for name := range m {
		if strings.HasPrefix(name, "turnstead_") && !strings.HasSuffix(name, "_sum") && !strings.HasSuffix(name, "_count") {
			documented = append(documented, strings.TrimSuffix(name, "_bucket"))
		}
	}
	for _, name := range documented {
		equal(t, name+" is in the manual", strings.Contains(manual, "`"+name+"`"), true)
	}
}
