from typing import Any

import httpx

from turnstead import api

# gRPC's codes for a call that a stopping service has cut: cancelled, unknown, internal and unavailable.
_CUT_CODES = (1, 2, 13, 14)


class TurnsteadError(Exception):
    """A call that the server has refused, or that has not reached it.

    `reason` is a stable name, such as `queue_full`; it is `unavailable` if no gateway has answered.
    `retryable` says whether the same request may succeed later.
    """

    def __init__(self, message: str, reason: str = "unknown", retryable: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.retryable = retryable


class RunError(TurnsteadError):
    """A run that has not completed. The reason is that of its failure, or `cancelled`, or `paused`."""

    run: api.Run


def error_from_run(run: api.Run) -> RunError:
    cause = run.failure
    if run.status == api.RunStatus.RUN_STATUS_PAUSED:
        names = ", ".join(call.name for call in run.awaiting_approval)
        cause = api.Failure(reason="paused", message=f"it is paused for {names}: give it a handler for that, or call decide")
    elif not run.HasField("failure"):
        cause = api.Failure(reason="cancelled", message="it was cancelled")
    error = RunError(f"run {run.id}: {cause.message}", cause.reason, cause.retryable)
    error.run = run
    return error


def error_from_status(status: dict[str, Any]) -> TurnsteadError:
    message = status.get("message", "the server gave no cause")
    for detail in status.get("details", []):
        if "reason" in detail:
            return TurnsteadError(message, detail["reason"], detail.get("metadata", {}).get("retryable") == "true")
    if status.get("code") in _CUT_CODES:
        return TurnsteadError(message, "unavailable", retryable=True)
    return TurnsteadError(message)


def error_from_response(response: httpx.Response) -> TurnsteadError:
    """Reads an answer that is not a success. A proxy's is not in the API's form."""
    try:
        status = response.json()
    except ValueError:
        status = None
    if isinstance(status, dict) and isinstance(status.get("code"), int):
        return error_from_status(status)
    message = f"{response.url} answered {response.status_code}, and not as a Turnstead gateway does: {response.text[:200]}"
    if response.status_code in (502, 503, 504):
        return TurnsteadError(message, "unavailable", retryable=True)
    return TurnsteadError(message)
