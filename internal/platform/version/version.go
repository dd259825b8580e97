// Package version names the build.
package version

import "runtime/debug"

// Version is set by the linker. Failing that, it is the module's, which `go install` records.
var Version = "dev"

func init() {
	if build, ok := debug.ReadBuildInfo(); ok && Version == "dev" && build.Main.Version != "" && build.Main.Version != "(devel)" {
		Version = build.Main.Version
	}
}
