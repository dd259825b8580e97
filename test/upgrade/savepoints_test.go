//go:build integration

package upgrade

import (
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/test/model"
)

// Fixtures hold both of these, so neither may change.
const (
	unfinishedWork = "saved on the way"
	sentMessage    = "Sent before the run failed."
)

// leaveUnfinished returns the id of a failed run that has a savepoint, and a message that this lacks.
func (in *installation) leaveUnfinished(agent string) string {
	session := agent + "-unfinished"
	run := in.submit(&apiv1.CreateRunRequest{
		AgentId: agent, SessionId: session, UserId: "user-1",
		Message: "@run echo " + unfinishedWork + " > work.txt\n@hold " + session + "\n@status 400",
	})
	<-in.model.Held(session)
	_, err := in.Send(in.t.Context(), &apiv1.SendMessageRequest{RunId: run.GetId(), Message: sentMessage})
	must(in.t, err)
	in.model.Release(session)
	return in.await(run.GetId(), apiv1.RunStatus_RUN_STATUS_FAILED).GetId()
}

// wantToResume goes on from such a run.
func (in *installation) wantToResume(id string) {
	marker := "Going on from " + id
	run, err := in.Resume(in.t.Context(), &apiv1.ResumeRunRequest{RunId: id, Message: marker + "\n@run cat work.txt"})
	must(in.t, err)
	if got := in.await(run.GetId(), apiv1.RunStatus_RUN_STATUS_COMPLETED).GetContent(); got != unfinishedWork {
		in.t.Errorf("the resumed run answered %q, want %q", got, unfinishedWork)
	}
	var last model.Request
	for _, request := range in.model.Requests() {
		if request.Count(marker) > 0 {
			last = request
		}
	}
	if got := last.Count(sentMessage); got != 1 {
		in.t.Errorf("the model was given the sent message %d times", got)
	}
}
