package workload

import (
	"errors"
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
