"""A client for Turnstead, which runs coding agents in durable, isolated sessions."""

from turnstead import api, methods, settings
from turnstead._async.client import AsyncTurnstead
from turnstead._async.run import AsyncRun
from turnstead._async.session import AsyncSession
from turnstead._async.terminal import AsyncTerminal
from turnstead._content import Content
from turnstead._errors import RunError, TurnsteadError
from turnstead._handlers import Handlers, Verdict
from turnstead._sync.client import Turnstead
from turnstead._sync.run import Run
from turnstead._sync.session import Session
from turnstead._sync.terminal import Terminal

__all__ = [
    "AsyncRun",
    "AsyncSession",
    "AsyncTerminal",
    "AsyncTurnstead",
    "Content",
    "Handlers",
    "Run",
    "RunError",
    "Session",
    "Terminal",
    "Turnstead",
    "TurnsteadError",
    "Verdict",
    "api",
    "methods",
    "settings",
]
