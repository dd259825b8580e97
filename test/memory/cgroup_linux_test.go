//go:build integration

package memory

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// chartLimit is the memory that the Helm chart gives each service.
const chartLimit = 512 << 20

// newCgroup returns the file through which a process joins a new cgroup. That has chartLimit, and no swap. It needs root.
func newCgroup(b *testing.B) (procs string) {
	own, err := os.ReadFile("/proc/self/cgroup")
	check(b, err)
	// Version 2 lets no cgroup have both processes and children, so there the new one is made at the top.
	parent := "/sys/fs/cgroup"
	limitFile, swapFile := "memory.max", "memory.swap.max"
	if version1 := regexp.MustCompile(`(?m)^\d+:memory:(.*)$`).FindSubmatch(own); version1 != nil {
		parent = filepath.Join(parent, "memory", string(version1[1]))
		limitFile, swapFile = "memory.limit_in_bytes", "memory.swappiness"
	}
	dir := filepath.Join(parent, "turnstead-"+rand.Text())
	if err := os.Mkdir(dir, 0o755); err != nil {
		b.Fatalf("%v: run this benchmark as root, on Linux", err)
	}
	b.Cleanup(func() { check(b, os.Remove(dir)) })
	check(b, os.WriteFile(filepath.Join(dir, limitFile), []byte(strconv.Itoa(chartLimit)), 0))
	check(b, os.WriteFile(filepath.Join(dir, swapFile), []byte("0"), 0))
	return filepath.Join(dir, "cgroup.procs")
}

// peakMiB returns the most resident memory that a process has had.
func peakMiB(b *testing.B, pid int) float64 {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	check(b, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	check(b, err)
	return kibibytes / 1024
}
