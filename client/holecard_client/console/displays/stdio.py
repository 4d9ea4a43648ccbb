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
        self._behind = 0  # how many columns of it are after the cursor

    def print(self, text: str) -> None:
        typed = self._typed
        self.echo("")
        self.write(f"{in_ascii(safe(text)) if self._ascii_cards else safe(text)}\n")
        self.echo(typed)

    def echo(self, typed: str, cursor: int | None = None) -> None:
        """Show the line that is being typed. The cursor is at its end unless it is given."""
        old = self._typed
        behind = 0 if cursor is None else columns(safe(typed[cursor:]))
        typed = safe(typed)
        kept = len(shared_start([typed, old]))
        to_end = "\b" * (columns(old) - self._behind) + old if self._behind else ""
        self.write(to_end + "\b \b" * columns(old[kept:]) + typed[kept:] + "\b" * behind)
        self._typed = typed
        self._behind = behind

    def keep_line(self) -> None:
        self._typed = ""
        self._behind = 0
        self.write("\n")

    def write(self, text: str) -> None:
        self.terminal.write(text)


async def ask(
    question: str,
    terminal: Terminal | None = None,
    *,
    secret: bool = False,
    draft: Draft | None = None,
) -> str:
    """One line, edited as at a table. Raises `EOFError` on Ctrl-C, or Ctrl-D on an empty line.

    Give each of a series of questions the same `draft`, and Up brings back earlier answers.
    """
    printer = Printer(terminal)
    line = draft or Draft()
    answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

    def press(key: str, text: str) -> None:
        if answer.done():
            return
        if key in ("enter", "c-c", "gone") or (key == "c-d" and not line.text):
            answer.set_result(line.text if key == "enter" else None)
        elif key in ("text", "paste"):
            line.type(text.strip("\r\n"), None)
        elif key in ("up", "down"):
            line.recall(1 if key == "up" else -1)
        else:
            line.edit(key)
        if not secret:
            printer.echo(line.text, line.cursor)

    with printer.terminal.keys(press):
        printer.write(f"{safe(question)} ")
        typed = await answer
    printer.keep_line()
    line.set_aside()
    if typed is None:
        raise EOFError
    return typed if secret else typed.strip()


class PipedLines:
    """Standard input, read by a thread: no event loop can watch every kind of pipe and file."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self.waiting: list[str] = []
        self.ended = sys.stdin is None
        self.problem = ""  # why the input ended early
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
            try:
                for line in _lines_of_input():
                    self._room.acquire()
                    self._loop.call_soon_threadsafe(self._put, line)
            except OSError as error:
                self.problem = f"The input cannot be read: {error.strerror}."
            except UnicodeError:
                self.problem = (
                    f"The input is not {sys.stdin.encoding} text. "
                    "PYTHONIOENCODING names another encoding, such as utf-16."
                )
            self._loop.call_soon_threadsafe(self._put, None)

    def _put(self, line: str | None) -> None:
        if line is None:
            self.ended = True
        else:
            self.waiting.append(line)
        self._arrived()


def _lines_of_input() -> Iterator[str]:
    # Not `sys.stdin` itself: Python aborts at exit if a thread still holds its buffer's lock.
    with io.TextIOWrapper(io.FileIO(0, closefd=False), sys.stdin.encoding) as source:
        while line := source.readline(_LINE_CHARS):
            for part in read_keypad(line).removesuffix("\n").split("\n"):
                yield part.strip()
            while len(line) == _LINE_CHARS and not line.endswith("\n"):
                line = source.readline(_LINE_CHARS)
