from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from turnstead import api, methods
from turnstead._async.runtime import Lock
from turnstead._errors import TurnsteadError

if TYPE_CHECKING:
    from turnstead._async.client import AsyncTurnstead

_MAX_WRITE = 32 << 10


class AsyncTerminal:
    """A shell on a copy of a session's files. It outlasts the restart of any service, and loses and repeats nothing."""

    def __init__(self, client: "AsyncTurnstead", info: api.Terminal) -> None:
        self.info = info
        self._client = client
        self._writing = Lock()
        self._written = 0

    def output(self) -> AsyncIterator[api.TerminalOutput]:
        """Yields what the terminal shows, from its start. The last piece has the exit code. The shell ends a minute after this was last read."""
        return self._client.watch_terminal(self.info.session_id, self.info.id)

    async def write(self, keys: str | bytes) -> None:
        """Types keys, of which "\\r" is Enter and "\\x03" Ctrl-C. It waits for the shell to start."""
        data = keys.encode() if isinstance(keys, str) else keys
        async with self._writing:
            for at in range(0, len(data), _MAX_WRITE):
                piece = data[at : at + _MAX_WRITE]
                request = api.WriteTerminalRequest(session_id=self.info.session_id, terminal_id=self.info.id, data=piece, offset=self._written)
                await self._client.call(methods.WriteTerminal, request)
                self._written += len(piece)

    async def resize(self, columns: int, rows: int) -> None:
        request = api.WriteTerminalRequest(session_id=self.info.session_id, terminal_id=self.info.id, columns=columns, rows=rows)
        await self._client.call(methods.WriteTerminal, request)

    async def close(self) -> None:
        """Ends the shell, and removes its computer."""
        try:
            await self._client.call(methods.DeleteTerminal, api.DeleteTerminalRequest(session_id=self.info.session_id, terminal_id=self.info.id))
        except TurnsteadError as error:
            if error.reason != "preview_not_found":
                raise
