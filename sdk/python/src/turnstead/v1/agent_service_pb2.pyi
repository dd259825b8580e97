from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Agent(_message.Message):
    __slots__ = ("id", "name", "description", "harness", "model", "component_type", "version", "user_id", "is_factory", "factory_input_schema", "leader", "members", "steps", "model_choices", "permission_mode_choices")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    HARNESS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    IS_FACTORY_FIELD_NUMBER: _ClassVar[int]
    FACTORY_INPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    LEADER_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    MODEL_CHOICES_FIELD_NUMBER: _ClassVar[int]
    PERMISSION_MODE_CHOICES_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    description: str
    harness: str
    model: str
    component_type: str
    version: int
    user_id: str
    is_factory: bool
    factory_input_schema: str
    leader: str
    members: _containers.RepeatedScalarFieldContainer[str]
    steps: _containers.RepeatedScalarFieldContainer[str]
    model_choices: _containers.RepeatedScalarFieldContainer[str]
    permission_mode_choices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., harness: _Optional[str] = ..., model: _Optional[str] = ..., component_type: _Optional[str] = ..., version: _Optional[int] = ..., user_id: _Optional[str] = ..., is_factory: bool = ..., factory_input_schema: _Optional[str] = ..., leader: _Optional[str] = ..., members: _Optional[_Iterable[str]] = ..., steps: _Optional[_Iterable[str]] = ..., model_choices: _Optional[_Iterable[str]] = ..., permission_mode_choices: _Optional[_Iterable[str]] = ...) -> None: ...

class ListAgentsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "component_type")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    component_type: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., component_type: _Optional[str] = ...) -> None: ...

class ListAgentsResponse(_message.Message):
    __slots__ = ("agents", "next_page_token")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    next_page_token: str
    def __init__(self, agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetAgentRequest(_message.Message):
    __slots__ = ("agent_id", "component_type", "user_id")
    AGENT_ID_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    agent_id: str
    component_type: str
    user_id: str
    def __init__(self, agent_id: _Optional[str] = ..., component_type: _Optional[str] = ..., user_id: _Optional[str] = ...) -> None: ...

class GetServerConfigRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ServerConfig(_message.Message):
    __slots__ = ("namespace", "version", "queue_per_session", "agents")
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    QUEUE_PER_SESSION_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    namespace: str
    version: str
    queue_per_session: bool
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    def __init__(self, namespace: _Optional[str] = ..., version: _Optional[str] = ..., queue_per_session: bool = ..., agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ...) -> None: ...

class GetCallerRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Caller(_message.Message):
    __slots__ = ("user_id", "admin", "isolated", "scopes", "session_id", "read_only")
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    ADMIN_FIELD_NUMBER: _ClassVar[int]
    ISOLATED_FIELD_NUMBER: _ClassVar[int]
    SCOPES_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    user_id: str
    admin: bool
    isolated: bool
    scopes: _containers.RepeatedScalarFieldContainer[str]
    session_id: str
    read_only: bool
    def __init__(self, user_id: _Optional[str] = ..., admin: bool = ..., isolated: bool = ..., scopes: _Optional[_Iterable[str]] = ..., session_id: _Optional[str] = ..., read_only: bool = ...) -> None: ...
