from google.protobuf import timestamp_pb2 as _timestamp_pb2
from turnstead.v1 import session_service_pb2 as _session_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckpointOrigin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHECKPOINT_ORIGIN_UNSPECIFIED: _ClassVar[CheckpointOrigin]
    CHECKPOINT_ORIGIN_RUN: _ClassVar[CheckpointOrigin]
    CHECKPOINT_ORIGIN_IMPORT: _ClassVar[CheckpointOrigin]
    CHECKPOINT_ORIGIN_FORK: _ClassVar[CheckpointOrigin]

class FileType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FILE_TYPE_UNSPECIFIED: _ClassVar[FileType]
    FILE_TYPE_REGULAR: _ClassVar[FileType]
    FILE_TYPE_DIRECTORY: _ClassVar[FileType]
    FILE_TYPE_SYMLINK: _ClassVar[FileType]
CHECKPOINT_ORIGIN_UNSPECIFIED: CheckpointOrigin
CHECKPOINT_ORIGIN_RUN: CheckpointOrigin
CHECKPOINT_ORIGIN_IMPORT: CheckpointOrigin
CHECKPOINT_ORIGIN_FORK: CheckpointOrigin
FILE_TYPE_UNSPECIFIED: FileType
FILE_TYPE_REGULAR: FileType
FILE_TYPE_DIRECTORY: FileType
FILE_TYPE_SYMLINK: FileType

class Checkpoint(_message.Message):
    __slots__ = ("id", "origin", "run_id", "parent_id", "base_id", "sha256", "size_bytes", "added_bytes", "create_time", "recovery_point")
    ID_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PARENT_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_ID_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    ADDED_BYTES_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    RECOVERY_POINT_FIELD_NUMBER: _ClassVar[int]
    id: str
    origin: CheckpointOrigin
    run_id: str
    parent_id: str
    base_id: str
    sha256: str
    size_bytes: int
    added_bytes: int
    create_time: _timestamp_pb2.Timestamp
    recovery_point: bool
    def __init__(self, id: _Optional[str] = ..., origin: _Optional[_Union[CheckpointOrigin, str]] = ..., run_id: _Optional[str] = ..., parent_id: _Optional[str] = ..., base_id: _Optional[str] = ..., sha256: _Optional[str] = ..., size_bytes: _Optional[int] = ..., added_bytes: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., recovery_point: bool = ...) -> None: ...

