import copy
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any, Self

import httpx

from turnstead._async.runtime import invoke, sleep
from turnstead._errors import TurnsteadError, error_from_response
from turnstead._retry import Retrier
from turnstead._wire import Input, Method, Output, Request, StreamReader

# These come as server-sent events, which the gateway keeps alive every ten seconds.
_WATCHES = ("WatchRunRequest", "WatchFeedRequest", "WatchPreviewLogRequest", "WatchTerminalRequest")

# A connection is taken for dead after this many seconds of silence in a watch, or in a wait that the server ends sooner.
SILENCE = 60.0


class AsyncTransport:
    """Makes any call of the API."""

    def __init__(
        self,
        server: str = "",
        *,
        token: str | Callable[[], Any] | None = None,
        patience: float | None = None,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        """Connects on first use.

        `server` is the gateway's URL: by default $TURNSTEAD_SERVER, or else http://127.0.0.1:7777.
        `token` is the shared key or a token, by default $TURNSTEAD_KEY. A function is asked before each request.
        `patience` is how many seconds to keep trying to reach a gateway: by default 120, or 10 if none has answered yet.
        `http` replaces the HTTP client, such as with one that trusts a private authority. It stays yours to close.
        """
        server = (server or os.environ.get("TURNSTEAD_SERVER") or "127.0.0.1:7777").strip().rstrip("/")
        self._server = server if "://" in server else f"http://{server}"
        if not self._server.lower().startswith(("http://", "https://")):
            raise ValueError(f"{server!r} is not a server's address: write http://host:port or https://host")
        self._token = os.environ.get("TURNSTEAD_KEY", "") if token is None else token
        self._patience = patience
        self._has_reached = False
        self._owns_http = http is None
        # Each run that is watched holds a connection, so a limit would make other calls wait for runs to end.
        self._http = http or httpx.AsyncClient(limits=httpx.Limits(max_connections=None))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Closes the connections. Runs go on."""
        if self._owns_http:
            await self._http.aclose()

    async def call(self, method: Method[Input, Output], request: Input, *, silence: float | None = None) -> Output:
        """Calls a method, such as `methods.GetRun`. One that is safe to repeat outlasts a gateway's restart."""
        response = await self._request(method.encode(request), {"content-type": "application/json"}, silence)
        return method.decode(response.json())

    async def pages(self, method: Method[Input, Output], request: Input) -> AsyncIterator[Output]:
        """Yields each page of a list."""
        next_request: Any = copy.deepcopy(request)
        while True:
            page: Any = await self.call(method, next_request)
            next_request.page_token = page.next_page_token
            yield page
            if not next_request.page_token:
                return

    async def stream(self, method: Method[Input, Output], request: Input) -> AsyncGenerator[Output, None]:
        """Yields the messages of a stream. It does not reconnect."""
        is_watch = method.input.__name__ in _WATCHES
        headers = {"accept": "text/event-stream"} if is_watch else {}
        reader = StreamReader()
        async with self._open(method.encode(request), headers, SILENCE if is_watch else None) as response:
            async for chunk in response.aiter_bytes():
                for message in reader.feed(chunk):
                    yield method.decode(message)

    async def download(self, method: Method[Input, Output], request: Input) -> bytes:
        """Calls one of the methods that give bytes: ExportWorkspace, ReadFile or DiffWorkspace."""
        response = await self._request(method.encode(request), {}, None)
        return response.content

    async def upload(self, method: Method[Input, Output], request: Input, data: bytes) -> Output:
        """Calls the method that takes bytes, which is ImportWorkspace."""
        response = await self._request(replace(method.encode(request), body=data), {}, None)
        return method.decode(response.json())

    async def _follow(self, method: Method[Input, Output], request: Input, is_over: Callable[[], Awaitable[bool]]) -> AsyncGenerator[Output, None]:
        """Yields a stream, and opens it again whenever it is cut, so the caller must keep `request` at its position."""
        retrier = Retrier()
        while True:
            opened = time.monotonic()
            failure = TurnsteadError("the stream keeps ending early: check the proxies before the gateway", "unavailable", retryable=True)
            try:
                async with aclosing(self.stream(method, request)) as messages:
                    async for message in messages:
                        retrier = Retrier()
                        yield message
                if await is_over():
                    return
            except TurnsteadError as error:
                failure = error
            # A stream that was open for longer than it may be silent was healthy, even if it had no message.
            if time.monotonic() - opened > 1.5 * SILENCE:
                retrier = Retrier()
            await sleep(retrier.pause_after(failure, self._current_patience()))

    def _current_patience(self) -> float:
        if self._patience is not None:
            return self._patience
        return 120 if self._has_reached else 10

    async def _request(self, request: Request, headers: dict[str, str], silence: float | None) -> httpx.Response:
        retrier = Retrier()
        while True:
            try:
                async with self._open(request, headers, silence) as response:
                    await response.aread()
                    return response
            except TurnsteadError as error:
                if not request.can_repeat:
                    raise
                await sleep(retrier.pause_after(error, self._current_patience()))

    @asynccontextmanager
    async def _open(self, request: Request, headers: dict[str, str], silence: float | None) -> AsyncIterator[httpx.Response]:
        token = self._token if isinstance(self._token, str) else await invoke(self._token)
        if token.strip():
            headers = {**headers, "authorization": f"Bearer {token.strip()}"}
        url = self._server + request.target
        timeout = httpx.Timeout(silence, connect=10)
        try:
            async with self._http.stream(request.verb, url, content=request.body, headers=headers, timeout=timeout) as response:
                self._has_reached = True
                if not response.is_success:
                    await response.aread()
                    raise error_from_response(response)
                yield response
        except (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError, httpx.ProxyError) as cause:
            raise TurnsteadError(f"no gateway answers at {self._server} ({cause!r})", "unavailable", retryable=True) from cause
