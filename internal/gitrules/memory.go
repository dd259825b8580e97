package gitrules

import (
	"bytes"
	"strings"
)

// Memory returns about the most that Rules keep of a file that Files has returned.
func Memory(name string, text []byte) int64 {
	const (
		bytesPerPath, bytesPerPattern, bytesPerPart = 24, 80, 16
		leastIndexEntry                             = 64
	)
	slashes := bytes.Count(text, []byte("/"))
	if strings.Contains(name, "index") {
		// Each entry adds a path, and so does each directory that is new.
		return bytesPerPath * int64(min(len(text)/leastIndexEntry+slashes, maxIndexPaths))
	}
	// EnclosingFile also has paths, each of which ends with a NUL.
	lines := bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte{0}) + 1
	return int64(2*len(text) + bytesPerPattern*lines + bytesPerPart*slashes)
}
