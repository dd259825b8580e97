package harness

import (
	"slices"
	"sync"
	"time"
)

// Trail is what a driver tells of a turn while it runs, so that the turn's transcript
// can be checked before its end. Its methods may be called from any goroutine.
type Trail struct {
	mu           sync.Mutex
	conversation string
	read         TranscriptReader
	// prompt and latest are the ids of the prompt, and of the latest tool result that the driver knows of.
	prompt, latest string
	started        bool
	toolRunning    bool
	asleepUntil    time.Time
}

// TranscriptReader gives found the id of each entry that the turn has added to its
// transcript. It reports whether all lines are whole, and whether a tool call lacks its result.
type TranscriptReader func(found func(id string)) (whole, callOpen bool)

// Written is what a transcript holds of a turn.
type Written struct {
	ConversationID string
	// Prompted says that it holds the prompt.
	Prompted bool
	// Sound says that its lines are whole, and if it holds the prompt, that it has all results too.
	Sound bool
	// CallOpen says that the result of a tool call is not there yet.
	CallOpen bool
	// Messages are those, of the ones that were asked for, that it holds.
	Messages []Message
}

// Begin says where the turn is written, and by which id its prompt is known there.
func (t *Trail) Begin(conversation, prompt string, read TranscriptReader) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.conversation = conversation
	t.prompt = prompt
	t.latest = ""
	t.read = read
}

// Start says that the program has taken up the prompt, and so can be interrupted.
func (t *Trail) Start() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started = true
}

// Started reports whether Start has been called.
func (t *Trail) Started() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.started
}

// Expect names the entry of the latest tool result.
func (t *Trail) Expect(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.latest = id
}

// SetToolRunning says whether a tool may be changing files, even while a model call is under way.
func (t *Trail) SetToolRunning(running bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.toolRunning = running
}

// ToolRunning returns what was last set.
func (t *Trail) ToolRunning() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.toolRunning
}

// Sleep says that the program waits on purpose, for this long from now.
func (t *Trail) Sleep(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asleepUntil = time.Now().Add(d)
}

// Asleep reports whether that time is still running.
func (t *Trail) Asleep() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Now().Before(t.asleepUntil)
}

// Read looks at the transcript as it is now, and for these messages in it. A harness takes
// messages in order, and Claude Code writes several as one entry with the id of the last.
// So a message that is found stands for those before it too.
func (t *Trail) Read(messages []Message) Written {
	t.mu.Lock()
	written := Written{ConversationID: t.conversation}
	read, prompt, latest := t.read, t.prompt, t.latest
	t.mu.Unlock()
	if read == nil {
		return Written{Sound: true}
	}
	hasLatest := latest == ""
	held := 0
	whole, callOpen := read(func(id string) {
		written.Prompted = written.Prompted || id == prompt
		hasLatest = hasLatest || id == latest
		held = max(held, 1+slices.IndexFunc(messages, func(m Message) bool { return m.ID == id }))
	})
	written.Messages = messages[:held]
	written.Sound = whole && hasLatest
	written.CallOpen = callOpen
	return written
}
