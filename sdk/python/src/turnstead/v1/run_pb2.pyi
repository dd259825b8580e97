from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from turnstead.v1 import repository_pb2 as _repository_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_STATUS_UNSPECIFIED: _ClassVar[RunStatus]
    RUN_STATUS_PENDING: _ClassVar[RunStatus]
    RUN_STATUS_RUNNING: _ClassVar[RunStatus]
    RUN_STATUS_PAUSED: _ClassVar[RunStatus]
    RUN_STATUS_COMPLETED: _ClassVar[RunStatus]
    RUN_STATUS_CANCELLED: _ClassVar[RunStatus]
    RUN_STATUS_FAILED: _ClassVar[RunStatus]

class CancellationStage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CANCELLATION_STAGE_UNSPECIFIED: _ClassVar[CancellationStage]
    CANCELLATION_STAGE_PENDING: _ClassVar[CancellationStage]
    CANCELLATION_STAGE_EXECUTING: _ClassVar[CancellationStage]
    CANCELLATION_STAGE_PAUSED: _ClassVar[CancellationStage]

class ChangeKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHANGE_KIND_UNSPECIFIED: _ClassVar[ChangeKind]
    CHANGE_KIND_ADDED: _ClassVar[ChangeKind]
    CHANGE_KIND_MODIFIED: _ClassVar[ChangeKind]
    CHANGE_KIND_DELETED: _ClassVar[ChangeKind]
RUN_STATUS_UNSPECIFIED: RunStatus
RUN_STATUS_PENDING: RunStatus
RUN_STATUS_RUNNING: RunStatus
RUN_STATUS_PAUSED: RunStatus
RUN_STATUS_COMPLETED: RunStatus
RUN_STATUS_CANCELLED: RunStatus
RUN_STATUS_FAILED: RunStatus
CANCELLATION_STAGE_UNSPECIFIED: CancellationStage
CANCELLATION_STAGE_PENDING: CancellationStage
CANCELLATION_STAGE_EXECUTING: CancellationStage
CANCELLATION_STAGE_PAUSED: CancellationStage
CHANGE_KIND_UNSPECIFIED: ChangeKind
CHANGE_KIND_ADDED: ChangeKind
CHANGE_KIND_MODIFIED: ChangeKind
CHANGE_KIND_DELETED: ChangeKind

class Run(_message.Message):
    __slots__ = ("id", "session_id", "agent_id", "user_id", "status", "message", "content", "last_message", "tool_calls", "usage", "failure", "cancellation_stage", "waiting_on", "session_seq", "attempt", "event_count", "metadata", "create_time", "start_time", "end_time", "attachments", "awaiting_approval", "stop_reason", "structured_output", "command", "exit_code", "changed_files", "savepoint", "resumed_run_id", "compact", "priority", "waiting_for", "sources", "push", "pushed", "schedule_id", "model", "permission_mode", "component_type", "component_version", "component_name", "steps")
    ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    LAST_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    CANCELLATION_STAGE_FIELD_NUMBER: _ClassVar[int]
    WAITING_ON_FIELD_NUMBER: _ClassVar[int]
    SESSION_SEQ_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    ATTACHMENTS_FIELD_NUMBER: _ClassVar[int]
    AWAITING_APPROVAL_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    STRUCTURED_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FILES_FIELD_NUMBER: _ClassVar[int]
    SAVEPOINT_FIELD_NUMBER: _ClassVar[int]
    RESUMED_RUN_ID_FIELD_NUMBER: _ClassVar[int]
    COMPACT_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    PUSH_FIELD_NUMBER: _ClassVar[int]
    PUSHED_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PERMISSION_MODE_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_VERSION_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_NAME_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    id: str
    session_id: str
    agent_id: str
    user_id: str
    status: RunStatus
    message: str
    content: str
    last_message: str
    tool_calls: _containers.RepeatedCompositeFieldContainer[ToolCall]
    usage: Usage
    failure: Failure
    cancellation_stage: CancellationStage
    waiting_on: str
    session_seq: int
    attempt: int
    event_count: int
    metadata: RunMetadata
    create_time: _timestamp_pb2.Timestamp
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    attachments: _containers.RepeatedCompositeFieldContainer[Attachment]
    awaiting_approval: _containers.RepeatedCompositeFieldContainer[ToolCall]
    stop_reason: str
    structured_output: str
    command: Command
    exit_code: int
    changed_files: FileChanges
    savepoint: Savepoint
    resumed_run_id: str
    compact: bool
    priority: int
    waiting_for: str
    sources: _containers.RepeatedCompositeFieldContainer[_repository_pb2.Source]
    push: _repository_pb2.Push
    pushed: _repository_pb2.Pushed
    schedule_id: str
    model: str
    permission_mode: str
    component_type: str
    component_version: int
    component_name: str
    steps: _containers.RepeatedCompositeFieldContainer[StepResult]
    def __init__(self, id: _Optional[str] = ..., session_id: _Optional[str] = ..., agent_id: _Optional[str] = ..., user_id: _Optional[str] = ..., status: _Optional[_Union[RunStatus, str]] = ..., message: _Optional[str] = ..., content: _Optional[str] = ..., last_message: _Optional[str] = ..., tool_calls: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., cancellation_stage: _Optional[_Union[CancellationStage, str]] = ..., waiting_on: _Optional[str] = ..., session_seq: _Optional[int] = ..., attempt: _Optional[int] = ..., event_count: _Optional[int] = ..., metadata: _Optional[_Union[RunMetadata, _Mapping]] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., attachments: _Optional[_Iterable[_Union[Attachment, _Mapping]]] = ..., awaiting_approval: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ..., stop_reason: _Optional[str] = ..., structured_output: _Optional[str] = ..., command: _Optional[_Union[Command, _Mapping]] = ..., exit_code: _Optional[int] = ..., changed_files: _Optional[_Union[FileChanges, _Mapping]] = ..., savepoint: _Optional[_Union[Savepoint, _Mapping]] = ..., resumed_run_id: _Optional[str] = ..., compact: bool = ..., priority: _Optional[int] = ..., waiting_for: _Optional[str] = ..., sources: _Optional[_Iterable[_Union[_repository_pb2.Source, _Mapping]]] = ..., push: _Optional[_Union[_repository_pb2.Push, _Mapping]] = ..., pushed: _Optional[_Union[_repository_pb2.Pushed, _Mapping]] = ..., schedule_id: _Optional[str] = ..., model: _Optional[str] = ..., permission_mode: _Optional[str] = ..., component_type: _Optional[str] = ..., component_version: _Optional[int] = ..., component_name: _Optional[str] = ..., steps: _Optional[_Iterable[_Union[StepResult, _Mapping]]] = ...) -> None: ...

