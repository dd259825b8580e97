from google.protobuf import timestamp_pb2 as _timestamp_pb2
from turnstead.v1 import repository_pb2 as _repository_pb2
from turnstead.v1 import run_pb2 as _run_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunEvent(_message.Message):
    __slots__ = ("run_id", "session_id", "index", "agent_id", "turn", "create_time", "step_id", "depth", "started", "text", "reasoning", "text_retracted", "tool_started", "tool_completed", "usage", "warning", "requeued", "completed", "failed", "cancelled", "paused", "continued", "output", "step_started", "step_output", "step_completed", "member_started", "member_completed", "waiting", "message_sent", "resumed", "preparing")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    STEP_ID_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    TEXT_RETRACTED_FIELD_NUMBER: _ClassVar[int]
    TOOL_STARTED_FIELD_NUMBER: _ClassVar[int]
    TOOL_COMPLETED_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    REQUEUED_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    STEP_STARTED_FIELD_NUMBER: _ClassVar[int]
    STEP_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    STEP_COMPLETED_FIELD_NUMBER: _ClassVar[int]
    MEMBER_STARTED_FIELD_NUMBER: _ClassVar[int]
    MEMBER_COMPLETED_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_SENT_FIELD_NUMBER: _ClassVar[int]
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    PREPARING_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    session_id: str
    index: int
    agent_id: str
    turn: int
    create_time: _timestamp_pb2.Timestamp
    step_id: str
    depth: int
    started: RunStarted
    text: Text
    reasoning: Text
    text_retracted: Text
    tool_started: _run_pb2.ToolCall
    tool_completed: _run_pb2.ToolCall
    usage: _run_pb2.Usage
    warning: Text
    requeued: RunRequeued
    completed: RunCompleted
    failed: RunFailed
    cancelled: RunCancelled
    paused: RunPaused
    continued: RunContinued
    output: CommandOutput
    step_started: StepStarted
    step_output: Text
    step_completed: _run_pb2.StepResult
    member_started: Text
    member_completed: Text
    waiting: ModelWait
    message_sent: Text
    resumed: RunResumed
    preparing: Preparing
    def __init__(self, run_id: _Optional[str] = ..., session_id: _Optional[str] = ..., index: _Optional[int] = ..., agent_id: _Optional[str] = ..., turn: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., step_id: _Optional[str] = ..., depth: _Optional[int] = ..., started: _Optional[_Union[RunStarted, _Mapping]] = ..., text: _Optional[_Union[Text, _Mapping]] = ..., reasoning: _Optional[_Union[Text, _Mapping]] = ..., text_retracted: _Optional[_Union[Text, _Mapping]] = ..., tool_started: _Optional[_Union[_run_pb2.ToolCall, _Mapping]] = ..., tool_completed: _Optional[_Union[_run_pb2.ToolCall, _Mapping]] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ..., warning: _Optional[_Union[Text, _Mapping]] = ..., requeued: _Optional[_Union[RunRequeued, _Mapping]] = ..., completed: _Optional[_Union[RunCompleted, _Mapping]] = ..., failed: _Optional[_Union[RunFailed, _Mapping]] = ..., cancelled: _Optional[_Union[RunCancelled, _Mapping]] = ..., paused: _Optional[_Union[RunPaused, _Mapping]] = ..., continued: _Optional[_Union[RunContinued, _Mapping]] = ..., output: _Optional[_Union[CommandOutput, _Mapping]] = ..., step_started: _Optional[_Union[StepStarted, _Mapping]] = ..., step_output: _Optional[_Union[Text, _Mapping]] = ..., step_completed: _Optional[_Union[_run_pb2.StepResult, _Mapping]] = ..., member_started: _Optional[_Union[Text, _Mapping]] = ..., member_completed: _Optional[_Union[Text, _Mapping]] = ..., waiting: _Optional[_Union[ModelWait, _Mapping]] = ..., message_sent: _Optional[_Union[Text, _Mapping]] = ..., resumed: _Optional[_Union[RunResumed, _Mapping]] = ..., preparing: _Optional[_Union[Preparing, _Mapping]] = ...) -> None: ...