class ListCheckpointsRequest(_message.Message):
    __slots__ = ("session_id", "page_size", "page_token")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    page_size: int
    page_token: str
    def __init__(self, session_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCheckpointsResponse(_message.Message):
    __slots__ = ("checkpoints", "next_page_token")
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    checkpoints: _containers.RepeatedCompositeFieldContainer[Checkpoint]
    next_page_token: str
    def __init__(self, checkpoints: _Optional[_Iterable[_Union[Checkpoint, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ImportWorkspaceRequest(_message.Message):
    __slots__ = ("session_id", "agent_id", "user_id", "path", "strip_components", "merge", "data")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    STRIP_COMPONENTS_FIELD_NUMBER: _ClassVar[int]
    MERGE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    agent_id: str
    user_id: str
    path: str
    strip_components: int
    merge: bool
    data: bytes
    def __init__(self, session_id: _Optional[str] = ..., agent_id: _Optional[str] = ..., user_id: _Optional[str] = ..., path: _Optional[str] = ..., strip_components: _Optional[int] = ..., merge: bool = ..., data: _Optional[bytes] = ...) -> None: ...

class ImportWorkspaceResponse(_message.Message):
    __slots__ = ("checkpoint", "warnings")
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    checkpoint: Checkpoint
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportWorkspaceRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id", "path")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    path: str
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., path: _Optional[str] = ...) -> None: ...

class ExportWorkspaceResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class File(_message.Message):
    __slots__ = ("path", "raw_path", "type", "mode", "size_bytes", "modify_time", "target", "raw_target", "sha256")
    PATH_FIELD_NUMBER: _ClassVar[int]
    RAW_PATH_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MODIFY_TIME_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    RAW_TARGET_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    path: str
    raw_path: bytes
    type: FileType
    mode: int
    size_bytes: int
    modify_time: _timestamp_pb2.Timestamp
    target: str
    raw_target: bytes
    sha256: str
    def __init__(self, path: _Optional[str] = ..., raw_path: _Optional[bytes] = ..., type: _Optional[_Union[FileType, str]] = ..., mode: _Optional[int] = ..., size_bytes: _Optional[int] = ..., modify_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., target: _Optional[str] = ..., raw_target: _Optional[bytes] = ..., sha256: _Optional[str] = ...) -> None: ...

class ListFilesRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id", "path", "raw_path", "page_size", "page_token")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RAW_PATH_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    path: str
    raw_path: bytes
    page_size: int
    page_token: str
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., path: _Optional[str] = ..., raw_path: _Optional[bytes] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListFilesResponse(_message.Message):
    __slots__ = ("files", "next_page_token", "checkpoint_id")
    FILES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[File]
    next_page_token: str
    checkpoint_id: str
    def __init__(self, files: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., checkpoint_id: _Optional[str] = ...) -> None: ...

class ReadFileRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id", "path", "raw_path", "offset", "length")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RAW_PATH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    path: str
    raw_path: bytes
    offset: int
    length: int
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., path: _Optional[str] = ..., raw_path: _Optional[bytes] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class ReadFileResponse(_message.Message):
    __slots__ = ("file", "checkpoint_id", "data")
    FILE_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    file: File
    checkpoint_id: str
    data: bytes
    def __init__(self, file: _Optional[_Union[File, _Mapping]] = ..., checkpoint_id: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("run_id", "from_id", "to_id", "from_empty", "path", "from_session_id")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    FROM_ID_FIELD_NUMBER: _ClassVar[int]
    TO_ID_FIELD_NUMBER: _ClassVar[int]
    FROM_EMPTY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    FROM_SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    from_id: str
    to_id: str
    from_empty: bool
    path: str
    from_session_id: str
    def __init__(self, run_id: _Optional[str] = ..., from_id: _Optional[str] = ..., to_id: _Optional[str] = ..., from_empty: bool = ..., path: _Optional[str] = ..., from_session_id: _Optional[str] = ...) -> None: ...

class DiffWorkspaceRequest(_message.Message):
    __slots__ = ("session_id", "comparison")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    comparison: Comparison
    def __init__(self, session_id: _Optional[str] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ...) -> None: ...

class DiffWorkspaceResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ListChangesRequest(_message.Message):
    __slots__ = ("session_id", "comparison", "count_lines")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    COUNT_LINES_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    comparison: Comparison
    count_lines: bool
    def __init__(self, session_id: _Optional[str] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ..., count_lines: bool = ...) -> None: ...

class ListChangesResponse(_message.Message):
    __slots__ = ("before", "after", "from_id", "to_id", "added_lines", "deleted_lines", "binary")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    FROM_ID_FIELD_NUMBER: _ClassVar[int]
    TO_ID_FIELD_NUMBER: _ClassVar[int]
    ADDED_LINES_FIELD_NUMBER: _ClassVar[int]
    DELETED_LINES_FIELD_NUMBER: _ClassVar[int]
    BINARY_FIELD_NUMBER: _ClassVar[int]
    before: File
    after: File
    from_id: str
    to_id: str
    added_lines: int
    deleted_lines: int
    binary: bool
    def __init__(self, before: _Optional[_Union[File, _Mapping]] = ..., after: _Optional[_Union[File, _Mapping]] = ..., from_id: _Optional[str] = ..., to_id: _Optional[str] = ..., added_lines: _Optional[int] = ..., deleted_lines: _Optional[int] = ..., binary: bool = ...) -> None: ...

class ListForksRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class ListForksResponse(_message.Message):
    __slots__ = ("origin", "forks")
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    FORKS_FIELD_NUMBER: _ClassVar[int]
    origin: Fork
    forks: _containers.RepeatedCompositeFieldContainer[Fork]
    def __init__(self, origin: _Optional[_Union[Fork, _Mapping]] = ..., forks: _Optional[_Iterable[_Union[Fork, _Mapping]]] = ...) -> None: ...

class Fork(_message.Message):
    __slots__ = ("session_id", "name", "origin_id", "checkpoint_id", "create_time")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    name: str
    origin_id: str
    checkpoint_id: str
    create_time: _timestamp_pb2.Timestamp
    def __init__(self, session_id: _Optional[str] = ..., name: _Optional[str] = ..., origin_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ForkSessionRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id", "new_session_id", "agent_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    NEW_SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    new_session_id: str
    agent_id: str
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ..., new_session_id: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class RewindSessionRequest(_message.Message):
    __slots__ = ("session_id", "checkpoint_id", "run_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    checkpoint_id: str
    run_id: str
    def __init__(self, session_id: _Optional[str] = ..., checkpoint_id: _Optional[str] = ..., run_id: _Optional[str] = ...) -> None: ...
