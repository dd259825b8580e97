import uuid
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from turnstead import api, methods
from turnstead._async.run import AsyncRun
from turnstead._async.terminal import AsyncTerminal
from turnstead._handlers import Handlers

if TYPE_CHECKING:
    from turnstead._async.client import AsyncTurnstead


class AsyncSession:
    """A handle for one session: a workspace and a conversation, whose runs take turns."""

    def __init__(self, client: "AsyncTurnstead", agent_id: str, id: str, user_id: str, source: api.Source | None, handlers: Handlers) -> None:
        self.id = id or uuid.uuid4().hex
        self.agent_id = agent_id
        self._client = client
        self._user_id = user_id
        self._source = source
        self._handlers = handlers

    async def submit(self, message: str, **fields: Any) -> AsyncRun:
        """Queues a run, and returns at once. The fields are those of CreateRunRequest, such as `attachments` or `model`."""
        fields = {"user_id": self._user_id, "source": self._source, **fields}
        request = api.CreateRunRequest(agent_id=self.agent_id, session_id=self.id, message=message, **fields)
        run = await self._client.call(methods.CreateRun, request)
        return self.attach(run.id)

    async def run(self, message: str, **fields: Any) -> api.Run:
        """Queues a run, and returns it once it has completed. Otherwise it raises a RunError."""
        run = await self.submit(message, **fields)
        return await run.result()

    async def exec(self, script: str) -> api.Run:
        """Runs a shell command in the workspace. An exit code other than 0 is no error."""
        return await self.run("", command=api.Command(script=script))

    def attach(self, run_id: str) -> AsyncRun:
        """Returns a handle, with this session's handlers, for one of its runs."""
        return AsyncRun(self._client, run_id, self._handlers)

    async def get(self) -> api.Session:
        """Returns the session as it is now, with its status, last run and cost."""
        return await self._client.call(methods.GetSession, api.GetSessionRequest(session_id=self.id))

    async def diff(self, **comparison: Any) -> str:
        """Returns a patch. By default it has all changes since the clone or the import; `run_id` gives one run's."""
        request = api.DiffWorkspaceRequest(session_id=self.id, comparison=api.Comparison(**comparison))
        patch = await self._client.download(methods.DiffWorkspace, request)
        return patch.decode(errors="replace")

    async def read_file(self, path: str) -> bytes:
        return await self._client.download(methods.ReadFile, api.ReadFileRequest(session_id=self.id, path=path))

    async def import_workspace(self, archive: bytes, **fields: Any) -> api.ImportWorkspaceResponse:
        """Makes a tar, tar.gz or zip archive the workspace."""
        request = api.ImportWorkspaceRequest(session_id=self.id, agent_id=self.agent_id, user_id=self._user_id, **fields)
        return await self._client.upload(methods.ImportWorkspace, request, archive)

    async def export_workspace(self, **fields: Any) -> bytes:
        """Returns the workspace as a tar."""
        return await self._client.download(methods.ExportWorkspace, api.ExportWorkspaceRequest(session_id=self.id, **fields))

    async def push(self, branch: str, **fields: Any) -> api.Pushed:
        """Commits and pushes the work, and may open a pull request. It returns once that is done."""
        run = await self._client.call(methods.PushBranch, api.PushBranchRequest(session_id=self.id, branch=branch, **fields))
        ended = await self.attach(run.id).result()
        return ended.pushed

    async def fork(self, **fields: Any) -> "AsyncSession":
        """Starts a new session from this one's files and conversation. It has the same handlers."""
        fork = await self._client.call(methods.ForkSession, api.ForkSessionRequest(session_id=self.id, **fields))
        return AsyncSession(self._client, fork.agent_id, fork.id, self._user_id, None, self._handlers)

    async def preview(self, name: str = "", **fields: Any) -> api.Preview:
        """Starts one of the sandbox's previews on this session's files, or finds it. Its `url` can be opened at once."""
        return await self._client.call(methods.StartPreview, api.StartPreviewRequest(session_id=self.id, name=name, **fields))

    async def open_terminal(self, **fields: Any) -> AsyncTerminal:
        """Starts a shell on a copy of this session's files. Its changes are not saved."""
        created = await self._client.call(methods.CreateTerminal, api.CreateTerminalRequest(session_id=self.id, **fields))
        return AsyncTerminal(self._client, created)

    async def create_token(self, *, read_only: bool = False, ttl: timedelta | None = None) -> str:
        """Returns a short-lived token that allows only this session, which must exist, for a browser."""
        request = api.CreateSessionTokenRequest(session_id=self.id, read_only=read_only)
        if ttl is not None:
            request.ttl.FromTimedelta(ttl)
        created = await self._client.call(methods.CreateSessionToken, request)
        return created.token

    async def delete(self) -> None:
        """Stops the session's runs, and deletes it."""
        await self._client.call(methods.DeleteSession, api.DeleteSessionRequest(session_id=self.id))
