package workload

// A leftover is a process that the agent or the command has started, and that still runs
// when the turn ends. It must be told from a harness's own processes, which are no news.
//
// Sessions tell them apart. Each harness leads a session, and keeps its helpers and its MCP
// servers in it, but gives each of the model's commands a new one. So a process is the
// harness's own if it is in that session, or descends from one of those helpers.

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	leftoverPoll = 5 * time.Millisecond
	// maxCommandLine bounds what is read of a process's arguments.
	maxCommandLine = 4 << 10
)

var shells = []string{"bash", "sh", "dash", "zsh"}

// Leftover is a process that was still running at the end of a turn.
type Leftover struct {
	// Command is the start of its arguments, joined by spaces. It is the workload's text, and
	// may hold any bytes. Cut is set if there was more.
	Command string
	Cut     bool
	// Shell is set for a shell that only waited, for input or for other leftovers.
	Shell bool
	// Helper is set if its parent is a leftover too, and not a shell. A browser has a dozen such.
	Helper bool
	// Harness is the pid of the harness that it descends from, or 0.
	Harness int
	// Stayed is set if it did not end within the grace.
	Stayed bool
}

// EndLeftovers stops the whole workload, and then lets only the leftovers go on, with a SIGTERM.
// It returns once they have ended or the grace is over, which is at once if there are none. The
// harnesses stay stopped, so they cannot write of these ends to their transcripts. Settle must follow.
func (s *Supervisor) EndLeftovers(grace time.Duration) ([]Leftover, error) {
	if !s.microVM && !inSandbox() {
		return nil, ErrNotSandbox
	}
	s.suspended.Lock()
	defer s.suspended.Unlock()
	if err := stopAll(); err != nil {
		return nil, err
	}
	table := s.readProcessTable()
	pids := table.leftovers()
	leftovers := make([]Leftover, len(pids))
	for i, pid := range pids {
		leftovers[i] = table.describe(pid)
	}
	// All get the first signal before any goes on, so none can start a process that misses it.
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGCONT} {
		for _, pid := range pids {
			_ = unix.Kill(pid, signal)
		}
	}
	// What a leftover starts in order to clean up is waited for too. An idle shell may ignore SIGTERM, and has nothing to finish.
	deadline := time.Now().Add(grace)
	for table.hasBusyLeftover() && time.Now().Before(deadline) {
		time.Sleep(leftoverPoll)
		table = s.readProcessTable()
	}
	for i, pid := range pids {
		_, leftovers[i].Stayed = table.processes[pid]
	}
	return leftovers, nil
}

// processTable has the living processes of the workload at one moment.
type processTable struct {
	processes map[int]processEntry
	// harnesses has the pids of the harnesses, which are also the ids of their sessions. A harness may have died.
	harnesses map[int]bool
}

type processEntry struct {
	name            string
	parent, session int
}

// readProcessTable also forgets each harness whose session is empty, since its pid may be used again.
// The caller holds suspended.
func (s *Supervisor) readProcessTable() processTable {
	table := processTable{processes: map[int]processEntry{}, harnesses: map[int]bool{}}
	for _, pid := range workloadPIDs() {
		entry, alive := readProcess(pid)
		if !alive {
			continue
		}
		table.processes[pid] = entry
		if s.harnesses[entry.session] {
			table.harnesses[entry.session] = true
		}
	}
	s.harnesses = table.harnesses
	return table
}

func readProcess(pid int) (entry processEntry, alive bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name is in parentheses, and may hold some itself. The state, parent, group and session follow it.
	start, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[end+1:]))
	if start < 0 || end < start || len(fields) < 4 {
		return entry, false
	}
	entry.name = string(stat[start+1 : end])
	entry.parent, _ = strconv.Atoi(fields[1])
	entry.session, _ = strconv.Atoi(fields[3])
	// A process whose first thread has ended shows as a zombie while the others go on.
	return entry, fields[0] != "Z" || !allThreadsIn(strconv.Itoa(pid), "ZX")
}

// leftovers lists their pids in ascending order.
func (t processTable) leftovers() (pids []int) {
	for pid := range t.processes {
		if _, own := t.origin(pid); !own {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// origin returns the harness that a process descends from, or 0, and whether it is one of a harness's own.
func (t processTable) origin(pid int) (harness int, own bool) {
	// The table was not read in one instant, so its parents could form a loop.
	for steps := range len(t.processes) {
		entry, found := t.processes[pid]
		switch {
		case !found:
			return 0, false
		case t.harnesses[pid] && steps > 0:
			return pid, false
		case t.harnesses[entry.session]:
			return entry.session, true
		}
		pid = entry.parent
	}
	return 0, false
}

func (t processTable) hasChild(pid int) bool {
	for _, entry := range t.processes {
		if entry.parent == pid {
			return true
		}
	}
	return false
}

func (t processTable) isShell(pid int) bool { return slices.Contains(shells, t.processes[pid].name) }

// isIdleShell reports whether a process is a shell that a harness keeps open, with no script and no command under way.
func (t processTable) isIdleShell(pid int) bool {
	if !t.isShell(pid) || !t.harnesses[t.processes[pid].parent] || t.hasChild(pid) {
		return false
	}
	args, _ := readArguments(pid)
	isScript := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	return !slices.ContainsFunc(args[1:], isScript)
}

func (t processTable) hasBusyLeftover() bool {
	return slices.ContainsFunc(t.leftovers(), func(pid int) bool { return !t.isIdleShell(pid) })
}

func (t processTable) describe(pid int) Leftover {
	args, cut := readArguments(pid)
	harness, _ := t.origin(pid)
	parent := t.processes[pid].parent
	_, hasParent := t.processes[parent]
	return Leftover{
		Command: cmp.Or(strings.Join(args, " "), t.processes[pid].name), Cut: cut, Harness: harness,
		Shell:  t.isIdleShell(pid) || t.isShell(pid) && t.hasChild(pid),
		Helper: hasParent && !t.harnesses[parent] && !t.isShell(parent),
	}
}

// readArguments returns at least one argument, which is empty if the process shows none.
func readArguments(pid int) (args []string, cut bool) {
	var text []byte
	if file, err := os.Open("/proc/" + strconv.Itoa(pid) + "/cmdline"); err == nil {
		defer file.Close()
		text, _ = io.ReadAll(io.LimitReader(file, maxCommandLine))
	}
	return strings.Split(strings.TrimRight(string(text), "\x00"), "\x00"), len(text) == maxCommandLine
}
