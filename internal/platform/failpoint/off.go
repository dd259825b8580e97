//go:build !failpoints

package failpoint

import "context"

// Reach does nothing in a build without the failpoints tag.
func Reach(context.Context, Point, string) error { return nil }
