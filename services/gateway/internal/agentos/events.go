package agentos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/sse"
)

// frame is one message of a stream or a socket. Only a run's own events have an index.
type frame struct {
	name   string
	index  *int32
	fields object
	// last is set on the event with which a stream ends.
	last bool
}

type sender func(frame) error

// controlFrame is a frame about the stream or the socket, which is not one of the run's events.
func controlFrame(name string, fields object) frame { return frame{name: name, fields: fields} }

func (f frame) marshal() ([]byte, error) {
	o := object{"event": f.name}
	maps.Copy(o, f.fields)
	if f.index != nil {
		o["event_index"] = *f.index
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(o)
	// Python clients also split lines at U+0085, which Go leaves unescaped.
	return bytes.ReplaceAll(bytes.TrimSpace(data.Bytes()), []byte("\u0085"), []byte(`\u0085`)), err
}

func sendTo(stream *sse.Stream) sender {
	return func(f frame) error {
		data, err := f.marshal()
		if err != nil {
			return err
		}
		return stream.Send(f.name, f.index, data)
	}
}

// firstFrame names the run before it starts, or announces the replay of one that an idempotency key found ended.
func firstFrame(run *apiv1.Run) frame {
	if isStopped(run) {
		return replay(run, -1)
	}
	return controlFrame("queued", object{"run_id": run.GetId(), "session_id": run.GetSessionId()})
}

// isStopped reports whether a run has ended or is paused, so that a stream of it only replays stored events.
func isStopped(run *apiv1.Run) bool {
	return run.GetEndTime() != nil || run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED
}

func replay(run *apiv1.Run, last int32) frame {
	missed := max(0, run.GetEventCount()-last-1)
	return controlFrame("replay", object{
		"run_id": run.GetId(), "status": runStatuses[run.GetStatus()], "total_events": missed, "total_buffered": run.GetEventCount(),
		"last_event_index_requested": last, "message": fmt.Sprintf("Replaying %d events.", missed),
	})
}

// resume sends the events after last, behind the frames that say where the run stands.
func (s *server) resume(ctx context.Context, run *apiv1.Run, last int32, send sender) {
	if isStopped(run) {
		s.tail(ctx, run, last, replay(run, last), send)
		return
	}
	count := run.GetEventCount()
	subscribed := controlFrame("subscribed", object{"run_id": run.GetId(), "status": "running", "current_event_count": count, "message": "Following the live run."})
	missed := count - last - 1
	if missed <= 0 {
		s.tail(ctx, run, last, subscribed, send)
		return
	}
	s.tail(ctx, run, last, controlFrame("catch_up", object{
		"run_id": run.GetId(), "status": "running", "missed_events": missed, "current_event_count": count,
		"message": fmt.Sprintf("Catching up on %d events.", missed),
	}), func(f frame) error {
		if err := send(f); err != nil || f.index == nil || *f.index != count-1 {
			return err
		}
		return send(subscribed)
	})
}

// tail sends first, and then the run's events after last.
func (s *server) tail(ctx context.Context, run *apiv1.Run, last int32, first frame, send sender) {
	if send(first) == nil && (!isStopped(run) || last < run.GetEventCount()-1) {
		s.stream(ctx, run, last+1, send)
	}
}

// stream sends the run's events from next, until it ends or pauses.
func (s *server) stream(ctx context.Context, run *apiv1.Run, next int32, send sender) {
	err := s.forward(ctx, run, next, send)
	if failure.Is(err, failure.EventsExpired) {
		// Retention keeps a run's last event, which says how it ended.
		err = s.forward(ctx, run, run.GetEventCount()-1, send)
	}
	if err != nil && ctx.Err() == nil {
		_ = send(controlFrame("stream_expired", object{
			"run_id": run.GetId(), "status": runStatuses[run.GetStatus()],
			"message": fmt.Sprintf("The stream was cut (%s). Resume it from the last event_index, or poll the run.", errorText(err)["error"]),
		}))
	}
}

func (s *server) forward(ctx context.Context, run *apiv1.Run, next int32, send sender) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := s.runs.WatchRun(ctx, &apiv1.WatchRunRequest{RunId: run.GetId(), StartIndex: next})
	if err != nil {
		return err
	}
	for {
		event, err := events.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := send(translate(run, event)); err != nil {
			return err
		}
		// A pause that had been answered before this stream began does not end it. One that
		// was open then need not be the last event, since a paused run can be sent messages.
		paused := event.GetPaused() != nil || run.GetStatus() == apiv1.RunStatus_RUN_STATUS_PAUSED
		if paused && event.GetIndex() >= run.GetEventCount()-1 {
			return nil
		}
	}
}