class Text(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Preparing(_message.Message):
    __slots__ = ("stage", "text")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    stage: str
    text: str
    def __init__(self, stage: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class RunStarted(_message.Message):
    __slots__ = ("attempt", "resumed")
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    attempt: int
    resumed: bool
    def __init__(self, attempt: _Optional[int] = ..., resumed: bool = ...) -> None: ...

class RunRequeued(_message.Message):
    __slots__ = ("failure",)
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    failure: _run_pb2.Failure
    def __init__(self, failure: _Optional[_Union[_run_pb2.Failure, _Mapping]] = ...) -> None: ...

class ModelWait(_message.Message):
    __slots__ = ("cause", "status", "wait_seconds", "remaining_seconds")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REMAINING_SECONDS_FIELD_NUMBER: _ClassVar[int]
    cause: str
    status: int
    wait_seconds: float
    remaining_seconds: float
    def __init__(self, cause: _Optional[str] = ..., status: _Optional[int] = ..., wait_seconds: _Optional[float] = ..., remaining_seconds: _Optional[float] = ...) -> None: ...

class RunResumed(_message.Message):
    __slots__ = ("failure", "savepoint", "resumes")
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SAVEPOINT_FIELD_NUMBER: _ClassVar[int]
    RESUMES_FIELD_NUMBER: _ClassVar[int]
    failure: _run_pb2.Failure
    savepoint: _run_pb2.Savepoint
    resumes: int
    def __init__(self, failure: _Optional[_Union[_run_pb2.Failure, _Mapping]] = ..., savepoint: _Optional[_Union[_run_pb2.Savepoint, _Mapping]] = ..., resumes: _Optional[int] = ...) -> None: ...

class RunCompleted(_message.Message):
    __slots__ = ("content", "usage", "metadata", "stop_reason", "structured_output", "exit_code", "changed_files", "steps", "pushed")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    STRUCTURED_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FILES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    PUSHED_FIELD_NUMBER: _ClassVar[int]
    content: str
    usage: _run_pb2.Usage
    metadata: _run_pb2.RunMetadata
    stop_reason: str
    structured_output: str
    exit_code: int
    changed_files: _run_pb2.FileChanges
    steps: _containers.RepeatedCompositeFieldContainer[_run_pb2.StepResult]
    pushed: _repository_pb2.Pushed
    def __init__(self, content: _Optional[str] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ..., metadata: _Optional[_Union[_run_pb2.RunMetadata, _Mapping]] = ..., stop_reason: _Optional[str] = ..., structured_output: _Optional[str] = ..., exit_code: _Optional[int] = ..., changed_files: _Optional[_Union[_run_pb2.FileChanges, _Mapping]] = ..., steps: _Optional[_Iterable[_Union[_run_pb2.StepResult, _Mapping]]] = ..., pushed: _Optional[_Union[_repository_pb2.Pushed, _Mapping]] = ...) -> None: ...

class StepStarted(_message.Message):
    __slots__ = ("iteration",)
    ITERATION_FIELD_NUMBER: _ClassVar[int]
    iteration: int
    def __init__(self, iteration: _Optional[int] = ...) -> None: ...

class RunFailed(_message.Message):
    __slots__ = ("failure", "savepoint", "usage")
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SAVEPOINT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    failure: _run_pb2.Failure
    savepoint: _run_pb2.Savepoint
    usage: _run_pb2.Usage
    def __init__(self, failure: _Optional[_Union[_run_pb2.Failure, _Mapping]] = ..., savepoint: _Optional[_Union[_run_pb2.Savepoint, _Mapping]] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ...) -> None: ...

class RunCancelled(_message.Message):
    __slots__ = ("stage", "content", "savepoint", "usage")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    SAVEPOINT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    stage: _run_pb2.CancellationStage
    content: str
    savepoint: _run_pb2.Savepoint
    usage: _run_pb2.Usage
    def __init__(self, stage: _Optional[_Union[_run_pb2.CancellationStage, str]] = ..., content: _Optional[str] = ..., savepoint: _Optional[_Union[_run_pb2.Savepoint, _Mapping]] = ..., usage: _Optional[_Union[_run_pb2.Usage, _Mapping]] = ...) -> None: ...

class RunPaused(_message.Message):
    __slots__ = ("awaiting_approval",)
    AWAITING_APPROVAL_FIELD_NUMBER: _ClassVar[int]
    awaiting_approval: _containers.RepeatedCompositeFieldContainer[_run_pb2.ToolCall]
    def __init__(self, awaiting_approval: _Optional[_Iterable[_Union[_run_pb2.ToolCall, _Mapping]]] = ...) -> None: ...

class RunContinued(_message.Message):
    __slots__ = ("decisions",)
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    decisions: _containers.RepeatedCompositeFieldContainer[_run_pb2.Decision]
    def __init__(self, decisions: _Optional[_Iterable[_Union[_run_pb2.Decision, _Mapping]]] = ...) -> None: ...

class CommandOutput(_message.Message):
    __slots__ = ("data", "stderr")
    DATA_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    stderr: bool
    def __init__(self, data: _Optional[bytes] = ..., stderr: bool = ...) -> None: ...
