package cli

import (
	"bufio"
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/status"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// sendTimeout bounds the retries of a typed line, for which the end of the command waits.
const sendTimeout = 30 * time.Second

// keyboard is the only reader of the terminal while a run is followed. A typed
// line answers an open question if there is one, and is otherwise sent to the run.
type keyboard struct {
	remote *remote
	runID  string
	fd     int
	// ended is closed when no more lines will come, as after Ctrl-D.
	ended       chan struct{}
	stopReading context.CancelFunc
	// sending is held while a line is on its way to the run.
	sending sync.Mutex

	mu sync.Mutex
	// answers gets the next `wanted` lines, and has room for them all.
	answers chan string
	wanted  int
}

// listen reads the lines that are typed for a run, until close is called. It returns nil if stdin is no terminal.
func (r *remote) listen(ctx context.Context, runID string) *keyboard {
	file, ok := r.in.(*os.File)
	if !ok || !isTerminal(file) {
		return nil
	}
	reading, stop := context.WithCancel(ctx)
	k := &keyboard{remote: r, runID: runID, fd: int(file.Fd()), ended: make(chan struct{}), stopReading: stop}
	go func() {
		defer close(k.ended)
		for lines := bufio.NewScanner(terminalReader{reading, file, k.fd}); lines.Scan(); {
			line := strings.TrimSpace(strings.ToValidUTF8(lines.Text(), ""))
			if !k.answer(line) && line != "" {
				k.send(ctx, line)
			}
		}
	}()
	return k
}

// close stops reading. It waits for a line that is being sent, so that the user hears if it is refused.
func (k *keyboard) close() {
	if k == nil {
		return
	}
	k.stopReading()
	k.sending.Lock()
	defer k.sending.Unlock()
}

func (k *keyboard) inForeground() bool { return inForeground(k.fd) }

// expect reserves the next lines as answers, in place of any earlier reservation.
func (k *keyboard) expect(count int) <-chan string {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.answers = make(chan string, count)
	k.wanted = count
	return k.answers
}

// answer reports whether a question has taken the line.
func (k *keyboard) answer(line string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.wanted == 0 {
		return false
	}
	k.wanted--
	k.answers <- line
	return true
}

// send reports only a failure. A message that is accepted shows as an event of the run.
func (k *keyboard) send(ctx context.Context, line string) {
	k.sending.Lock()
	defer k.sending.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	_, err := k.remote.Send(ctx, &apiv1.SendMessageRequest{RunId: k.runID, Message: line})
	if err == nil {
		return
	}
	outcome := "was not delivered"
	if client.Reason(err) == "" {
		// Only a refusal has a reason. Without one, it may be just the answer that was lost.
		outcome = "may not have been delivered"
	}
	printf(k.remote.err, "Your message %q %s: %s\n", oneLine(line, 40), outcome, printable(status.Convert(err).Message()))
}
