from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchFeedRequest(_message.Message):
    __slots__ = ("after", "user_id", "session_id", "agent_id")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    after: int
    user_id: str
    session_id: str
    agent_id: str
    def __init__(self, after: _Optional[int] = ..., user_id: _Optional[str] = ..., session_id: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...

class FeedItem(_message.Message):
    __slots__ = ("cursor", "type", "time", "session_id", "run_id", "user_id", "agent_id")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    type: str
    time: _timestamp_pb2.Timestamp
    session_id: str
    run_id: str
    user_id: str
    agent_id: str
    def __init__(self, cursor: _Optional[int] = ..., type: _Optional[str] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., session_id: _Optional[str] = ..., run_id: _Optional[str] = ..., user_id: _Optional[str] = ..., agent_id: _Optional[str] = ...) -> None: ...
