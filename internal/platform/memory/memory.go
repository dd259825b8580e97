// Package memory keeps a service within its memory setting. The setting is
// divided into budgets, and a request takes a share of one before it holds
// anything large. docs/operate/sizing.md lists each service's budgets.
package memory

import (
	"cmp"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// Default is the memory of a service that has neither a setting nor a cgroup's limit.
	Default = 512 << 20
	// Least is the smallest setting that a service can work with.
	Least = 64 << 20
)

// OrDefault returns a service's setting, or Default if it has none.
func OrDefault(setting int64) int64 { return cmp.Or(setting, Default) }

// OfCgroup returns the limit of this process's cgroup, or 0 if it has none.
func OfCgroup() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		return 0
	}
	return int64(limit)
}

// LimitProcess has the collector keep the process within size. It aims at three
// quarters, since the program's code and the kernel's buffers for its sockets
// count against a cgroup too, and since the heap overshoots while it is collected.
// An operator's GOMEMLIMIT is left alone.
func LimitProcess(size int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(size / 4 * 3)
	}
}
