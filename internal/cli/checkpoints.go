package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const verifyProgressEvery = 2 * time.Second

func newCheckpoints() *cobra.Command {
	return parent("checkpoints", "Look after the checkpoint store", remoteCommand(&cobra.Command{
		Use: "verify [SESSION]", Short: "Re-read the checkpoints of one session or all, and name what is damaged", Args: argCount(0, 1),
	}, func(ctx context.Context, r *remote, args []string) error {
		req := &apiv1.VerifyCheckpointsRequest{}
		if len(args) > 0 {
			req.SessionId = args[0]
		}
		return r.verify(ctx, req)
	}))
}

func (r *remote) verify(ctx context.Context, req *apiv1.VerifyCheckpointsRequest) error {
	stream, err := r.Store.VerifyCheckpoints(ctx, req)
	if err != nil {
		return err
	}
	var progress *apiv1.VerifyProgress
	var packs, checkpoints int
	shown := time.Now()
	for {
		found, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		progress = found.GetProgress()
		packs += len(found.GetDamagedPacks())
		checkpoints += len(found.GetDamagedCheckpoints())
		if err := r.printFindings(found); err != nil {
			return err
		}
		if time.Since(shown) >= verifyProgressEvery {
			shown = time.Now()
			printf(r.err, "%d of %d sessions, %s read\n", progress.GetSessions(), progress.GetTotalSessions(), humanSize(progress.GetBytes()))
		}
	}
	read := fmt.Sprintf("sessions: %d, checkpoints: %d, packs: %d, %s",
		progress.GetSessions(), progress.GetCheckpoints(), progress.GetPacks(), humanSize(progress.GetBytes()))
	if packs+checkpoints > 0 {
		return exitError{1, fmt.Sprintf("damaged packs: %d, damaged checkpoints: %d (read %s)", packs, checkpoints, read)}
	}
	printf(r.err, "nothing is damaged (read %s)\n", read)
	return nil
}

func (r *remote) printFindings(found *apiv1.VerifyCheckpointsResponse) error {
	if r.json {
		return printJSON(r.out, found)
	}
	for _, key := range found.GetRepairedPacks() {
		printf(r.out, "pack %s is whole again\n", printable(key))
	}
	for _, p := range found.GetDamagedPacks() {
		printf(r.out, "pack %s is damaged: %s\n", printable(p.GetKey()), printable(p.GetProblem()))
	}
	for _, c := range found.GetDamagedCheckpoints() {
		role := ""
		if c.GetRecoveryPoint() {
			role = ", the recovery point,"
		}
		printf(r.out, "checkpoint %s%s of session %s is damaged: %s\n", printable(c.GetCheckpointId()), role, printable(c.GetSessionId()), printable(c.GetProblem()))
	}
	return nil
}
