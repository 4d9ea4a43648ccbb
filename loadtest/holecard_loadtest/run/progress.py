"""The live line on standard error. In a log, it is a new line every few seconds."""

import contextlib
import shutil
import sys
import time

import click

from holecard_loadtest.plan import Plan
from holecard_loadtest.results.record import Record
from holecard_loadtest.results.tally import counted

_TERMINAL_S = 0.25
_LOG_S = 5.0
_ERASE_REST = "\x1b[K"


class Progress:
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def update(self, stage: str, plan: Plan, record: Record) -> None:
        now = time.monotonic()
        if now - self._shown_at < (_TERMINAL_S if self._live else _LOG_S):
            return
        self._shown_at = now
        if record.measured_from is None:
            parts = [f"{stage}: {record.seated:,} tables seated", f"{record.started:,} playing"]
        else:
            seconds = now - record.measured_from
            whole = (
                f" of {plan.duration_s:g}"
                if seconds <= plan.duration_s and not plan.tournament
                else ""
            )
            parts = [f"{stage}: {seconds:.0f}{whole} s"]
            if plan.faults:
                parts.append(f"{len(record.faults)} of {sum(plan.faults.values())} faults")
        if record.points:
            point = record.points[-1]
            parts.append(f"{point.actions_per_s:,.0f} actions/s")
            if point.p99_ms is not None:
                parts.append(f"p99 {point.p99_ms:,.1f} ms")
        parts.append(counted(record.whole.errors.count, "error"))
        parts.append(counted(record.whole.violations.count, "violation"))
        if self._live:
            self.show(", ".join(parts))
        else:
            self.say(", ".join(parts))

    def show(self, text: str) -> None:
        """On a terminal only, until the next."""
        if self._live:
            text = text[: shutil.get_terminal_size().columns - 1]
            _write(f"\r{text}{_ERASE_REST}")

    def say(self, text: str) -> None:
        self.clear()
        _write(f"{text}\n")

    def clear(self) -> None:
        self.show("")


def _write(text: str) -> None:
    with contextlib.suppress(OSError):  # the terminal has hung up, and the run must still tidy up
        click.echo(text, nl=False, err=True)
