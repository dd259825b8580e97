package workload

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
)

// Children lists the process's direct children that run the program of this name,
// from the same directory as the process's own program.
func (p *Process) Children(name string) (pids []int) {
	own, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/exe")
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if program, _ := os.Readlink("/proc/" + entry.Name() + "/exe"); program != filepath.Join(filepath.Dir(own), name) {
			continue
		}
		// The state and the parent follow the name, which may itself hold parentheses.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == strconv.Itoa(p.PID) {
			pids = append(pids, pid)
		}
	}
	return pids
}
