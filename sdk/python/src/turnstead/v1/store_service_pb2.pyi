from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class VerifyCheckpointsRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class VerifyCheckpointsResponse(_message.Message):
    __slots__ = ("progress", "damaged_packs", "damaged_checkpoints", "repaired_packs")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    DAMAGED_PACKS_FIELD_NUMBER: _ClassVar[int]
    DAMAGED_CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    REPAIRED_PACKS_FIELD_NUMBER: _ClassVar[int]
    progress: VerifyProgress
    damaged_packs: _containers.RepeatedCompositeFieldContainer[DamagedPack]
    damaged_checkpoints: _containers.RepeatedCompositeFieldContainer[DamagedCheckpoint]
    repaired_packs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, progress: _Optional[_Union[VerifyProgress, _Mapping]] = ..., damaged_packs: _Optional[_Iterable[_Union[DamagedPack, _Mapping]]] = ..., damaged_checkpoints: _Optional[_Iterable[_Union[DamagedCheckpoint, _Mapping]]] = ..., repaired_packs: _Optional[_Iterable[str]] = ...) -> None: ...

class VerifyProgress(_message.Message):
    __slots__ = ("sessions", "total_sessions", "checkpoints", "packs", "bytes")
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    PACKS_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    sessions: int
    total_sessions: int
    checkpoints: int
    packs: int
    bytes: int
    def __init__(self, sessions: _Optional[int] = ..., total_sessions: _Optional[int] = ..., checkpoints: _Optional[int] = ..., packs: _Optional[int] = ..., bytes: _Optional[int] = ...) -> None: ...

class DamagedPack(_message.Message):
    __slots__ = ("key", "problem")
    KEY_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    key: str
    problem: str
    def __init__(self, key: _Optional[str] = ..., problem: _Optional[str] = ...) -> None: ...

class DamagedCheckpoint(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "recovery_point", "problem", "newest_good_checkpoint_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RECOVERY_POINT_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    NEWEST_GOOD_CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    recovery_point: bool
    problem: str
    newest_good_checkpoint_id: str
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., recovery_point: bool = ..., problem: _Optional[str] = ..., newest_good_checkpoint_id: _Optional[str] = ...) -> None: ...
