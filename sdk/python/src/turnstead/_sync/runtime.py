"""What the blocking client does in another way than the asyncio one."""

import inspect
from collections.abc import Callable
from threading import Lock
from time import sleep
from typing import Any

__all__ = ["Lock", "invoke", "sleep"]


def invoke(handler: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if inspect.iscoroutinefunction(handler):
        raise TypeError("the handler is a coroutine function: use AsyncTurnstead, or a plain function")
    return handler(*args, **kwargs)
