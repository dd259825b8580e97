from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Source(_message.Message):
    __slots__ = ("git_url", "ref", "secret", "username", "path", "depth", "skip_submodules", "skip_lfs", "commit", "branch")
    GIT_URL_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    USERNAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    SKIP_SUBMODULES_FIELD_NUMBER: _ClassVar[int]
    SKIP_LFS_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    git_url: str
    ref: str
    secret: str
    username: str
    path: str
    depth: int
    skip_submodules: bool
    skip_lfs: bool
    commit: str
    branch: str
    def __init__(self, git_url: _Optional[str] = ..., ref: _Optional[str] = ..., secret: _Optional[str] = ..., username: _Optional[str] = ..., path: _Optional[str] = ..., depth: _Optional[int] = ..., skip_submodules: bool = ..., skip_lfs: bool = ..., commit: _Optional[str] = ..., branch: _Optional[str] = ...) -> None: ...

class Push(_message.Message):
    __slots__ = ("branch", "message", "git_url", "secret", "username", "path", "force", "author_name", "author_email", "pull_request")
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    GIT_URL_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    USERNAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_NAME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_EMAIL_FIELD_NUMBER: _ClassVar[int]
    PULL_REQUEST_FIELD_NUMBER: _ClassVar[int]
    branch: str
    message: str
    git_url: str
    secret: str
    username: str
    path: str
    force: bool
    author_name: str
    author_email: str
    pull_request: PullRequest
    def __init__(self, branch: _Optional[str] = ..., message: _Optional[str] = ..., git_url: _Optional[str] = ..., secret: _Optional[str] = ..., username: _Optional[str] = ..., path: _Optional[str] = ..., force: bool = ..., author_name: _Optional[str] = ..., author_email: _Optional[str] = ..., pull_request: _Optional[_Union[PullRequest, _Mapping]] = ...) -> None: ...

class PullRequest(_message.Message):
    __slots__ = ("title", "body", "base", "draft", "forge")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    FORGE_FIELD_NUMBER: _ClassVar[int]
    title: str
    body: str
    base: str
    draft: bool
    forge: str
    def __init__(self, title: _Optional[str] = ..., body: _Optional[str] = ..., base: _Optional[str] = ..., draft: bool = ..., forge: _Optional[str] = ...) -> None: ...

class Pushed(_message.Message):
    __slots__ = ("git_url", "branch", "commit", "pull_request_url", "pull_request_number")
    GIT_URL_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    PULL_REQUEST_URL_FIELD_NUMBER: _ClassVar[int]
    PULL_REQUEST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    git_url: str
    branch: str
    commit: str
    pull_request_url: str
    pull_request_number: int
    def __init__(self, git_url: _Optional[str] = ..., branch: _Optional[str] = ..., commit: _Optional[str] = ..., pull_request_url: _Optional[str] = ..., pull_request_number: _Optional[int] = ...) -> None: ...
