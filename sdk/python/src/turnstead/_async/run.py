import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING

from google.protobuf.duration_pb2 import Duration

from turnstead import api, methods
from turnstead._async.runtime import Lock, invoke
from turnstead._async.transport import SILENCE
from turnstead._content import Content
from turnstead._errors import TurnsteadError, error_from_run
from turnstead._handlers import Handlers, decision_from_result, decision_from_verdict

if TYPE_CHECKING:
    from turnstead._async.client import AsyncTurnstead

# Shorter than the idle limits of common proxies.
_LONG_POLL_SECONDS = 25


class AsyncRun:
    """A handle for one run. Iterating it or waiting for it answers its pauses with the handlers."""

    def __init__(self, client: "AsyncTurnstead", id: str, handlers: Handlers) -> None:
        self.id = id
        self._client = client
        self._handlers = handlers
        self._content = Content()
        # Held while handlers are at work, so that an iteration and a wait do not both run them.
        self._answering = Lock()
        # A handler is not called again for a decision that was refused only because somebody else had answered another call.
        self._unsent: dict[tuple[str, str], api.Decision] = {}

    @property
    def text(self) -> str:
        """The text so far of the latest iteration, without what has been taken back."""
        return self._content.text

    def __aiter__(self) -> AsyncGenerator[api.RunEvent, None]:
        return self.events()

    async def events(self, start_index: int = 0) -> AsyncGenerator[api.RunEvent, None]:
        """Yields the run's events until it has ended. At a pause that no handler takes, it waits for somebody else's decision."""
        content = Content()
        self._content = content
        async with aclosing(self._client.watch(self.id, start_index)) as events:
            async for event in events:
                content.add(event)
                yield event
                if event.HasField("paused"):
                    await self.answer_pause()

    async def get(self) -> api.Run:
        """Returns the run as it is now."""
        # Unlike GetRun, this needs no more rights than it takes to start a run.
        return await self._wait_at_most(0)

    async def wait(self) -> api.Run:
        """Returns the run once it has ended, however that was, or once it is paused for calls that no handler takes."""
        while True:
            run = await self._wait_at_most(_LONG_POLL_SECONDS)
            if run.HasField("end_time"):
                return run
            if run.status == api.RunStatus.RUN_STATUS_PAUSED and await self.answer_pause():
                return run

    async def result(self) -> api.Run:
        """Is wait, but raises a RunError unless the run has completed."""
        run = await self.wait()
        if run.status != api.RunStatus.RUN_STATUS_COMPLETED:
            raise error_from_run(run)
        return run

    async def send(self, message: str) -> api.Run:
        """Adds a message, which the model gets at its next step."""
        return await self._client.call(methods.SendMessage, api.SendMessageRequest(run_id=self.id, message=message))

    async def interrupt(self) -> api.Run:
        """Has the run stop, and complete with its work so far. It returns before the run has ended."""
        return await self._client.call(methods.InterruptRun, api.InterruptRunRequest(run_id=self.id))

    async def cancel(self) -> api.Run:
        """Ends the run. The session stays as it was before."""
        return await self._client.call(methods.CancelRun, api.CancelRunRequest(run_id=self.id))

    async def resume(self, message: str = "") -> "AsyncRun":
        """Submits a new run that goes on from the savepoint of this failed or cancelled one."""
        resumed = await self._client.call(methods.ResumeRun, api.ResumeRunRequest(run_id=self.id, message=message))
        return AsyncRun(self._client, resumed.id, self._handlers)

    async def decide(self, *decisions: api.Decision) -> api.Run:
        """Answers calls of the paused run, in place of handlers. The first decision on a call wins."""
        return await self._client.call(methods.ContinueRun, api.ContinueRunRequest(run_id=self.id, decisions=decisions))

    async def answer_pause(self) -> list[api.ToolCall]:
        """Gives the handlers the calls that wait now. If they take none, it returns those calls."""
        async with self._answering:
            run = await self.get()
            waiting = list(run.awaiting_approval) if run.status == api.RunStatus.RUN_STATUS_PAUSED else []
            decisions = []
            for call in waiting:
                key = (call.id, call.arguments)
                decision = self._unsent.get(key) or await self._handle(call)
                if decision:
                    self._unsent[key] = decision
                    decisions.append(decision)
            if not decisions:
                return waiting
            try:
                await self.decide(*decisions)
                self._unsent.clear()
            except TurnsteadError as error:
                if error.reason != "invalid_state":
                    raise
            return []

    async def _handle(self, call: api.ToolCall) -> api.Decision | None:
        handlers = self._handlers
        if call.awaits == "result" and call.name in handlers.tools:
            try:
                result = await invoke(handlers.tools[call.name], **json.loads(call.arguments))
            except Exception as error:
                return decision_from_result(call, str(error) or repr(error), is_error=True)
            return decision_from_result(call, result)
        if call.awaits == "answer" and handlers.answer:
            asked = json.loads(call.arguments)
            answer = await invoke(handlers.answer, asked["question"], asked.get("options", []))
            return None if answer is None else decision_from_result(call, answer)
        if call.awaits not in ("result", "answer") and handlers.approve:
            verdict = await invoke(handlers.approve, call)
            return None if verdict is None else decision_from_verdict(call, verdict)
        return None

    async def _wait_at_most(self, seconds: int) -> api.Run:
        request = api.WaitRunRequest(run_id=self.id, timeout=Duration(seconds=seconds))
        return await self._client.call(methods.WaitRun, request, silence=SILENCE)
