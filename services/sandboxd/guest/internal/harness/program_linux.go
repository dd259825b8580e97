package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/jsonclip"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/readonly"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/workload"
)

// Object is a JSON object on its way to a harness.
type Object = map[string]any

// Launch is all that a program is started with. A live one whose Launch differs
// from a turn's is started again.
type Launch struct {
	Argv, Env []string
	// Files are written to Place.State, which is emptied first.
	Files map[string]string
	// Saved is the directory in Place.State that is a link into Place.Conversations.
	Saved string
	// ReadOnly keeps the program and its children from writing to the workspace.
	ReadOnly bool
}

// Program is a harness's process, which speaks one JSON value a line.
type Program struct {
	*workload.Process
	*jsonclip.Reader

	mu sync.Mutex
	// written is closed once the latest message has been written.
	written chan struct{}
}

// Launch starts a program in the workspace.
func (p Place) Launch(l Launch) (*Program, error) {
	// Only the conversations lie in the saved directory; keys and caches stay outside it.
	saved := filepath.Join(p.Conversations, l.Saved)
	err := cmp.Or(os.RemoveAll(p.State), os.MkdirAll(p.State, 0o700), os.MkdirAll(saved, 0o700), os.Symlink(saved, filepath.Join(p.State, l.Saved)))
	for name, content := range l.Files {
		file := filepath.Join(p.State, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
	}
	if err != nil {
		return nil, failure.New(failure.HarnessFailed, "the directory of %s could not be prepared (%v); send the message again", l.Argv[0], err)
	}
	path, err := exec.LookPath(l.Argv[0])
	if err != nil {
		return nil, failure.New(failure.GuestIncompatible, "the image has no `%s` on its PATH; make it with `turnstead image build`", l.Argv[0])
	}
	argv := l.Argv
	if l.ReadOnly {
		argv = readonly.Command(path, argv[1:])
	}
	process, err := p.Start(p.Workspace, p.EnvWith(l.Env...), argv)
	if err != nil {
		return nil, err
	}
	program := &Program{Process: process, Reader: jsonclip.NewReader(process.Stdout, LineLimits), written: make(chan struct{})}
	close(program.written)
	return program, nil
}

// Live reports whether there is a program, and it has not ended.
func (p *Program) Live() bool { return p != nil && p.Alive() }

// Send writes in order and in the background, since the program may be waiting to
// be read. A write fails only if the program has ended, which Line reports.
func (p *Program) Send(message Object) {
	p.mu.Lock()
	defer p.mu.Unlock()
	previous := p.written
	written := make(chan struct{})
	p.written = written
	go func() {
		defer close(written)
		<-previous
		_ = json.NewEncoder(p.Stdin).Encode(message)
	}()
}

// Decode is json.Unmarshal, but skips a field of an unexpected type. Different kinds
// of line use the same field names for different things.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// TranscriptSize is where the next turn's lines will begin.
func TranscriptSize(path string) (int64, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return 0, Unresumable("the conversation's transcript is missing, or belongs to another harness")
	}
	return info.Size(), nil
}

// TranscriptHolds reports whether the lines from offset on are whole, and idOf
// finds each of the ids among them. Harnesses report success even if they could not write.
func TranscriptHolds[Entry any](path string, offset int64, ids []string, idOf func(Entry) string) bool {
	missing := slices.Clone(ids)
	whole := ReadTranscript(path, offset, func(entry Entry) {
		missing = slices.DeleteFunc(missing, func(id string) bool { return id == idOf(entry) })
	})
	return whole && len(missing) == 0
}

// ReadTranscript visits the lines from offset on, and reports whether they are whole. A new transcript may not exist yet.
func ReadTranscript[Entry any](path string, offset int64, visit func(Entry)) (whole bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return offset == 0 && errors.Is(err, os.ErrNotExist)
	}
	defer file.Close()
	// This also refuses a FIFO that the workload has put in the transcript's place.
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return false
	}
	lines := jsonclip.NewReader(file, jsonclip.Limits{String: 256, Total: 64 << 10})
	for {
		line, _, err := lines.Line()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		var entry Entry
		if line != nil && Decode(line, &entry) != nil {
			return false
		}
		visit(entry)
	}
}
