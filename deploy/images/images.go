// Package images holds the Dockerfiles that `turnstead image build` applies.
package images

import "embed"

// Files has a Dockerfile for each stage of the sandbox image, and the script that one runs.
//
//go:embed *.Dockerfile prepare.sh
var Files embed.FS
