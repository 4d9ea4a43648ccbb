"""How long each seat has left, counted from when the server said so."""

from collections.abc import Callable

from holecard_client import Message, events, replies

_LONGEST_S = 86_400.0


class Clocks:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._deadlines: dict[int, float] = {}
        self._stopped_at: float | None = None
        self._paused = False
        self._outage = False

    def left_s(self, seat: int) -> float | None:
        deadline = self._deadlines.get(seat)
        return None if deadline is None else max(deadline - self._time(), 0.0)

    def hear(self, message: Message) -> None:
        match message:
            case replies.Snapshot():
                self._paused = message.view.paused
                self._outage = False
                for seat, seconds in enumerate(message.left_s):
                    self._set(seat, seconds)
            case events.Asked():
                self._set(message.seat, message.seconds)
            case events.ClockSet():
                for seat in message.seats:
                    self._set(seat, message.seconds)
            case events.Paused():
                self._paused = message.paused
            case replies.Notice(kind="outage" | "recovered"):
                self._outage = message.kind == "outage"
        if self._paused or self._outage:
            self._stopped_at = self._time()
        elif self._stopped_at is not None:
            stood_s = self._now() - self._stopped_at
            self._stopped_at = None
            self._deadlines = {seat: at + stood_s for seat, at in self._deadlines.items()}

    def _time(self) -> float:
        return self._now() if self._stopped_at is None else self._stopped_at

    def _set(self, seat: int, seconds: float | None) -> None:
        if seconds is not None and 0 <= seconds <= _LONGEST_S:
            self._deadlines[seat] = self._time() + seconds
        else:
            self._deadlines.pop(seat, None)
