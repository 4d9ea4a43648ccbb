"""The log: readable on a terminal, and JSON lines anywhere else."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()


def to_stderr() -> None:
    renderer: Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer(colors=sys.platform != "win32", pad_event_to=18)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            renderer,
        ],
        logger_factory=lambda: _Stderr(),
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
    )


def silence() -> None:
    """For a server inside a console, whose screen it must not touch."""
    structlog.configure(processors=[], logger_factory=structlog.ReturnLoggerFactory())


def log_fault(event: str, error: BaseException, **context: object) -> None:
    """Says what was raised and where. The error's own text is left out: it could hold a card."""
    frames = traceback.extract_tb(error.__traceback__)
    where = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    log.error(event, error=type(error).__name__, where=where, **context)


class _Stderr:
    def info(self, line: str) -> None:
        try:
            print(line, file=sys.stderr, flush=True)
        except OSError:
            return  # a full disk or a closed pipe must not stop the game

    warning = error = info
