package guest

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

// slowToDie is a workload that takes longer to end than a leader takes to notice.
type slowToDie struct {
	harness.Starter
	killed func()
}

func (p slowToDie) Settle([]int) error {
	p.killed()
	time.Sleep(3 * killPause)
	return nil
}

type dyingHarness struct{ harness.Harness }

func (dyingHarness) Run(harness.Turn, *harness.Output) (harness.Outcome, error) {
	return harness.Outcome{}, errors.New("it died")
}

func TestMemberIsBlamedForTheEndOfItsLeader(t *testing.T) {
	killed := make(chan struct{})
	g := newGuest(machine{
		workspace: t.TempDir(), runtime: t.TempDir(), processes: slowToDie{killed: sync.OnceFunc(func() { close(killed) })},
		drivers: map[string]harness.Driver{"dying": func(harness.Place) harness.Harness { return dyingHarness{} }},
	})
	_, err := g.Enrol(t.Context(), &guestv1.EnrolRequest{Secret: []byte("s"), ProtocolVersion: layout.ProtocolVersion})
	check(t, err)
	member := &configv1.AgentSpec{Id: "m", Harness: "dying"}
	req := &guestv1.StartTurnRequest{Agent: &configv1.AgentSpec{Members: []*configv1.AgentSpec{member}}}
	members := g.gather(req, &exchange{}, &tally{emit: func(*apiv1.RunEvent) {}})
	go members.delegate(t.Context(), member, "task")
	<-killed
	if _, err := members.dismiss(true); err == nil || !strings.Contains(err.Error(), "member m: ") {
		t.Errorf("the team's failure is %v", err)
	}
}
