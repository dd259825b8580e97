package stack

import (
	"context"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
)

type panickingService struct{ closed bool }

func (*panickingService) Run(context.Context) error { panic("a bug") }

func (s *panickingService) Close() error {
	s.closed = true
	return nil
}

func TestAServiceThatPanicsIsReportedAndClosed(t *testing.T) {
	s := &Stack{failed: make(chan error, 1)}
	service := &panickingService{}
	s.run(t.Context(), Queue, service)
	if err := s.Wait(t.Context()); !failure.Is(err, failure.InternalError) {
		t.Errorf("Wait returned %v", err)
	}
	if err := s.Stop(); err != nil || !service.closed {
		t.Errorf("Stop returned %v; the service is closed: %v", err, service.closed)
	}
}
