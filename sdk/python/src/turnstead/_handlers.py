import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from turnstead import api

# The server's limit on a result.
_MAX_RESULT_BYTES = 64 * 1024


@dataclass(frozen=True)
class Verdict:
    """A decision on a call or a plan."""

    approved: bool
    # Why it was denied, for the model.
    note: str = ""
    # Replaces the call's arguments.
    arguments: Mapping[str, Any] | None = None
    # Also allows the call's `like`, for the rest of the session.
    remember: bool = False


@dataclass(frozen=True, kw_only=True)
class Handlers:
    """Answer the calls for which a run pauses, one at a time. A call that none takes stays open.

    With the asyncio client, each may be a coroutine function.
    """

    # The agent's caller_tools. Each gets its arguments by name, and they fit its schema. A result that is
    # no string is sent as JSON. The model is told of an exception that a tool raises, and the run goes on.
    tools: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # Decides on a call or a plan. None leaves it open.
    approve: Callable[[api.ToolCall], bool | Verdict | None | Awaitable[bool | Verdict | None]] | None = None
    # Replies to the agent's question, and is given the answers that it suggests. None leaves it open.
    answer: Callable[[str, list[str]], str | None | Awaitable[str | None]] | None = None


def decision_from_verdict(call: api.ToolCall, verdict: bool | Verdict) -> api.Decision:
    if isinstance(verdict, bool):
        verdict = Verdict(verdict)
    arguments = "" if verdict.arguments is None else json.dumps(dict(verdict.arguments))
    return api.Decision(tool_call_id=call.id, approved=verdict.approved, note=verdict.note, arguments=arguments, remember=verdict.remember)


def decision_from_result(call: api.ToolCall, value: object, is_error: bool = False) -> api.Decision:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # The way through bytes mends text with surrogates, such as a file's name that was not UTF-8.
    data = text.encode(errors="replace")
    if len(data) > _MAX_RESULT_BYTES:
        refusal = f"The result has {len(data)} bytes, and the limit is {_MAX_RESULT_BYTES}. Ask for less."
        return api.Decision(tool_call_id=call.id, result=refusal, is_error=True)
    return api.Decision(tool_call_id=call.id, result=data.decode(), is_error=is_error)
