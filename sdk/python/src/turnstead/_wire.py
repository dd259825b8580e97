"""Turns a call into its REST form, and a stream's bytes into messages."""

import json
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message

from turnstead._errors import TurnsteadError, error_from_status

Input = TypeVar("Input", bound=Message)
Output = TypeVar("Output", bound=Message)

# These change something, but nothing more when they are repeated.
_IDEMPOTENT = ("CancelRunRequest", "InterruptRunRequest", "ContinueRunRequest", "PutSecretRequest", "StartPreviewRequest", "DeleteTerminalRequest")


@dataclass(frozen=True)
class Request:
    verb: str
    # The path with its query.
    target: str
    body: bytes | None
    # Whether sending it twice does no more than sending it once.
    can_repeat: bool


@dataclass(frozen=True)
class Method(Generic[Input, Output]):
    """One method of the API. `body` names the field that is its body, or is `*` for all."""

    input: type[Input]
    output: type[Output]
    verb: str
    path: str
    body: str

    def encode(self, message: Input) -> Request:
        """Puts each field where the route has it. A request that takes an idempotency key gets one."""
        if not isinstance(message, self.input):
            raise TypeError(f"the method takes a {self.input.__name__}, and not a {type(message).__name__}")
        fields = MessageToDict(message, preserving_proto_field_name=True)
        has_key = "idempotency_key" in message.DESCRIPTOR.fields_by_name
        if has_key:
            fields.setdefault("idempotency_key", uuid.uuid4().hex)
        is_numbered_write = self.input.__name__ == "WriteTerminalRequest" and ("offset" in fields or "data" not in fields)
        can_repeat = self.verb == "GET" or has_key or is_numbered_write or self.input.__name__ in _IDEMPOTENT
        path = re.sub(r"\{([\w.]+)\}", lambda name: _take_segment(fields, name[1]), self.path)
        if self.body == "*":
            return Request(self.verb, path, json.dumps(fields).encode(), can_repeat)
        body = json.dumps(fields.pop(self.body, {})).encode() if self.body else None
        # The route for a diff has the fields of its comparison at the top.
        if self.input.__name__ == "DiffWorkspaceRequest":
            fields = fields.get("comparison", {})
        query = urlencode([pair for name, value in fields.items() for pair in _to_query(name, value)])
        return Request(self.verb, f"{path}?{query}" if query else path, body, can_repeat)

    def decode(self, answer: dict[str, Any]) -> Output:
        # A newer server may send fields and kinds that this client does not know.
        return ParseDict(answer, self.output(), ignore_unknown_fields=True)


def _take_segment(fields: dict[str, Any], name: str) -> str:
    """Removes a field such as `session.id`, and returns it as a part of a path."""
    first, _, inner = name.partition(".")
    if inner:
        return _take_segment(fields.get(first, {}), inner)
    # Only a version may be left out: 0 is the current one.
    value = str(fields.pop(name, "0" if name == "version" else ""))
    if value in ("", ".", ".."):
        raise TurnsteadError(f'{name} cannot be "{value}": give an id', "invalid_argument")
    return quote(value, safe="")


def _to_query(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _to_query(name, item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _to_query(f"{name}[{key}]" if name == "metadata" else f"{name}.{key}", inner)
    elif name == "update_mask":
        # JSON has a mask's names in camel case, and a query has them as they are.
        yield name, re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), value)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


class StreamReader:
    """Reads a stream that comes as server-sent events or as JSON lines.

    It splits the lines itself, since httpx also splits them at characters that JSON does not escape.
    """

    def __init__(self) -> None:
        self._unfinished = b""
        self._is_error = False

    def feed(self, chunk: bytes) -> Iterator[dict[str, Any]]:
        *lines, self._unfinished = (self._unfinished + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"event: "):
                self._is_error = line == b"event: error"
            elif line.startswith(b"data: "):
                data = json.loads(line.removeprefix(b"data: "))
                if self._is_error:
                    raise error_from_status(data)
                yield data
            elif line.startswith(b"{"):
                envelope = json.loads(line)
                if "error" in envelope:
                    raise error_from_status(envelope["error"])
                yield envelope["result"]