class Savepoint(_message.Message):
    __slots__ = ("id", "create_time", "event_count")
    ID_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    id: str
    create_time: _timestamp_pb2.Timestamp
    event_count: int
    def __init__(self, id: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., event_count: _Optional[int] = ...) -> None: ...

class StepResult(_message.Message):
    __slots__ = ("step_id", "iteration", "skipped", "output", "truncated", "exit_code", "stop_reason", "usage", "iterations", "pushed")
    STEP_ID_FIELD_NUMBER: _ClassVar[int]
    ITERATION_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    PUSHED_FIELD_NUMBER: _ClassVar[int]
    step_id: str
    iteration: int
    skipped: bool
    output: str
    truncated: bool
    exit_code: int
    stop_reason: str
    usage: Usage
    iterations: int
    pushed: _repository_pb2.Pushed
    def __init__(self, step_id: _Optional[str] = ..., iteration: _Optional[int] = ..., skipped: bool = ..., output: _Optional[str] = ..., truncated: bool = ..., exit_code: _Optional[int] = ..., stop_reason: _Optional[str] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., iterations: _Optional[int] = ..., pushed: _Optional[_Union[_repository_pb2.Pushed, _Mapping]] = ...) -> None: ...

class RunMetadata(_message.Message):
    __slots__ = ("custom", "sandbox", "timing", "warnings")
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    SANDBOX_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    custom: _struct_pb2.Struct
    sandbox: SandboxInfo
    timing: Timing
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, custom: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., sandbox: _Optional[_Union[SandboxInfo, _Mapping]] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class SandboxInfo(_message.Message):
    __slots__ = ("resumed", "generation", "epoch", "execution_id", "checkpoint", "conversation_id", "recovery_run_id")
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    RECOVERY_RUN_ID_FIELD_NUMBER: _ClassVar[int]
    resumed: bool
    generation: int
    epoch: int
    execution_id: str
    checkpoint: CheckpointRef
    conversation_id: str
    recovery_run_id: str
    def __init__(self, resumed: bool = ..., generation: _Optional[int] = ..., epoch: _Optional[int] = ..., execution_id: _Optional[str] = ..., checkpoint: _Optional[_Union[CheckpointRef, _Mapping]] = ..., conversation_id: _Optional[str] = ..., recovery_run_id: _Optional[str] = ...) -> None: ...

