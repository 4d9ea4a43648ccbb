"""The log: readable on a terminal, and JSON lines anywhere else."""

import asyncio
import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import FilteringBoundLogger, Processor

from holecard_server.telemetry.log_writer import LogWriter

log: FilteringBoundLogger = structlog.get_logger()

_FLUSH_S = 1.0  # for the last lines, should nobody be reading
_RARELY_S = 60.0

_writer: LogWriter | None = None
_warned_at: dict[tuple[str, str], float] = {}


@contextmanager
def to_stderr() -> Iterator[None]:
    """Log to standard error, along with all that Python itself would print there."""
    global _writer
    descriptor = sys.stderr.fileno() if sys.stderr else os.open(os.devnull, os.O_WRONLY)
    renderer: Processor = structlog.processors.JSONRenderer()
    if os.isatty(descriptor):
        renderer = structlog.dev.ConsoleRenderer(colors=sys.platform != "win32", pad_event_to=18)
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        renderer,
    ]
    worded = structlog.wrap_logger(structlog.ReturnLogger(), processors)
    writer = _writer = LogWriter(descriptor, lambda n: worded.warning("log_lines_lost", lines=n))
    structlog.configure(
        processors=processors,
        logger_factory=lambda: writer,
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
    )
    logging.root.addHandler(_FromLibraries())
    logging.captureWarnings(True)
    threading.excepthook = lambda ended: log_fault("thread_fault", ended.exc_value)
    sys.unraisablehook = lambda ignored: log_fault("cleanup_fault", ignored.exc_value)
    try:
        yield
    finally:
        writer.flush(_FLUSH_S)


def silence() -> None:
    """For a server inside a console, whose screen it must not touch."""
    structlog.configure(processors=[], logger_factory=structlog.ReturnLoggerFactory())


def lines_lost() -> int:
    return _writer.lost if _writer else 0


def log_fault(event: str, error: BaseException | None, **context: object) -> None:
    """Says what was raised and where. The error's own text is left out: it could hold a card."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    where = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    log.error(event, error=type(error).__name__, where=where, **context)


def log_loop_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """An exception handler for the loop."""
    if error := context.get("exception"):
        log_fault("loop_fault", error)
    else:
        log.error("loop_fault", error=context["message"])


def warn_rarely(event: str, reason: str, **context: object) -> None:
    """At most once a minute for each reason, since a stranger can cause it at will."""
    now = time.monotonic()
    if now >= _warned_at.get((event, reason), -_RARELY_S) + _RARELY_S:
        _warned_at[event, reason] = now
        log.warning(event, reason=reason, **context)


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            log_fault("library_fault", record.exc_info[1], library=record.name)
        else:
            warn_rarely(
                "library_warning", f"{record.name}:{record.lineno}", text=record.getMessage()
            )
