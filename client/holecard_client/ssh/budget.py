"""Each visitor's share of the door's one thread.

The loop times everything that it runs for a visitor, whatever key, command or frame that is. Anyone
who stays within an ordinary player's needs is never held up. All the rest share one allowance, and
their keys and frames wait for it.
"""

import asyncio
import functools
import time
from collections.abc import Callable
from contextvars import Context, ContextVar
from typing import Any, TypeVar, TypeVarTuple, cast

from holecard_common.rates import RateLimiter

_OWN_S = 0.04  # of CPU time, in each `_OWN_PERIOD_S`: about three times what playing takes
_OWN_PERIOD_S = 1.6  # short, or a crowd of rude newcomers would spend theirs all at once
_BRIEF_S = 0.008  # longer work counts for more, since everyone waits until it is done
_SHARED_S = 0.02
_SHARED_PERIOD_S = 0.1
_Callback = TypeVar("_Callback", bound=Callable[..., object])
_Ts = TypeVarTuple("_Ts")


class Budget:
    def __init__(self, shared: RateLimiter) -> None:
        self._own = RateLimiter(lambda: _OWN_S, _OWN_PERIOD_S)
        self._shared = shared
        self._rests_until = 0.0

    def run(self, callback: Callable[..., object], *arguments: Any) -> None:
        clock = asyncio.get_running_loop().time
        began_at, began_s = clock(), time.thread_time()
        try:
            callback(*arguments)
        finally:
            cpu_s = time.thread_time() - began_s
            if not self._own.spend(cost=cpu_s * max(cpu_s / _BRIEF_S, 1)):
                self._own.charge(cost=max(self._own.left(), 0))
                # By the clock, since that is how long the others waited if the machine is busy.
                self._shared.charge(cost=clock() - began_at)
                self._rests_until = clock() + self._shared.wait_s()

    def rest_s(self) -> float:
        return max(self._rests_until - asyncio.get_running_loop().time(), 0.0)


_CURRENT: ContextVar[Budget | None] = ContextVar("budget", default=None)


class MeteredLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self.shared = RateLimiter(lambda: _SHARED_S, _SHARED_PERIOD_S)

    def call_soon(
        self, callback: Callable[[*_Ts], object], *args: *_Ts, context: Context | None = None
    ) -> asyncio.Handle:
        return super().call_soon(_metered(callback, context), *args, context=context)

    def call_at(
        self,
        when: float,
        callback: Callable[[*_Ts], object],
        *args: *_Ts,
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        return super().call_at(when, _metered(callback, context), *args, context=context)


def open_budget() -> None:
    """Charge the current task, and all that it starts, to a new visitor."""
    loop = asyncio.get_running_loop()
    assert isinstance(loop, MeteredLoop)
    _CURRENT.set(Budget(loop.shared))


def rest_s() -> float:
    """How long the current visitor's next key or frame must wait."""
    budget = _CURRENT.get()
    return budget.rest_s() if budget else 0.0


def _metered(callback: _Callback, context: Context | None) -> _Callback:
    budget = _CURRENT.get() if context is None else context.get(_CURRENT)
    return cast(_Callback, functools.partial(budget.run, callback)) if budget else callback
