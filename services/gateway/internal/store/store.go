// Package store holds the gateway's own queries, which sqlc generates from queries/.
//
// Postgres may run a prepared statement with a generic plan: one that it makes
// without the parameters' values. Such a plan cannot use an index for a filter
// that may be absent, or for an order that a parameter chooses. So a list has a
// query for each index that it can start from, and the code here picks one.
//
// The other filters are written as CASE WHEN absent THEN true ELSE condition END.
// The planner expects half of the rows to pass that. It would expect almost none
// to pass "absent OR condition", and would then scan and sort the whole table.
// plans_test.go checks the generic plans on filled tables.
package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/turnstead/turnstead/internal/platform/truncate"
	"github.com/turnstead/turnstead/internal/runs"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const previewCharacters = 280

// preview shortens a text for a list. It copies, so that the whole text can be freed.
func preview(text string) string { return strings.Clone(truncate.Characters(text, previewCharacters)) }

// userFilter combines the user that a request names with the only owner that its
// caller may see. Either may be empty. If they differ, no row can match.
func userFilter(named, owner string) (user string, canMatch bool) {
	return cmp.Or(owner, named), named == "" || owner == "" || named == owner
}

// statusFilter returns nil, which the queries take for no filter, only if no status is given.
func statusFilter(statuses []apiv1.RunStatus) []string {
	if len(statuses) == 0 {
		return nil
	}
	names := []string{}
	for name, status := range runs.Statuses {
		if slices.Contains(statuses, status) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func optionalTime(t *timestamppb.Timestamp) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.AsTime())
}

// convertRows gives the rows of one query the type of another's, which has the same columns.
func convertRows[From, To any](rows []From, convert func(From) To) []To {
	converted := make([]To, len(rows))
	for i, row := range rows {
		converted[i] = convert(row)
	}
	return converted
}
