"""An event loop on virtual time, whose machines can be switched off between any two callbacks."""

import asyncio
import contextvars
import heapq
import itertools
from collections import deque

_MOST_AT_ONE_INSTANT = 500_000  # callbacks; more than this is a loop that never waits


class Machine:
    """Owns every task, timer and socket that is made while it is `MACHINE`."""

    def __init__(self, address):
        self.address = address
        self.alive = True
        self.sockets = []


MACHINE = contextvars.ContextVar("machine", default=Machine("127.0.0.1"))  # noqa: B039


class _Call:
    __slots__ = ("args", "callback", "context")

    def __init__(self, callback, args, context):
        self.callback, self.args = callback, args
        self.context = contextvars.copy_context() if context is None else context

    def cancel(self):
        self.callback = None


class VirtualLoop(asyncio.AbstractEventLoop):
    """When nothing is ready, time jumps to the next timer. Ties run in the order they were set."""

    def __init__(self):
        self._now = 1000.0
        self._ready, self._timers, self._order = deque(), [], itertools.count()
        self._tasks = {}
        self._of_the_dead = []
        self._errors = []

    def run_until_complete(self, future):
        """Also raises what any callback or forgotten task raised, as soon as it does."""
        asyncio._set_running_loop(self)
        try:
            main = self.create_task(future)
            self._run(main)
            return main.result()
        finally:
            asyncio._set_running_loop(None)

    def close(self):
        """Unwind what is left now, or the collector would do so in the middle of another run."""
        asyncio._set_running_loop(self)
        self._ready += self._of_the_dead
        for _ in range(100):
            for task in list(self._tasks):
                task.cancel()
            for _ in range(len(self._ready)):
                call = self._ready.popleft()
                if call.callback:
                    call.context.run(call.callback, *call.args)
            if not self._tasks:
                break
        asyncio._set_running_loop(None)

    def _run(self, main):
        ready, timers, calls = self._ready, self._timers, 0
        while not main.done():
            if not ready:
                assert timers, "everything is waiting, and nothing will ever happen"
                if timers[0][0] > self._now:
                    self._now, calls = timers[0][0], 0
                while timers and timers[0][0] <= self._now:
                    ready.append(heapq.heappop(timers)[2])
            call = ready.popleft()
            if call.callback is None:
                continue
            machine = call.context.get(MACHINE)
            if machine is None or machine.alive:
                call.context.run(call.callback, *call.args)
            else:
                self._of_the_dead.append(call)
            if self._errors:
                raise self._errors[0]
            calls += 1
            assert calls < _MOST_AT_ONE_INSTANT, "something runs for ever without waiting"

    def time(self):
        return self._now

    def block(self, seconds):
        """As `time.sleep` does: time passes, and nothing runs."""
        self._now += seconds
        while self._timers and self._timers[0][0] <= self._now:
            self._ready.append(heapq.heappop(self._timers)[2])

    def call_soon(self, callback, *args, context=None):
        call = _Call(callback, args, context)
        self._ready.append(call)
        return call

    def call_at(self, when, callback, *args, context=None):
        call = _Call(callback, args, context)
        heapq.heappush(self._timers, (when, next(self._order), call))
        return call

    def call_later(self, delay, callback, *args, context=None):
        return self.call_at(self._now + delay, callback, *args, context=context)

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coro, **options):
        task = asyncio.Task(coro, loop=self, **options)
        self._tasks[task] = None
        task.add_done_callback(self._forget, context=contextvars.Context())
        return task

    def _forget(self, task):
        del self._tasks[task]
        # Waiting for the collector to report a failed task would not happen at a repeatable time.
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, self.expected_errors):
            self._errors.append(error)

    expected_errors = ()
    """What a task may end with, for whoever awaits it."""

    def call_exception_handler(self, context):
        if "future" not in context:  # that is, not from the collector
            self._errors.append(context.get("exception") or AssertionError(context["message"]))

    def get_debug(self):
        return False

    def is_running(self):
        return True

    def is_closed(self):
        return False
