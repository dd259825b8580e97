"""What the asyncio client does in another way than the blocking one."""

import inspect
from asyncio import Lock, sleep
from collections.abc import Callable
from typing import Any

__all__ = ["Lock", "invoke", "sleep"]


async def invoke(handler: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    result = handler(*args, **kwargs)
    return await result if inspect.isawaitable(result) else result
