import copy
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from typing import Any, Literal, overload

from turnstead import api, methods
from turnstead._async.run import AsyncRun
from turnstead._async.session import AsyncSession
from turnstead._async.transport import AsyncTransport
from turnstead._errors import TurnsteadError
from turnstead._handlers import Handlers
from turnstead.settings import AgentSettings, TeamSettings, WorkflowSettings


class AsyncTurnstead(AsyncTransport):
    """A client of one Turnstead."""

    def session(
        self, agent_id: str, *, id: str = "", user_id: str = "", source: str | api.Source | None = None, handlers: Handlers | None = None
    ) -> AsyncSession:
        """Returns a handle for a session of an agent, a team or a workflow. Its first run or import creates it.

        `id` is a new one by default. `source` is the repository that is cloned before the first turn, or just its URL.
        """
        repository = api.Source(git_url=source) if isinstance(source, str) else source
        return AsyncSession(self, agent_id, id, user_id, repository, handlers or Handlers())

    def run(self, id: str, handlers: Handlers | None = None) -> AsyncRun:
        """Returns a handle for a run that has been submitted, by this process or by another."""
        return AsyncRun(self, id, handlers or Handlers())

    async def watch(self, run_id: str, start_index: int = 0) -> AsyncGenerator[api.RunEvent, None]:
        """Yields a run's events from an index on, each once and in order, until the run has ended. It reconnects by itself."""
        request = api.WatchRunRequest(run_id=run_id, start_index=start_index)

        # A proxy can end a stream as cleanly as the gateway does.
        async def is_over() -> bool:
            run = await self.run(run_id).get()
            return run.HasField("end_time") and run.event_count <= request.start_index

        async with aclosing(self._follow(methods.WatchRun, request, is_over)) as events:
            async for event in events:
                request.start_index = event.index + 1
                yield event

    async def feed(self, request: api.WatchFeedRequest | None = None) -> AsyncGenerator[api.FeedItem, None]:
        """Yields each change to the runs and sessions that the caller may see, once and in order. It reconnects by itself, and never ends."""
        request = copy.deepcopy(request) or api.WatchFeedRequest()

        async def is_over() -> bool:
            return False

        async with aclosing(self._follow(methods.WatchFeed, request, is_over)) as items:
            async for item in items:
                request.after = item.cursor
                yield item

    async def watch_terminal(self, session_id: str, terminal_id: str) -> AsyncGenerator[api.TerminalOutput, None]:
        """Yields a terminal's output from its start, until its shell has exited. It reconnects by itself."""
        request = api.WatchTerminalRequest(session_id=session_id, terminal_id=terminal_id)
        has_exited = False

        async def is_over() -> bool:
            return has_exited

        async with aclosing(self._follow(methods.WatchTerminal, request, is_over)) as pieces:
            async for piece in pieces:
                request.offset = piece.next_offset
                has_exited = piece.HasField("exit_code")
                yield piece

    async def list_runs(self, **filters: Any) -> AsyncIterator[api.Run]:
        """Yields the runs of every page. The filters are the fields of ListRunsRequest."""
        async for page in self.pages(methods.ListRuns, api.ListRunsRequest(**filters)):
            for run in page.runs:
                yield run

    async def list_sessions(self, **filters: Any) -> AsyncIterator[api.Session]:
        """Yields the sessions of every page. The filters are the fields of ListSessionsRequest."""
        async for page in self.pages(methods.ListSessions, api.ListSessionsRequest(**filters)):
            for session in page.sessions:
                yield session

    @overload
    async def publish(self, component_type: Literal["agent"], settings: AgentSettings, user_id: str = "") -> int: ...
    @overload
    async def publish(self, component_type: Literal["team"], settings: TeamSettings, user_id: str = "") -> int: ...
    @overload
    async def publish(self, component_type: Literal["workflow"], settings: WorkflowSettings, user_id: str = "") -> int: ...
    async def publish(self, component_type: str, settings: Mapping[str, Any], user_id: str = "") -> int:
        """Stores an agent, a team or a workflow, or a new version of it. New runs get that version, whose number is returned."""
        version: dict[str, Any] = {"component_id": settings["id"], "user_id": user_id, "config": settings, "stage": "published"}
        try:
            component = await self.call(methods.CreateComponent, api.CreateComponentRequest(component_type=component_type, **version))
            return component.current_version
        except TurnsteadError as error:
            if error.reason != "component_exists":
                raise
        added = await self.call(methods.CreateComponentVersion, api.CreateComponentVersionRequest(**version))
        return added.version
