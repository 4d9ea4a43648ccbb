"""All that this layer knows of the actors above it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Protocol, TypeVar

_M_contra = TypeVar("_M_contra", contravariant=True)
_T = TypeVar("_T")


class Recipient(Protocol[_M_contra]):
    """A mailbox as a sender sees it. The sender need not know what else it takes."""

    def post(self, message: _M_contra) -> bool: ...

    def when_drained(self, resume: Callable[[], None]) -> None: ...


class Supervisor(Protocol):
    def start(
        self, work: Coroutine[Any, Any, _T], *, essential: bool = False
    ) -> asyncio.Task[_T]: ...
