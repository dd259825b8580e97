package failure

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
)

// Reason is a stable name for a kind of failure. docs/reference/errors.md lists them.
type Reason string

// Why a run fails.
const (
	AgentUnknown          Reason = "agent_unknown"
	BudgetExceeded        Reason = "budget_exceeded"
	CheckpointDamaged     Reason = "checkpoint_damaged"
	CheckpointFailed      Reason = "checkpoint_failed"
	CheckpointTooLarge    Reason = "checkpoint_too_large"
	CloneFailed           Reason = "clone_failed"
	ComponentDeleted      Reason = "component_deleted"
	ComponentInvalid      Reason = "component_invalid"
	ComputerEvicted       Reason = "computer_evicted"
	ComputerFailed        Reason = "computer_failed"
	ComputerLost          Reason = "computer_lost"
	ComputerUnschedulable Reason = "computer_unschedulable"
	FactoryFailed         Reason = "factory_failed"
	GuestIncompatible     Reason = "guest_incompatible"
	HarnessFailed         Reason = "harness_failed"
	ImageMissing          Reason = "image_missing"
	ImagePullFailed       Reason = "image_pull_failed"
	InternalError         Reason = "internal_error"
	InvalidOutput         Reason = "invalid_output"
	LimitReached          Reason = "limit_reached"
	PersistenceFailed     Reason = "persistence_failed"
	SecretMissing         Reason = "secret_missing"
	ModelError            Reason = "model_error"
	ModelKeyMissing       Reason = "model_key_missing"
	ModelRefused          Reason = "model_refused"
	NativeStateMissing    Reason = "native_state_missing"
	NotResumable          Reason = "not_resumable"
	OutOfMemory           Reason = "out_of_memory"
	OutOfProcesses        Reason = "out_of_processes"
	ProviderUnavailable   Reason = "provider_unavailable"
	PushFailed            Reason = "push_failed"
	SetupFailed           Reason = "setup_failed"
	Stalled               Reason = "stalled"
	StepFailed            Reason = "step_failed"
	Timeout               Reason = "timeout"
	TooManyAdoptions      Reason = "too_many_adoptions"
	WorkspaceFull         Reason = "workspace_full"
)

// Why a call is refused.
const (
	AgentNotFound       Reason = "agent_not_found"
	CheckpointNotFound  Reason = "checkpoint_not_found"
	ComponentExists     Reason = "component_exists"
	ComponentNotFound   Reason = "component_not_found"
	FileNotFound        Reason = "file_not_found"
	EventsExpired       Reason = "events_expired"
	IdempotencyConflict Reason = "idempotency_conflict"
	InvalidArgument     Reason = "invalid_argument"
	InvalidState        Reason = "invalid_state"
	LeaseLost           Reason = "lease_lost"
	NodeNotFound        Reason = "node_not_found"
	Overloaded          Reason = "overloaded"
	PermissionDenied    Reason = "permission_denied"
	PreviewFailed       Reason = "preview_failed"
	PreviewNotFound     Reason = "preview_not_found"
	QueueFull           Reason = "queue_full"
	QuotaExceeded       Reason = "quota_exceeded"
	RunNotFound         Reason = "run_not_found"
	SchemaMismatch      Reason = "schema_mismatch"
	ScheduleNotFound    Reason = "schedule_not_found"
	WebhookNotFound     Reason = "webhook_not_found"
	SecretNotFound      Reason = "secret_not_found"
	SessionBusy         Reason = "session_busy"
	SessionExists       Reason = "session_exists"
	SessionNotFound     Reason = "session_not_found"
	TooLarge            Reason = "too_large"
	Unauthenticated     Reason = "unauthenticated"
	VersionConflict     Reason = "version_conflict"
)

type traits struct {
	code      codes.Code
	retryable bool
}

