// Package untrusted checks what a guest sends, before any other service sees it.
package untrusted

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxMessage holds a batch of events, the content, the last message and the structured output.
	maxMessage  = 4*layout.MaxContent + layout.MaxField
	maxWarnings = 32
	maxStamp    = 128
	// maxCount is far above any real usage, and far below an overflow of its sums.
	maxCount = 1 << 40
)

// Conn bounds the memory that one answer over conn can cost. A call's own options can lower the bound.
func Conn(conn grpc.ClientConnInterface) grpc.ClientConnInterface { return boundedConn{conn} }

type boundedConn struct{ conn grpc.ClientConnInterface }

var bounds = []grpc.CallOption{grpc.MaxCallRecvMsgSize(maxMessage), grpc.ForceCodec(codec{})}

func (c boundedConn) Invoke(ctx context.Context, method string, args, reply any, opts ...grpc.CallOption) error {
	return c.conn.Invoke(ctx, method, args, reply, slices.Concat(bounds, opts)...)
}

func (c boundedConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	return c.conn.NewStream(ctx, desc, method, slices.Concat(bounds, opts)...)
}

// Violation is the failure for a guest that has broken its contract.
func Violation(what string) error {
	return failure.New(failure.ComputerFailed, "the guest sent %s; send the message again, and if this repeats run `turnstead image build`", what)
}

// Failure returns a guest's failure with a reason that a guest may give, and a
// message that is short and printable.
func Failure(e *failure.Error) *failure.Error {
	// A guest reports the relay's refusals as the model's errors. The one for a spent budget
	// gets its own reason here, so that it is the same with the guest of any release.
	if _, why, spent := strings.Cut(e.Message, layout.BudgetMarker); spent {
		return failure.New(failure.BudgetExceeded, "%s", Note(why))
	}
	clean := &failure.Error{Reason: e.Reason, Message: Note(e.Message), Retryable: e.Retryable}
	switch e.Reason {
	case failure.CheckpointDamaged, failure.CheckpointFailed, failure.CheckpointTooLarge,
		failure.ComputerFailed, failure.ComputerLost, failure.GuestIncompatible, failure.HarnessFailed,
		failure.ModelError, failure.NativeStateMissing, failure.OutOfMemory, failure.OutOfProcesses, failure.WorkspaceFull,
		failure.Timeout, failure.LimitReached, failure.InvalidOutput, failure.InvalidArgument, failure.InvalidState, failure.LeaseLost,
		failure.InternalError, failure.ModelRefused, failure.TooLarge, failure.CloneFailed, failure.PushFailed:
	default:
		clean.Reason = failure.HarnessFailed
	}
	return clean
}

// Note makes a text from outside short and printable.
func Note(text string) string {
	return truncate.Bytes(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, truncate.Bytes(text, layout.MaxNote)), layout.MaxNote)
}

// ID checks an incarnation or a conversation's id, which may be empty.
func ID(id string) error {
	if len(id) > layout.MaxName || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Violation("a malformed id")
	}
	return nil
}

// Root checks a root hash, which may be empty.
func Root(root []byte) error {
	if len(root) != 0 && len(root) != sha256.Size {
		return Violation("a malformed hash")
	}
	return nil
}

// Stamp checks the stamp of a disk, which may be empty. Only a guest reads what is in it.
func Stamp(stamp []byte) error {
	if len(stamp) > maxStamp {
		return Violation("a stamp that is too long")
	}
	return nil
}

// Capture checks and cleans one message of a capture.
func Capture(m *guestv1.CaptureResponse) error {
	if len(m.GetData()) > layout.MaxContent {
		return Violation("a piece of a checkpoint that is too large")
	}
	if cut := m.GetCut(); cut.GetSeq() < 0 || cut.GetStep() < 0 || cut.GetMessages() < 0 {
		return Violation("a malformed savepoint")
	}
	if err := Stamp(m.GetStamp()); err != nil {
		return err
	}
	m.Warnings = m.Warnings[:min(len(m.Warnings), maxWarnings)]
	for i, warning := range m.Warnings {
		m.Warnings[i] = Note(warning)
	}
	return Root(m.GetRoot())
}

// Batch checks and cleans a message of a turn, which must follow the event numbered after.
// A message that brings nothing else is a heartbeat.
func Batch(m *guestv1.WatchTurnResponse, after int64) error {
	if m.GetFirstSeq() != after+1 {
		return Violation("events out of order")
	}
	size := 0
	for i, event := range m.GetEvents() {
		if !validEvent(event) || ID(event.GetAgentId()) != nil {
			return Violation("a malformed event")
		}
		m.Events[i] = &apiv1.RunEvent{AgentId: event.GetAgentId(), Kind: event.GetKind()}
		size += proto.Size(m.Events[i])
	}
	if size > layout.MaxContent || len(m.GetEvents()) > layout.MaxBatch {
		return Violation("too many events at once")
	}
	result := m.GetResult()
	if calls := m.GetAwaitingApproval(); len(calls) > 0 && (result != nil || !validApprovalRequests(calls)) {
		return Violation("a malformed request for approval")
	}
	if !validResult(result) || !validGitResult(result) {
		return Violation("a malformed result")
	}
	if result.GetFailure() != nil {
		result.Failure = Failure(failure.FromProto(result.GetFailure())).Proto()
	}
	return ID(result.GetConversationId())
}

