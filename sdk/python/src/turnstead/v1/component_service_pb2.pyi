from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Component(_message.Message):
    __slots__ = ("id", "component_type", "name", "description", "user_id", "current_version", "latest_version", "metadata", "create_time", "update_time", "delete_time")
    ID_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    CURRENT_VERSION_FIELD_NUMBER: _ClassVar[int]
    LATEST_VERSION_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    DELETE_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    component_type: str
    name: str
    description: str
    user_id: str
    current_version: int
    latest_version: int
    metadata: _struct_pb2.Struct
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    delete_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., component_type: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., user_id: _Optional[str] = ..., current_version: _Optional[int] = ..., latest_version: _Optional[int] = ..., metadata: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., delete_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ComponentVersion(_message.Message):
    __slots__ = ("component_id", "version", "stage", "config", "label", "notes", "create_time", "update_time")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    version: int
    stage: str
    config: _struct_pb2.Struct
    label: str
    notes: str
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    def __init__(self, component_id: _Optional[str] = ..., version: _Optional[int] = ..., stage: _Optional[str] = ..., config: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., label: _Optional[str] = ..., notes: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Guard(_message.Message):
    __slots__ = ("latest_version", "current_version")
    LATEST_VERSION_FIELD_NUMBER: _ClassVar[int]
    CURRENT_VERSION_FIELD_NUMBER: _ClassVar[int]
    latest_version: int
    current_version: int
    def __init__(self, latest_version: _Optional[int] = ..., current_version: _Optional[int] = ...) -> None: ...

class CreateComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "component_type", "name", "description", "metadata", "config", "stage", "label", "notes", "set_current")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SET_CURRENT_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    component_type: str
    name: str
    description: str
    metadata: _struct_pb2.Struct
    config: _struct_pb2.Struct
    stage: str
    label: str
    notes: str
    set_current: bool
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., component_type: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., metadata: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., config: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., stage: _Optional[str] = ..., label: _Optional[str] = ..., notes: _Optional[str] = ..., set_current: bool = ...) -> None: ...

class GetComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ...) -> None: ...

class ListComponentsRequest(_message.Message):
    __slots__ = ("component_type", "user_id", "include_deleted", "page_size", "page_token", "skip")
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_DELETED_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    component_type: str
    user_id: str
    include_deleted: bool
    page_size: int
    page_token: str
    skip: int
    def __init__(self, component_type: _Optional[str] = ..., user_id: _Optional[str] = ..., include_deleted: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., skip: _Optional[int] = ...) -> None: ...

class ListComponentsResponse(_message.Message):
    __slots__ = ("components", "next_page_token", "total_size")
    COMPONENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    components: _containers.RepeatedCompositeFieldContainer[Component]
    next_page_token: str
    total_size: int
    def __init__(self, components: _Optional[_Iterable[_Union[Component, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total_size: _Optional[int] = ...) -> None: ...

class UpdateComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "name", "description", "metadata", "current_version")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    CURRENT_VERSION_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    name: str
    description: str
    metadata: _struct_pb2.Struct
    current_version: int
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., metadata: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., current_version: _Optional[int] = ...) -> None: ...

class DeleteComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ...) -> None: ...

class RestoreComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ...) -> None: ...

class PurgeComponentRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "version")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    version: int
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...

class CreateComponentVersionRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "config", "stage", "label", "notes", "set_current")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SET_CURRENT_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    config: _struct_pb2.Struct
    stage: str
    label: str
    notes: str
    set_current: bool
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., config: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., stage: _Optional[str] = ..., label: _Optional[str] = ..., notes: _Optional[str] = ..., set_current: bool = ...) -> None: ...

class GetComponentVersionRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "version")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    version: int
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class ListComponentVersionsRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "page_size", "page_token")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    page_size: int
    page_token: str
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListComponentVersionsResponse(_message.Message):
    __slots__ = ("versions", "next_page_token")
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    versions: _containers.RepeatedCompositeFieldContainer[ComponentVersion]
    next_page_token: str
    def __init__(self, versions: _Optional[_Iterable[_Union[ComponentVersion, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateComponentVersionRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "version", "config", "stage", "label", "notes", "set_current")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SET_CURRENT_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    version: int
    config: _struct_pb2.Struct
    stage: str
    label: str
    notes: str
    set_current: bool
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., version: _Optional[int] = ..., config: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., stage: _Optional[str] = ..., label: _Optional[str] = ..., notes: _Optional[str] = ..., set_current: bool = ...) -> None: ...

class DeleteComponentVersionRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "version")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    version: int
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...

class SetCurrentVersionRequest(_message.Message):
    __slots__ = ("component_id", "user_id", "guard", "version")
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GUARD_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    component_id: str
    user_id: str
    guard: Guard
    version: int
    def __init__(self, component_id: _Optional[str] = ..., user_id: _Optional[str] = ..., guard: _Optional[_Union[Guard, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...