var runReasons = map[Reason]traits{
	AgentUnknown:          {codes.FailedPrecondition, false},
	BudgetExceeded:        {codes.ResourceExhausted, false},
	CheckpointDamaged:     {codes.DataLoss, false},
	CheckpointFailed:      {codes.Internal, true},
	CheckpointTooLarge:    {codes.FailedPrecondition, false},
	CloneFailed:           {codes.FailedPrecondition, false},
	ComponentDeleted:      {codes.FailedPrecondition, false},
	ComponentInvalid:      {codes.FailedPrecondition, false},
	ComputerEvicted:       {codes.FailedPrecondition, true},
	ComputerFailed:        {codes.FailedPrecondition, true},
	ComputerLost:          {codes.FailedPrecondition, true},
	ComputerUnschedulable: {codes.ResourceExhausted, true},
	FactoryFailed:         {codes.Internal, false},
	GuestIncompatible:     {codes.FailedPrecondition, false},
	HarnessFailed:         {codes.Internal, true},
	ImageMissing:          {codes.FailedPrecondition, false},
	ImagePullFailed:       {codes.FailedPrecondition, true},
	InternalError:         {codes.Internal, true},
	InvalidOutput:         {codes.FailedPrecondition, true},
	LimitReached:          {codes.ResourceExhausted, false},
	PermissionDenied:      {codes.PermissionDenied, false},
	PersistenceFailed:     {codes.Internal, true},
	SecretMissing:         {codes.FailedPrecondition, false},
	ModelError:            {codes.Internal, true},
	ModelKeyMissing:       {codes.FailedPrecondition, false},
	ModelRefused:          {codes.FailedPrecondition, false},
	NativeStateMissing:    {codes.DataLoss, true},
	NotResumable:          {codes.FailedPrecondition, false},
	OutOfMemory:           {codes.ResourceExhausted, false},
	OutOfProcesses:        {codes.ResourceExhausted, false},
	ProviderUnavailable:   {codes.FailedPrecondition, true},
	PushFailed:            {codes.FailedPrecondition, false},
	SetupFailed:           {codes.FailedPrecondition, false},
	Stalled:               {codes.DeadlineExceeded, true},
	StepFailed:            {codes.FailedPrecondition, false},
	Timeout:               {codes.DeadlineExceeded, true},
	TooLarge:              {codes.InvalidArgument, false},
	TooManyAdoptions:      {codes.Aborted, true},
	WorkspaceFull:         {codes.ResourceExhausted, false},
}

var callReasons = map[Reason]traits{
	AgentNotFound:       {codes.NotFound, false},
	CheckpointNotFound:  {codes.NotFound, false},
	ComponentExists:     {codes.AlreadyExists, false},
	ComponentNotFound:   {codes.NotFound, false},
	FileNotFound:        {codes.NotFound, false},
	EventsExpired:       {codes.OutOfRange, false},
	IdempotencyConflict: {codes.AlreadyExists, false},
	InvalidArgument:     {codes.InvalidArgument, false},
	InvalidState:        {codes.FailedPrecondition, false},
	LeaseLost:           {codes.Aborted, false},
	NodeNotFound:        {codes.NotFound, false},
	Overloaded:          {codes.Unavailable, true},
	PermissionDenied:    {codes.PermissionDenied, false},
	PreviewFailed:       {codes.FailedPrecondition, false},
	PreviewNotFound:     {codes.NotFound, false},
	QueueFull:           {codes.ResourceExhausted, true},
	QuotaExceeded:       {codes.ResourceExhausted, false},
	RunNotFound:         {codes.NotFound, false},
	SchemaMismatch:      {codes.Internal, false},
	ScheduleNotFound:    {codes.NotFound, false},
	WebhookNotFound:     {codes.NotFound, false},
	SecretNotFound:      {codes.NotFound, false},
	SessionBusy:         {codes.Aborted, true},
	SessionExists:       {codes.AlreadyExists, false},
	SessionNotFound:     {codes.NotFound, false},
	TooLarge:            {codes.InvalidArgument, false},
	Unauthenticated:     {codes.Unauthenticated, false},
	VersionConflict:     {codes.Aborted, false},
}

// RunReasons lists those for which a run may fail.
func RunReasons() []Reason { return slices.Sorted(maps.Keys(runReasons)) }

// EndsRuns reports whether a run may fail for this reason.
func (r Reason) EndsRuns() bool {
	_, ok := runReasons[r]
	return ok
}

func (r Reason) traits() traits {
	return cmp.Or(runReasons[r], callReasons[r], traits{code: codes.Unknown})
}
