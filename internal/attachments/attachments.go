// Package attachments says where the files that come with a message are kept.
package attachments

import "path"

// Path returns where a run's attachment is, relative to the workspace.
func Path(runID, name string) string {
	return path.Join(".agno/uploads", runID, name)
}
