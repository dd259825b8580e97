import random
import time

from turnstead._errors import TurnsteadError

_FIRST_PAUSE = 0.05
_MAX_PAUSE = 2.0


class Retrier:
    """Paces one series of failed calls."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE
        self._since: float | None = None

    def pause_after(self, error: TurnsteadError, patience: float) -> float:
        """Returns how long to wait if the call should be made again, and otherwise raises its error."""
        now = time.monotonic()
        self._since = self._since or now
        if error.reason not in ("unavailable", "overloaded") or now - self._since >= patience:
            raise error
        pause = random.uniform(self._pause / 2, self._pause)
        self._pause = min(2 * self._pause, _MAX_PAUSE)
        return pause
