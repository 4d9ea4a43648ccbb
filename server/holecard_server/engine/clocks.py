"""A table's deadlines, in seconds of the time that its actor passes in.

They are not saved. Events say how long a decision has left, and recovery starts again from that.
"""

import math
from typing import Literal

Kind = Literal[
    "decision", "return", "hold", "sit_out", "host", "stall", "entropy", "empty",
    "grace", "deserted", "pace",  # only at a tournament's table
]  # fmt: skip
Alarm = tuple[Kind, int]  # with the seat's number, or 0 if it is the table's


class Clocks:
    __slots__ = ("_deadlines", "_lengths", "now_s", "wake_s")

    def __init__(self, now_s: float) -> None:
        self.now_s = now_s
        self.wake_s = math.inf  # no deadline is earlier. It may be early, which costs one tick.
        self._deadlines: dict[Alarm, float] = {}
        self._lengths: dict[Alarm, float] = {}  # of all but decisions

    def start(self, kind: Kind, seat: int, seconds: float | None) -> None:
        if seconds is None:
            self._deadlines.pop((kind, seat), None)
        else:
            deadline = self._deadlines[kind, seat] = self.now_s + seconds
            if deadline < self.wake_s:
                self.wake_s = deadline
            if kind != "decision":
                self._lengths[kind, seat] = seconds

    def set_length(self, kind: Kind, seconds: float) -> None:
        """As if each running clock of this kind had been started with `seconds`."""
        for alarm, length in self._lengths.items():
            if alarm[0] == kind and alarm in self._deadlines:
                self._deadlines[alarm] += seconds - length
                self._lengths[alarm] = seconds
                self.wake_s = min(self.wake_s, self._deadlines[alarm])

    def left_s(self, kind: Kind, seat: int) -> float | None:
        deadline = self._deadlines.get((kind, seat))
        return None if deadline is None else round(max(deadline - self.now_s, 0.0), 2)

    def pop_due(self) -> Alarm | None:
        """The earliest alarm that has rung. What it was set for may have happened since."""
        alarm = min(self._deadlines, key=self._deadlines.__getitem__, default=None)
        self.wake_s = self._deadlines[alarm] if alarm else math.inf
        if alarm is None or self.wake_s > self.now_s:
            return None
        del self._deadlines[alarm]
        return alarm
