// Package console holds the built files of the web console, whose source is beside this file.
package console

import (
	"embed"
	"io/fs"
)

// dist has a tracked dot file, so that this compiles before `make console` has run.
//
//go:embed all:dist
var dist embed.FS

// Files returns what `make console` had built when this program was compiled. It may be empty.
func Files() fs.FS {
	files, _ := fs.Sub(dist, "dist/app")
	return files
}