func validApprovalRequests(calls []*apiv1.ToolCall) bool {
	seen := map[string]bool{"": true}
	for _, call := range calls {
		if seen[call.GetId()] || ID(call.GetId()) != nil || !validCall(call) || call.GetResult() != "" {
			return false
		}
		seen[call.GetId()] = true
	}
	return len(calls) <= layout.MaxAwaiting
}

func validResult(r *guestv1.TurnResult) bool {
	answer := r.GetStructuredOutput()
	return max(len(r.GetContent()), len(r.GetLastMessage()), len(answer)) <= layout.MaxContent && validUsage(r.GetUsage()) && r.GetMessages() >= 0 &&
		slices.Contains([]string{"", "interrupted", "max_turns", "max_budget", "max_tokens"}, r.GetStopReason()) &&
		(answer == "" || json.Valid([]byte(answer))) && r.GetExitCode() >= 0 && r.GetExitCode() <= math.MaxUint8
}

// commitID matches an id by either of git's hashes, or none.
var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})?$`)

func validGitResult(r *guestv1.TurnResult) bool {
	for _, source := range r.GetCloned().GetSources() {
		if !commitID.MatchString(source.GetCommit()) || len(source.GetBranch()) > layout.MaxName || Note(source.GetBranch()) != source.GetBranch() {
			return false
		}
	}
	return commitID.MatchString(r.GetPushedCommit()) && Root(r.GetCloned().GetFilesHash()) == nil
}

// validEvent admits only the kinds that a turn has. A guest must not end its own run.
func validEvent(event *apiv1.RunEvent) bool {
	switch kind := event.GetKind().(type) {
	case *apiv1.RunEvent_Text:
		return len(kind.Text.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_Reasoning:
		return len(kind.Reasoning.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_TextRetracted:
		return len(kind.TextRetracted.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_Warning:
		kind.Warning = &apiv1.Text{Text: Note(kind.Warning.GetText())}
		return true
	case *apiv1.RunEvent_ToolStarted:
		return validCall(kind.ToolStarted)
	case *apiv1.RunEvent_ToolCompleted:
		return validCall(kind.ToolCompleted)
	case *apiv1.RunEvent_Output:
		return len(kind.Output.GetData()) <= layout.MaxField
	case *apiv1.RunEvent_Preparing:
		return ID(kind.Preparing.GetStage()) == nil && len(kind.Preparing.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_Usage:
		return event.GetAgentId() == "" && validUsage(kind.Usage)
	case *apiv1.RunEvent_Waiting:
		if kind.Waiting == nil {
			return false
		}
		kind.Waiting.Cause = Note(kind.Waiting.GetCause())
		return inRange(kind.Waiting.GetWaitSeconds()) && inRange(kind.Waiting.GetRemainingSeconds()) && inRange(float64(kind.Waiting.GetStatus()))
	case *apiv1.RunEvent_MemberStarted:
		return event.GetAgentId() != "" && len(kind.MemberStarted.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_MemberCompleted:
		return event.GetAgentId() != "" && len(kind.MemberCompleted.GetText()) <= layout.MaxField
	case *apiv1.RunEvent_Started, *apiv1.RunEvent_Requeued, *apiv1.RunEvent_Completed, *apiv1.RunEvent_Failed,
		*apiv1.RunEvent_Cancelled, *apiv1.RunEvent_Paused, *apiv1.RunEvent_Continued, *apiv1.RunEvent_StepStarted,
		*apiv1.RunEvent_StepOutput, *apiv1.RunEvent_StepCompleted, *apiv1.RunEvent_MessageSent, *apiv1.RunEvent_Resumed:
		// Only the services make these.
		return false
	}
	return false
}

func validCall(call *apiv1.ToolCall) bool {
	arguments := call.GetArguments()
	return max(len(call.GetId()), len(call.GetName()), len(call.GetLike())) <= layout.MaxName && !strings.ContainsRune(call.GetLike(), 0) &&
		slices.Contains([]string{"", apiv1.AwaitsApproval, apiv1.AwaitsResult, apiv1.AwaitsAnswer, apiv1.AwaitsPlan}, call.GetAwaits()) &&
		max(len(arguments), len(call.GetResult())) <= layout.MaxField &&
		strings.HasPrefix(arguments, "{") && json.Valid([]byte(arguments))
}

func validUsage(u *apiv1.Usage) bool {
	for _, n := range []int64{u.GetInputTokens(), u.GetOutputTokens(), u.GetCacheReadTokens(), u.GetCacheWriteTokens(), u.GetReasoningTokens()} {
		if n < 0 || n > maxCount {
			return false
		}
	}
	for model, part := range u.GetByModel() {
		hasOnlyCounts := len(part.GetModels()) == 0 && len(part.GetByModel()) == 0
		if ID(model) != nil || !hasOnlyCounts || !validUsage(part) {
			return false
		}
	}
	isMalformed := func(model string) bool { return ID(model) != nil }
	return inRange(u.GetCostUsd()) && max(len(u.GetModels()), len(u.GetByModel())) <= layout.MaxModels && !slices.ContainsFunc(u.GetModels(), isMalformed)
}

// inRange refuses NaN too, for which every comparison is false.
func inRange(n float64) bool { return n >= 0 && n <= maxCount }
