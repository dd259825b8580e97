package execution

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/platform/failpoint"
	"github.com/turnstead/turnstead/internal/runs"
	"github.com/turnstead/turnstead/services/coordinator/internal/computers"
)

// runSingleTurn takes the one turn of an agent, a team, a command or a push.
func (x *execution) runSingleTurn(ctx context.Context, p plan, at *site) (work, error) {
	var done work
	t, err := x.singleTurn(p)
	if err != nil {
		return done, err
	}
	t.number = 1
	// A compaction begins no conversation where there is none.
	if t.command == nil && (!t.compact || x.claimed.Conversations[p.agent.GetId()] != "") {
		done.promptedAgents = []string{p.agent.GetId()}
	}
	if !x.begun() {
		if err := x.announceSingleTurn(ctx, t, at.computer); err != nil {
			return done, err
		}
	}
	t.earlierContent = x.claimed.Resumption.GetContent()
	f := x.newFollower(at, x.newOrigin().fit(t))
	report, err := f.take(ctx)
	done.report = report
	done.turns = []*follower{f}
	return done, err
}

func (x *execution) singleTurn(p plan) (turn, error) {
	submission := x.claimed.Submission
	if submission.GetPush() != nil {
		return x.pushTurn(p, submission.GetPush())
	}
	t := turn{agent: withRemotes(p.agent, x.claimed.Preparation.GetSources()), attach: true}
	if submission.GetCommand() != nil {
		t.command = proto.CloneOf(submission.GetCommand())
		t.command.Script = submission.GetMessage()
	} else {
		t.prompt = submission.GetMessage()
		t.compact = submission.GetCompact()
		t.outputSchema = submission.GetOutputSchema()
	}
	return t, nil
}

func (x *execution) announceSingleTurn(ctx context.Context, t turn, computer *computers.Computer) error {
	return persist(ctx, func() error {
		if err := failpoint.Reach(ctx, failpoint.Begin, x.claimed.SessionID); err != nil {
			return err
		}
		return x.Holder.BeginTurn(ctx, x.lease, runs.Turn{Number: t.number, Agent: t.agent, Incarnation: computer.Incarnation(), Resumed: computer.Warm()})
	})
}