class CheckpointRef(_message.Message):
    __slots__ = ("id", "sha256", "size_bytes")
    ID_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    id: str
    sha256: str
    size_bytes: int
    def __init__(self, id: _Optional[str] = ..., sha256: _Optional[str] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class Timing(_message.Message):
    __slots__ = ("queue_ms", "computer_ms", "restore_ms", "harness_ms", "capture_ms", "publish_ms", "prepare_ms", "start")
    QUEUE_MS_FIELD_NUMBER: _ClassVar[int]
    COMPUTER_MS_FIELD_NUMBER: _ClassVar[int]
    RESTORE_MS_FIELD_NUMBER: _ClassVar[int]
    HARNESS_MS_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_MS_FIELD_NUMBER: _ClassVar[int]
    PUBLISH_MS_FIELD_NUMBER: _ClassVar[int]
    PREPARE_MS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    queue_ms: float
    computer_ms: float
    restore_ms: float
    harness_ms: float
    capture_ms: float
    publish_ms: float
    prepare_ms: float
    start: str
    def __init__(self, queue_ms: _Optional[float] = ..., computer_ms: _Optional[float] = ..., restore_ms: _Optional[float] = ..., harness_ms: _Optional[float] = ..., capture_ms: _Optional[float] = ..., publish_ms: _Optional[float] = ..., prepare_ms: _Optional[float] = ..., start: _Optional[str] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens", "cost_usd", "models", "by_model")
    class ByModelEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Usage
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Usage, _Mapping]] = ...) -> None: ...
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    REASONING_TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    BY_MODEL_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int
    cost_usd: float
    models: _containers.RepeatedScalarFieldContainer[str]
    by_model: _containers.MessageMap[str, Usage]
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cache_read_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., reasoning_tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ..., models: _Optional[_Iterable[str]] = ..., by_model: _Optional[_Mapping[str, Usage]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("reason", "message", "retryable")
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    reason: str
    message: str
    retryable: bool
    def __init__(self, reason: _Optional[str] = ..., message: _Optional[str] = ..., retryable: bool = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("id", "name", "arguments", "result", "is_error", "truncated", "awaits", "like")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    AWAITS_FIELD_NUMBER: _ClassVar[int]
    LIKE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: str
    result: str
    is_error: bool
    truncated: bool
    awaits: str
    like: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[str] = ..., result: _Optional[str] = ..., is_error: bool = ..., truncated: bool = ..., awaits: _Optional[str] = ..., like: _Optional[str] = ...) -> None: ...

class Attachment(_message.Message):
    __slots__ = ("name", "media_type", "data", "size_bytes", "sha256")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    name: str
    media_type: str
    data: bytes
    size_bytes: int
    sha256: str
    def __init__(self, name: _Optional[str] = ..., media_type: _Optional[str] = ..., data: _Optional[bytes] = ..., size_bytes: _Optional[int] = ..., sha256: _Optional[str] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ("script", "timeout_seconds", "secrets", "args", "stdin")
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SECRETS_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    STDIN_FIELD_NUMBER: _ClassVar[int]
    script: str
    timeout_seconds: float
    secrets: _containers.RepeatedScalarFieldContainer[str]
    args: _containers.RepeatedScalarFieldContainer[str]
    stdin: str
    def __init__(self, script: _Optional[str] = ..., timeout_seconds: _Optional[float] = ..., secrets: _Optional[_Iterable[str]] = ..., args: _Optional[_Iterable[str]] = ..., stdin: _Optional[str] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("tool_call_id", "approved", "note", "result", "is_error", "arguments", "remember")
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    REMEMBER_FIELD_NUMBER: _ClassVar[int]
    tool_call_id: str
    approved: bool
    note: str
    result: str
    is_error: bool
    arguments: str
    remember: bool
    def __init__(self, tool_call_id: _Optional[str] = ..., approved: bool = ..., note: _Optional[str] = ..., result: _Optional[str] = ..., is_error: bool = ..., arguments: _Optional[str] = ..., remember: bool = ...) -> None: ...

class FileChanges(_message.Message):
    __slots__ = ("files", "truncated")
    FILES_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[FileChange]
    truncated: bool
    def __init__(self, files: _Optional[_Iterable[_Union[FileChange, _Mapping]]] = ..., truncated: bool = ...) -> None: ...

class FileChange(_message.Message):
    __slots__ = ("path", "kind")
    PATH_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    path: str
    kind: ChangeKind
    def __init__(self, path: _Optional[str] = ..., kind: _Optional[_Union[ChangeKind, str]] = ...) -> None: ...
