from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from turnstead.v1 import run_pb2 as _run_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PreviewStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PREVIEW_STATUS_UNSPECIFIED: _ClassVar[PreviewStatus]
    PREVIEW_STATUS_ASLEEP: _ClassVar[PreviewStatus]
    PREVIEW_STATUS_WAITING: _ClassVar[PreviewStatus]
    PREVIEW_STATUS_STARTING: _ClassVar[PreviewStatus]
    PREVIEW_STATUS_READY: _ClassVar[PreviewStatus]
    PREVIEW_STATUS_FAILED: _ClassVar[PreviewStatus]
PREVIEW_STATUS_UNSPECIFIED: PreviewStatus
PREVIEW_STATUS_ASLEEP: PreviewStatus
PREVIEW_STATUS_WAITING: PreviewStatus
PREVIEW_STATUS_STARTING: PreviewStatus
PREVIEW_STATUS_READY: PreviewStatus
PREVIEW_STATUS_FAILED: PreviewStatus

class Preview(_message.Message):
    __slots__ = ("id", "session_id", "name", "url", "url_expire_time", "status", "pinned_id", "checkpoint_id", "waiting_for", "failure", "last_output", "create_time")
    ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    URL_EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PINNED_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    LAST_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    session_id: str
    name: str
    url: str
    url_expire_time: _timestamp_pb2.Timestamp
    status: PreviewStatus
    pinned_id: str
    checkpoint_id: str
    waiting_for: str
    failure: _run_pb2.Failure
    last_output: str
    create_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., session_id: _Optional[str] = ..., name: _Optional[str] = ..., url: _Optional[str] = ..., url_expire_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., status: _Optional[_Union[PreviewStatus, str]] = ..., pinned_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., waiting_for: _Optional[str] = ..., failure: _Optional[_Union[_run_pb2.Failure, _Mapping]] = ..., last_output: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class StartPreviewRequest(_message.Message):
    __slots__ = ("session_id", "name", "checkpoint_id", "run_id", "factory_input")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    FACTORY_INPUT_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    name: str
    checkpoint_id: str
    run_id: str
    factory_input: _struct_pb2.Struct
    def __init__(self, session_id: _Optional[str] = ..., name: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., factory_input: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class GetPreviewRequest(_message.Message):
    __slots__ = ("session_id", "preview_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    preview_id: str
    def __init__(self, session_id: _Optional[str] = ..., preview_id: _Optional[str] = ...) -> None: ...

class ListPreviewsRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class ListPreviewsResponse(_message.Message):
    __slots__ = ("previews", "names")
    PREVIEWS_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    previews: _containers.RepeatedCompositeFieldContainer[Preview]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, previews: _Optional[_Iterable[_Union[Preview, _Mapping]]] = ..., names: _Optional[_Iterable[str]] = ...) -> None: ...

class DeletePreviewRequest(_message.Message):
    __slots__ = ("session_id", "preview_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    preview_id: str
    def __init__(self, session_id: _Optional[str] = ..., preview_id: _Optional[str] = ...) -> None: ...

class WatchPreviewLogRequest(_message.Message):
    __slots__ = ("session_id", "preview_id", "follow")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_ID_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    preview_id: str
    follow: bool
    def __init__(self, session_id: _Optional[str] = ..., preview_id: _Optional[str] = ..., follow: bool = ...) -> None: ...

class PreviewLog(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Terminal(_message.Message):
    __slots__ = ("id", "session_id", "checkpoint_id", "notice")
    ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    id: str
    session_id: str
    checkpoint_id: str
    notice: str
    def __init__(self, id: _Optional[str] = ..., session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., notice: _Optional[str] = ...) -> None: ...

class CreateTerminalRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id", "columns", "rows", "factory_input")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    FACTORY_INPUT_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    columns: int
    rows: int
    factory_input: _struct_pb2.Struct
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., factory_input: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class WatchTerminalRequest(_message.Message):
    __slots__ = ("session_id", "terminal_id", "offset")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_ID_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    terminal_id: str
    offset: int
    def __init__(self, session_id: _Optional[str] = ..., terminal_id: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class TerminalOutput(_message.Message):
    __slots__ = ("data", "next_offset", "exit_code", "waiting_for")
    DATA_FIELD_NUMBER: _ClassVar[int]
    NEXT_OFFSET_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    WAITING_FOR_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    next_offset: int
    exit_code: int
    waiting_for: str
    def __init__(self, data: _Optional[bytes] = ..., next_offset: _Optional[int] = ..., exit_code: _Optional[int] = ..., waiting_for: _Optional[str] = ...) -> None: ...

class WriteTerminalRequest(_message.Message):
    __slots__ = ("session_id", "terminal_id", "data", "offset", "columns", "rows")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    terminal_id: str
    data: bytes
    offset: int
    columns: int
    rows: int
    def __init__(self, session_id: _Optional[str] = ..., terminal_id: _Optional[str] = ..., data: _Optional[bytes] = ..., offset: _Optional[int] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ...) -> None: ...

class DeleteTerminalRequest(_message.Message):
    __slots__ = ("session_id", "terminal_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    terminal_id: str
    def __init__(self, session_id: _Optional[str] = ..., terminal_id: _Optional[str] = ...) -> None: ...
