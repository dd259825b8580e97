//go:build linux

// Command turnstead-guest is the supervisor inside a sandbox.
package main

import (
	"fmt"
	"os"

	"github.com/turnstead/turnstead/services/sandboxd/guest"
)

func main() {
	if err := guest.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "turnstead-guest:", err)
		os.Exit(1)
	}
}
