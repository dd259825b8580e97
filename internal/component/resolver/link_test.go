package resolver_test

import (
	"testing"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/resolver"
	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
)

func TestAGroupHasOneSetOfSavepointSettings(t *testing.T) {
	cfg, err := config.Parse("test.yaml", []byte(`
agents:
  - {id: never, harness: claude, savepoint_seconds: 0}
  - {id: often, harness: claude, savepoint_seconds: 5, max_resumes: 1}
  - {id: seldom, harness: claude, savepoint_seconds: 60, max_resumes: 3}
teams:
  - {id: led, leader: seldom, members: [often]}
  - {id: told, leader: seldom, members: [often], savepoint_seconds: 0, max_resumes: 0}
workflows:
  - {id: mixed, steps: [{agent: never}, {agent: often}, {agent: seldom}]}
  - {id: unsaved, steps: [{agent: never}]}
  - {id: own, savepoint_seconds: 20, max_resumes: 0, steps: [{agent: often}]}
  - {id: commands, steps: [{command: make}]}
`))
	if err != nil {
		t.Fatal(err)
	}
	type settings interface {
		GetSavepointSeconds() float64
		GetMaxResumes() int32
	}
	for _, test := range []struct {
		id, kind string
		seconds  float64
		resumes  int32
	}{
		{"led", "team", 60, 3},
		{"told", "team", 0, 0},
		{"mixed", "workflow", 5, 3},
		{"unsaved", "workflow", 0, 0},
		{"own", "workflow", 20, 0},
		{"commands", "workflow", component.DefaultSavepointSeconds, 0},
	} {
		submission := &storedv1.Submission{Scope: &storedv1.Scope{ComponentType: test.kind}}
		resolved, err := resolver.Resolver{Config: cfg}.Resolve(t.Context(), resolver.Run{ComponentID: test.id, Submission: submission})
		if err != nil {
			t.Fatal(err)
		}
		all := []settings{resolved.(settings)}
		if workflow, ok := resolved.(*configv1.Workflow); ok {
			for _, agent := range workflow.GetAgents() {
				all = append(all, agent)
			}
		}
		for _, got := range all {
			if got.GetSavepointSeconds() != test.seconds || got.GetMaxResumes() != test.resumes {
				t.Errorf("%s: got %v seconds and %d resumes", test.id, got.GetSavepointSeconds(), got.GetMaxResumes())
			}
		}
	}
}
