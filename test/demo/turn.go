package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/background"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
	"github.com/turnstead/turnstead/test/launch"
	"github.com/turnstead/turnstead/test/model"
)

const (
	session = "demo"

	// The model holds its third call until the demo has seen a savepoint of the first two steps.
	prompt = `Write hello.sh, and run it twice.
@tool Write {"file_path": "/workspace/hello.sh", "content": "#!/bin/sh\necho \"Hello from the $1 run\" | tee -a log\n"}
@run chmod +x hello.sh && ./hello.sh first
@hold savepoint
@run ./hello.sh second && sleep 5
@run cat log
@say I wrote hello.sh and ran it twice.`

	// These are in the lines that `turnstead run` prints for the end of step 2, and for the start of step 3.
	firstRunEnded   = "Hello from the first run"
	secondRunBegins = "./hello.sh second"

	// patience only keeps a broken demo from hanging.
	patience = 3 * time.Minute
)

// turn is the demo's one run, whose container is destroyed during its third step.
type turn struct {
	url       string
	api       *client.Client
	model     *model.Model
	namespace string

	// runID is set once the run has a savepoint.
	runID     string
	destroyed bool
}

// show runs the turn through the command line, and fails unless it has gone as the demo says.
func (t *turn) show(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	step("Claude Code starts a turn of four steps, with max_resumes: 1")
	fmt.Printf("$ turnstead run --session %s '%s'\n\n", session, strings.ReplaceAll(prompt, "\n", "\n    "))
	cmd := t.command(ctx, "run", "--session", session, prompt)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		fmt.Println(lines.Text())
		if err := t.actOn(ctx, lines.Text()); err != nil {
			cancel()
			_ = cmd.Wait()
			return err
		}
	}
	if err := cmd.Wait(); err != nil {
		return err
	}
	return t.showSteps(ctx)
}

func (t *turn) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, append([]string{name, "--server", t.url}, args...)...)
	cmd.Env = launch.Environment()
	return cmd
}

// actOn goes by the command's output, so that the demo's own lines appear in their place.
func (t *turn) actOn(ctx context.Context, line string) error {
	switch {
	case t.runID == "" && strings.Contains(line, firstRunEnded):
		return t.showSavepoint(ctx)
	case !t.destroyed && strings.Contains(line, secondRunBegins):
		return t.destroyContainer(ctx)
	}
	return nil
}

func (t *turn) showSavepoint(ctx context.Context) error {
	step("While the model thinks, the run takes a savepoint of its files and conversation")
	listed, err := t.api.Runs.ListRuns(ctx, &apiv1.ListRunsRequest{SessionId: session})
	if err != nil {
		return err
	}
	t.runID = listed.GetRuns()[0].GetId()
	for {
		log, err := t.readLog(ctx)
		if err == nil && log != "" {
			break
		}
		if !background.Sleep(ctx, 100*time.Millisecond) {
			return errors.Join(errors.New("no savepoint has the first two steps"), err)
		}
	}
	args := []string{session, "--run", t.runID, "--name-status"}
	fmt.Printf("$ turnstead diff %s\n", strings.Join(args, " "))
	diff := t.command(ctx, "diff", args...)
	diff.Stdout = os.Stdout
	diff.Stderr = os.Stderr
	if err := diff.Run(); err != nil {
		return err
	}
	step("The turn goes on")
	t.model.Release("savepoint")
	return nil
}

// readLog reads the script's log from the run's savepoint, or from its checkpoint once it has completed.
func (t *turn) readLog(ctx context.Context) (string, error) {
	var log strings.Builder
	err := t.api.ReadFile(ctx, &apiv1.ReadFileRequest{SessionId: session, RunId: t.runID, Path: "log"}, &log)
	return log.String(), err
}

func (t *turn) destroyContainer(ctx context.Context) error {
	step("Destroying the container in the middle of that step, as `docker rm -f` would")
	t.destroyed = true
	removed, err := launch.RemoveContainers(ctx, t.namespace)
	if err != nil || len(removed) != 1 {
		return errors.Join(err, fmt.Errorf("found %d containers, not one", len(removed)))
	}
	fmt.Printf("removed %s\n\n", removed[0])
	return nil
}

// showSteps counts how often each tool call was started, as the run has recorded them.
func (t *turn) showSteps(ctx context.Context) error {
	run, err := t.api.Runs.GetRun(ctx, &apiv1.GetRunRequest{RunId: t.runID})
	if err != nil {
		return err
	}
	var starts []int
	previous := ""
	for _, call := range run.GetToolCalls() {
		if call.GetArguments() != previous {
			starts = append(starts, 0)
		}
		starts[len(starts)-1]++
		previous = call.GetArguments()
	}
	step("How often each step was started")
	for i, times := range starts {
		fmt.Printf("step %d: %d\n", i+1, times)
	}
	log, err := t.readLog(ctx)
	if err != nil {
		return err
	}
	if !slices.Equal(starts, []int{1, 1, 2, 1}) || strings.Count(log, "\n") != 2 {
		return fmt.Errorf("only step 3 was to be repeated, and the log was to have two lines, but it is %q", log)
	}
	fmt.Println("\nThe same run completed in a new container, and repeated only the step after its savepoint.")
	return nil
}
