"""What becomes of a command whose output cannot be written.

The command is never interrupted, so it still writes its files and finds its exit status. If the
reader has merely left, as `head` does, nothing is said. Any other failure, such as a full disk,
ends in one sentence and a failing status.
"""

import contextlib
import errno
import io
import sys
from collections.abc import Iterator
from typing import Any, TextIO

_READER_LEFT = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)  # the last is Windows' word for it


class _Outlet(io.FileIO):
    """A standard stream that remembers its first failure, and drops what follows it."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def failure() -> OSError | None:
    """Why standard output takes no more, if it does not. A command with no end must ask."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return outlet.failure if isinstance(outlet, _Outlet) else None


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Wraps the whole life of a process."""
    sys.stdout = _guard(sys.stdout)
    sys.stderr = _guard(sys.stderr)
    try:
        yield
    except SystemExit as ending:
        if _report():
            raise SystemExit(ending.code or 1) from None
        raise
    if _report():
        raise SystemExit(1)


def _guard(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(
        io.BufferedWriter(outlet),
        stream.encoding,
        errors="backslashreplace",  # for a name that the locale cannot spell
        line_buffering=bool(stream.line_buffering or stream.write_through),
    )


def _report() -> bool:
    """Says so, if output was lost that somebody wanted."""
    if sys.stdout:
        sys.stdout.flush()
    error = failure()
    if error is None or error.errno in _READER_LEFT:
        return False
    print(f"Error: Cannot write the output: {error.strerror}.", file=sys.stderr)
    return True
