"""A real program in a real pseudo-terminal, and what a person would see there."""

import asyncio
import contextlib
import fcntl
import os
import re
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pyte

HOLECARD = [sys.executable, str(Path(sys.executable).with_name("holecard"))]
PATIENCE_S = 30

ENTER, ESC, TAB, BACKSPACE = "\r", "\x1b", "\t", "\x7f"
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
PAGE_UP, PAGE_DOWN, F1 = "\x1b[5~", "\x1b[6~", "\x1bOP"
CTRL_C, CTRL_D, CTRL_U, CTRL_Z = "\x03", "\x04", "\x15", "\x1a"

_TAKE_TERMINAL = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)
_ALTERNATE_SCREEN = re.compile(rb"(\x1b\[\?1049[hl])")


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def console(*arguments, **options):
    return Terminal([*HOLECARD, *arguments], **options)


def seated(server, name, view, *arguments, **options):
    """A console that goes straight to the table of `view`."""
    flags = ["--name", name, "--table", view.code, *arguments]
    return console("connect", server.address, *flags, **options)


async def asked_of(client):
    """A library client's open decision, once it has one."""
    async with asyncio.timeout(PATIENCE_S):
        while not (client.seat and client.seat.decision):
            await asyncio.sleep(0.01)
    return client.seat.decision


async def answer(client, *answers):
    for word in answers:
        reply = client.bet if isinstance(word, int) else client.move
        assert await reply(await asked_of(client), word)


class _Screen(pyte.Screen):
    def select_graphic_rendition(self, *codes, **private):
        """pyte knows no faint text, so it is kept as italics, which the console never uses."""
        codes, place = list(codes), 0
        while place < len(codes):
            if codes[place] == 2:
                codes[place] = 3
            extended = codes[place] in (38, 48)
            place += 1 if not extended else 3 if codes[place + 1] == 5 else 5
        super().select_graphic_rendition(*codes)


class Terminal:
    def __init__(self, command, *, size=(80, 24), env=None):
        self._master, slave = os.openpty()
        self._mode = termios.tcgetattr(self._master)
        # pyte has no alternate screen either, so there are two.
        self._screens = [_Screen(size[0] or 80, size[1] or 24) for _ in range(2)]
        self._streams = [pyte.ByteStream(screen) for screen in self._screens]
        self.full_screen = False
        self.output = b""
        self._stirred = asyncio.Event()
        self._set_size(*size)
        environment = {**os.environ, "TERM": "xterm-256color", "PYTHONUTF8": "1"}
        for name in ("NO_COLOR", "COLUMNS", "LINES"):
            environment.pop(name, None)
        self.process = subprocess.Popen(
            [sys.executable, "-IS", "-c", _TAKE_TERMINAL, *command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment | (env or {}),
            start_new_session=True,
        )
        self._slave = slave  # held open, so that the mode can be read after the program ends
        asyncio.get_running_loop().add_reader(self._master, self._read)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.hang_up()
        self.process.wait()

    @property
    def screen(self):
        return self._screens[self.full_screen]

    @property
    def lines(self):
        rows = (self.screen.buffer[row] for row in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def input_line(self):
        return self.lines[self.screen.cursor.y].strip()

    def line_with(self, text):
        return next(line for line in self.lines if text in line)

    def column_of(self, text, on):
        """Where `text` starts on the line that holds `on`, in the terminal's own cells."""
        row = self.screen.buffer[self.lines.index(self.line_with(on))]
        cells = [row[x].data for x in range(self.screen.columns)]
        return next(
            x for x in range(len(cells)) if "".join(cells[x:]).startswith(text) and cells[x]
        )

    def type(self, keys):
        os.write(self._master, keys.encode())

    async def type_at_length(self, keys):
        """More than the terminal holds, so the screen must be read meanwhile."""
        with open(self._master, "wb", closefd=False) as keyboard:
            await asyncio.to_thread(keyboard.write, keys.encode())

    async def until(self, holds, wanted="the condition"):
        try:
            async with asyncio.timeout(PATIENCE_S):
                while not holds():
                    self._stirred.clear()
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._stirred.wait(), 0.05)
        except TimeoutError:
            raise AssertionError(f"Waited in vain for {wanted}:\n{self.text}") from None

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.text.__contains__, texts)), texts)

    async def loses(self, text):
        await self.until(lambda: text not in self.text, f"{text!r} to go")

    async def shows_input(self, start):
        await self.until(lambda: self.input_line.startswith(start), f"the input {start!r}")

    async def arm(self, keys, label):
        """Type an answer once the decision takes keys: too soon, it is held and typed again."""
        while True:
            self.type(keys)
            await self.until(lambda: f"> {keys}" in self.input_line, f"{keys!r} to be typed")
            if not self.input_line.startswith("HELD"):
                break
            self.type(CTRL_U)
            await self.loses("HELD")
        assert self.input_line.startswith(f"{label} > {keys}"), self.text

    async def enter_until_taken(self, keys, shown):
        """`play`, for the plain console, which has no label and refuses an early line after it."""
        while shown not in self.text:
            held = self.output.count(b"begun before")
            self.type(keys)
            await self.until(
                lambda held=held: shown in self.text or self.output.count(b"begun before") > held
            )

    async def play(self, keys, label):
        await self.arm(keys, label)
        self.type(ENTER)

    async def command(self, line, *expected):
        self.type(line + ENTER)
        await self.sees(*expected)

    async def quit(self):
        self.type("/quit" + ENTER)
        assert await self.exits() == 0

    def resize(self, columns, rows):
        for screen in self._screens:
            screen.resize(rows, columns)
        self._set_size(columns, rows)

    async def exits(self):
        """The exit status, having checked that the terminal is as it was."""
        await self.until(lambda: self.process.poll() is not None, "the program to end")
        os.set_blocking(self._master, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                self._read()
        self.check_restored()
        return self.process.returncode

    def check_restored(self):
        assert b"Traceback" not in self.output and b"met a fault" not in self.output, self.text
        assert not self.full_screen and not self.screen.cursor.hidden
        assert self.output.rfind(b"\x1b[?2004l") >= self.output.rfind(b"\x1b[?2004h")
        assert termios.tcgetattr(self._master) == self._mode

    def hang_up(self):
        """Close the window."""
        if self._master is not None:
            asyncio.get_running_loop().remove_reader(self._master)
            os.close(self._slave)
            os.close(self._master)
            self._master = None

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def _read(self):
        data = os.read(self._master, 65536)
        self.output += data
        for part in _ALTERNATE_SCREEN.split(data):
            if _ALTERNATE_SCREEN.fullmatch(part):
                self.full_screen = part.endswith(b"h")
                self._screens[1].reset()
            else:
                self._streams[self.full_screen].feed(part)
        self._stirred.set()
