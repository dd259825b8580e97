package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func printf(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// printable keeps an agent's or a user's text from commanding the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// oneLine fits text into a table's cell or a line of progress.
func oneLine(text string, width int) string {
	text = strings.Join(strings.Fields(printable(text)), " ")
	if truncate.Characters(text, width) != text {
		return truncate.Characters(text, width-1) + "…"
	}
	return text
}

// printJSON writes a message on one line, as the REST API would.
func printJSON(w io.Writer, m proto.Message) error {
	loose, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(m)
	if err != nil {
		return err
	}
	// protojson varies its spacing on purpose.
	var line bytes.Buffer
	if err := json.Compact(&line, loose); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, line.String())
	return err
}

// printList writes a table under the tab-separated header, or JSON lines.
func printList[T proto.Message](r *remote, items []T, header string, row func(T) []any) error {
	if r.json {
		for _, item := range items {
			if err := printJSON(r.out, item); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	printf(table, "%s\n", header)
	for _, item := range items {
		var cells []string
		for _, cell := range row(item) {
			text := strings.NewReplacer("\n", " ", "\t", " ").Replace(printable(fmt.Sprint(cell)))
			if text == "" {
				text = "-"
			}
			cells = append(cells, text)
		}
		printf(table, "%s\n", strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func localTime(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.DateTime)
}

const statusPrefix = "RUN_STATUS_"

func statusName(status apiv1.RunStatus) string {
	return strings.ToLower(strings.TrimPrefix(status.String(), statusPrefix))
}

func parseStatuses(names []string) (statuses []apiv1.RunStatus, err error) {
	// The AgentOS routes have other words for two of them.
	synonyms := strings.NewReplacer("QUEUED", "PENDING", "ERROR", "FAILED", "CANCELED", "CANCELLED")
	for _, name := range names {
		status := apiv1.RunStatus_value[statusPrefix+synonyms.Replace(strings.ToUpper(strings.TrimSpace(name)))]
		if status == 0 {
			return nil, fmt.Errorf("a run's status cannot be %q: write pending, running, paused, completed, cancelled or failed", name)
		}
		statuses = append(statuses, apiv1.RunStatus(status))
	}
	return statuses, nil
}
