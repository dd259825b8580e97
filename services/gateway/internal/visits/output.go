package visits

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/background"
)

// readTimeout is well above the time for which a guest keeps a call waiting for output.
const readTimeout = 20 * time.Second

// Follow passes on a program's output from an offset, and keeps it awake, until a shell exits, ctx ends or visit fails.
// While there is no computer, visit is called now and then with a nil piece. A preview's next computer is read from its start.
func (d *Directory) Follow(ctx context.Context, uid uuid.UUID, offset int64, visit func(Found, *guestv1.ReadOutputResponse) error) error {
	found, err := d.Use(ctx, uid)
	if err != nil {
		return err
	}
	defer d.KeepAwake(ctx, found)()
	computer := ""
	for {
		var visitErr error
		found, err := d.Await(ctx, uid, func(f Found) bool {
			if !f.HasProgram() {
				visitErr = visit(f, nil)
			}
			return f.HasProgram() || visitErr != nil
		})
		if err != nil {
			return err
		} else if visitErr != nil {
			return visitErr
		}
		if computer != "" && computer != found.Computer.Name {
			offset = 0
		}
		computer = found.Computer.Name
		piece, err := readOutput(ctx, found, offset)
		if err != nil {
			// Whether the computer is lost is for its holder to say.
			d.Forget(uid)
			if !background.Sleep(ctx, dialPause) {
				return ctx.Err()
			}
			continue
		}
		if err := visit(found, piece); err != nil || found.IsTerminal() && piece.ExitCode != nil {
			return err
		}
		offset = piece.GetNextOffset()
	}
}

func readOutput(ctx context.Context, found Found, offset int64) (*guestv1.ReadOutputResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return found.Program.ReadOutput(ctx, &guestv1.ReadOutputRequest{Fence: found.Fence(), Offset: offset, Wait: true})
}
