"""A terminal or pipe used line by line: no escape codes, and nothing drawn twice."""

import asyncio
import contextlib
import io
import sys
import threading
from collections.abc import Callable, Iterator

from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.input.draft import Draft
from holecard_client.console.input.keypad import read_keypad
from holecard_client.console.text.spans import columns, safe, shared_start
from holecard_client.console.text.words import in_ascii

_LINE_CHARS = 4096
_LINES_AHEAD = 64


class Printer:
    """Prints sentences above the line that is being typed."""

    def __init__(self, terminal: Terminal | None = None, *, ascii_cards: bool = False) -> None:
        self.terminal = terminal or Terminal()
        self._ascii_cards = ascii_cards
        self._typed = ""

    def print(self, text: str) -> None:
        typed = self._typed
        self.echo("")
        self.write(f"{in_ascii(safe(text)) if self._ascii_cards else safe(text)}\n")
        self.echo(typed)

    def echo(self, typed: str) -> None:
        typed = safe(typed)
        kept = len(shared_start([typed, self._typed]))
        self.write("\b \b" * columns(self._typed[kept:]) + typed[kept:])
        self._typed = typed

    def keep_line(self) -> None:
        self._typed = ""
        self.write("\n")

    def write(self, text: str) -> None:
        self.terminal.write(text)


@contextlib.contextmanager
def keyboard(
    terminal: Terminal,
    press: Callable[[str, str], None],
    may_suspend: Callable[[], bool] = lambda: True,
) -> Iterator[None]:
    """Each key as it is pressed, since a line belongs to the decision of its first key.

    The key "gone" means that the terminal has closed.
    """
    from holecard_client.console.input.keys import read_key

    source = terminal.open_input()
    suspend = terminal.suspender()

    def read() -> None:
        for key, text in map(read_key, [*source.read_keys(), *source.flush_keys()]):
            if key not in ("c-z", "<ignore>"):
                press(key, text)
            elif key == "c-z" and may_suspend():
                suspend()
        if source.closed:
            press("gone", "")

    with source.raw_mode(), source.attach(read):
        yield


async def ask(question: str, terminal: Terminal | None = None, *, secret: bool = False) -> str:
    """One typed line. Raises `EOFError` on Ctrl-C or Ctrl-D."""
    printer = Printer(terminal)
    draft = Draft()
    answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

    def press(key: str, text: str) -> None:
        if answer.done():
            return
        if key in ("enter", "c-c", "c-d", "gone"):
            answer.set_result(draft.text if key == "enter" else None)
        elif key in ("text", "paste"):
            draft.type(text.strip("\r\n"), None)
        elif key in ("backspace", "c-u", "c-w"):
            draft.edit(key)
        printer.echo("" if secret else draft.text)

    with keyboard(printer.terminal, press):
        printer.write(f"{safe(question)} ")
        typed = await answer
    printer.keep_line()
    if typed is None:
        raise EOFError
    return typed if secret else typed.strip()


class PipedLines:
    """Standard input, read by a thread: no event loop can watch every kind of pipe and file."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self.waiting: list[str] = []
        self.ended = sys.stdin is None
        self._arrived = arrived
        self._loop = asyncio.get_running_loop()
        self._room = threading.Semaphore(_LINES_AHEAD)  # `yes` never stops
        if not self.ended:
            threading.Thread(target=self._read, daemon=True).start()

    def take(self) -> str:
        self._room.release()
        return self.waiting.pop(0)

    def _read(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(OSError, UnicodeError):
                for line in _lines_of_input():
                    self._room.acquire()
                    self._loop.call_soon_threadsafe(self._put, line)
            self._loop.call_soon_threadsafe(self._put, None)

    def _put(self, line: str | None) -> None:
        if line is None:
            self.ended = True
        else:
            self.waiting.append(line)
        self._arrived()


def _lines_of_input() -> Iterator[str]:
    # Not `sys.stdin` itself: Python aborts at exit if a thread still holds its buffer's lock.
    with io.TextIOWrapper(io.FileIO(0, closefd=False), sys.stdin.encoding, "replace") as source:
        while line := source.readline(_LINE_CHARS):
            for part in read_keypad(line).removesuffix("\n").split("\n"):
                yield part.strip()
            while len(line) == _LINE_CHARS and not line.endswith("\n"):
                line = source.readline(_LINE_CHARS)


def why_unreadable(line: str) -> str | None:
    """A piped line in some other encoding is never guessed at: it could pass for a bet."""
    if "\ufffd" not in line and "\0" not in line:
        return None
    return (
        f"A line was skipped, since it is not {sys.stdin.encoding} text. "
        "PYTHONIOENCODING names another encoding, such as utf-16."
    )
