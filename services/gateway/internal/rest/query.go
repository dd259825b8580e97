package rest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
)

// queries has the parameters that each method's query may have, by the method's short name.
type queries map[string][]string

// queriesIn reads them from the OpenAPI 3 document, so that a route takes exactly what that describes.
func queriesIn(document []byte) (queries, error) {
	var described struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []struct{ Name, In, Style string }
		}
	}
	err := json.Unmarshal(document, &described)
	q := queries{}
	for _, operations := range described.Paths {
		for _, operation := range operations {
			for _, p := range operation.Parameters {
				if p.Style == "deepObject" {
					p.Name += anyKey
				}
				if p.In == "query" {
					q[operation.OperationID] = append(q[operation.OperationID], p.Name)
				}
			}
		}
	}
	return q, err
}

// anyKey follows the name of a map.
const anyKey = "[KEY]"

// check refuses an unknown parameter. Passed over, a misspelt filter would widen a list, and a misspelt `merge` would replace a workspace.
func (q queries) check(r *http.Request, method string) error {
	known := q[path.Base(method)]
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return failure.New(failure.InvalidArgument, "the query cannot be read (%.200s): percent-encode its values, and put & between its parameters", err)
	}
	for written := range query {
		key := written
		// The generated handlers take a map's key from the last bracket, and pass over a name that has another before it.
		if at := strings.LastIndex(key, "["); at >= 0 && strings.HasSuffix(key, "]") {
			key = key[:at] + anyKey
		}
		switch {
		case slices.ContainsFunc(known, func(name string) bool { return key == name || key == jsonName(name) }):
		case key == "session_id" && r.PathValue(key) != "":
			// The routes that carry bytes have always taken this beside their path.
		case len(known) == 0:
			return failure.New(failure.InvalidArgument, "this route has no parameter %.40q, nor any other: remove it, or put it in the body", written)
		default:
			return failure.New(failure.InvalidArgument, "this route has no parameter %.40q: it takes %s", written, strings.Join(known, ", "))
		}
	}
	return nil
}

func jsonName(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}
