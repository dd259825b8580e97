package execution

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/runs"
)

// plan is what an execution is to run. Once a turn has begun it stays as it
// began, whatever is edited or deleted afterwards.
type plan struct {
	// agent gives the settings of the computer and of its checkpoint. It is an
	// agent, a team's leader with its members, or a stand-in for a workflow.
	agent *configv1.AgentSpec
	// workflow is nil for a run of one turn. A command in a workflow's session is such a run.
	workflow   *configv1.Workflow
	maxResumes int32
	// secrets are those of the component and of all its agents. They are known only before the first turn.
	secrets []string
}

// choosePlan resolves the run's component, or reads what an earlier holder resolved.
func (x *execution) choosePlan(ctx context.Context) (plan, error) {
	p, err := x.findComponent(ctx)
	// A command that has started is never run again.
	if x.claimed.Submission.GetCommand() == nil {
		p.maxResumes = p.agent.GetMaxResumes()
	}
	return p, err
}

func (x *execution) findComponent(ctx context.Context) (plan, error) {
	submission := x.claimed.Submission
	isWorkflow := runs.ComponentType(submission) == component.WorkflowType && submission.GetCommand() == nil
	if x.begun() && isWorkflow {
		start, err := x.recordedTurn(ctx, 0)
		if err != nil {
			return plan{}, err
		}
		return planOfWorkflow(start.GetWorkflow(), true), nil
	}
	if x.begun() {
		return plan{agent: x.claimed.Agent}, nil
	}

	var resolved component.Component
	err := persist(ctx, func() (err error) {
		resolved, err = x.Resolver.Resolve(ctx, x.source())
		return err
	})
	if err != nil {
		return plan{}, err
	}
	if agent, ok := resolved.(*configv1.AgentSpec); ok {
		if id := x.claimed.Preparation.GetConversationOf(); id != "" {
			// The guest and the checkpoints know a conversation by its agent's id.
			agent = proto.CloneOf(agent)
			agent.Id = id
		}
		return plan{agent: agent, secrets: secretsOf(agent)}, nil
	}
	return planOfWorkflow(resolved.(*configv1.Workflow), isWorkflow), nil
}

// planOfWorkflow is for a run in a workflow's session, which takes its steps or is a single command.
func planOfWorkflow(w *configv1.Workflow, takesSteps bool) plan {
	p := plan{agent: standIn(w), secrets: secretsOf(w)}
	p.agent.Secrets = w.GetSecrets()
	p.agent.Setup = w.GetSetup()
	if takesSteps {
		p.workflow = w
	}
	return p
}

func (x *execution) source() resolver.Run {
	return resolver.Run{ComponentID: x.claimed.AgentID, UserID: x.claimed.UserID, Submission: x.claimed.Submission}
}

// standIn takes the place of an agent where there is none. It has no harness, so no model call is relayed for it.
func standIn(c component.Component) *configv1.AgentSpec {
	return &configv1.AgentSpec{
		Id: c.GetId(), Sandbox: c.GetSandbox(), WarmComputerSeconds: new(c.GetWarmComputerSeconds()), StrictPersistence: new(true),
		SavepointSeconds: new(c.GetSavepointSeconds()), MaxResumes: c.GetMaxResumes(),
	}
}

// lostComputer ends a holder's work on an execution that may go on in another computer.
type lostComputer struct {
	error
	maxResumes int32
}

func (e *lostComputer) Unwrap() error { return e.error }

// offerResume marks the loss of the computer as one that the run may outlast, if the plan allows any resume.
func (p plan) offerResume(err error) error {
	if err == nil || p.maxResumes == 0 || !isLoss(explain(err)) {
		return err
	}
	return &lostComputer{error: err, maxResumes: p.maxResumes}
}
