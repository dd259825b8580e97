package workload

import (
	"errors"
	"maps"
	"testing"
)

func TestRefusesToSuperviseOutsideASandbox(t *testing.T) {
	if _, err := Supervise(); !errors.Is(err, ErrNotSandbox) {
		t.Errorf("got %v", err)
	}
}

func TestRefusesToSignalByUIDOutsideAMicroVM(t *testing.T) {
	if _, err := SuperviseMicroVM(); !errors.Is(err, ErrNotMicroVM) {
		t.Errorf("got %v", err)
	}
}

func TestRefusesToEndLeftoversOutsideASandbox(t *testing.T) {
	if _, err := new(Supervisor).EndLeftovers(0); !errors.Is(err, ErrNotSandbox) {
		t.Errorf("got %v", err)
	}
}

func TestLeftoversAreToldFromAHarnessesOwn(t *testing.T) {
	// The harness 10 lives, and the harness 20 has died.
	table := processTable{harnesses: map[int]bool{10: true, 20: true}, processes: map[int]processEntry{
		10: {name: "harness", parent: 1, session: 10},
		11: {name: "mcp-server", parent: 10, session: 10},
		12: {name: "its-browser", parent: 11, session: 12},
		13: {name: "background-shell", parent: 10, session: 13},
		14: {name: "its-job", parent: 13, session: 13},
		15: {name: "daemon", parent: 1, session: 15},
		21: {name: "orphaned-mcp-server", parent: 1, session: 20},
	}}
	got := map[int]int{}
	for _, pid := range table.leftovers() {
		got[pid], _ = table.origin(pid)
	}
	if want := map[int]int{13: 10, 14: 10, 15: 0}; !maps.Equal(got, want) {
		t.Errorf("the leftovers and their harnesses are %v, want %v", got, want)
	}
}
