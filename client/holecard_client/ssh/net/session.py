"""A connection's one channel. It runs the console, whatever is asked of it, or nothing."""

import asyncio
import re
import time
from collections.abc import Mapping
from typing import Protocol

import asyncssh

from holecard_client.ssh.channel import report
from holecard_client.ssh.terminal import RemoteTerminal
from holecard_client.ssh.visitor import Visitor
from holecard_common.ssh import DoorLimits, LimitMet

_CODE = re.compile("[A-Za-z0-9]{1,12}(?:-[0-9]{1,5})?")
_NO_TERMINAL = "Holecard needs a terminal: add -t to your ssh command."
_NO_COMMANDS = "This is a card game, and runs no commands. Give a table's code, or nothing."


class Owner(Protocol):
    """What a session needs of its connection."""

    limits: DoorLimits

    def new_visitor(self, terminal: RemoteTerminal) -> Visitor: ...
    def wrote(self, size: int, buffered: int) -> None: ...
    def session_ended(self) -> None: ...


class Session(asyncssh.SSHServerSession[bytes]):
    """Subsystems such as sftp are refused, because the base class refuses them."""

    _channel: asyncssh.SSHServerChannel[bytes]

    def __init__(self, owner: Owner) -> None:
        self.visitor: Visitor | None = None
        self.typed_at = time.monotonic()
        self._owner = owner
        self._task: asyncio.Task[None] | None = None  # the loop alone would not keep it alive
        self._terminal: RemoteTerminal | None = None
        self._unsent: list[bytes] = []
        self._limits_met: set[str] = set()

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def connection_lost(self, exc: Exception | None) -> None:
        if self.visitor:
            self.visitor.stop("The link was lost.")
        self._owner.session_ended()

    def pty_requested(
        self, term_type: str, term_size: tuple[int, int, int, int], term_modes: Mapping[int, int]
    ) -> bool:
        return True

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        return True  # so that `session_started` can say why it is not run

    def session_started(self) -> None:
        channel = self._channel
        kind = channel.get_terminal_type()
        code = (channel.get_command() or "").strip()
        if code and not _CODE.fullmatch(code):
            self._turn_away(_NO_COMMANDS if kind is not None else f"{_NO_COMMANDS} Add -t too.")
        elif kind is None:
            self._turn_away(_NO_TERMINAL)
        else:
            variables = channel.get_environment_bytes()
            self._terminal = RemoteTerminal(
                kind, variables, self._send, self._owner.limits, self._limit_met
            )
            self._terminal.resize(*channel.get_terminal_size()[:2])
            self.visitor = self._owner.new_visitor(self._terminal)
            self._task = asyncio.create_task(self._run(self.visitor, code))

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self.typed_at = time.monotonic()
        if self._terminal:
            self._terminal.receive(data)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._terminal:
            self._terminal.resize(width, height)

    def eof_received(self) -> bool:
        return True  # as on any terminal, the program goes on

    async def _run(self, visitor: Visitor, code: str) -> None:
        self._end(await visitor.run(code))

    def _send(self, data: bytes) -> None:
        """A turn of the loop makes one packet. A plain console writes a page line by line."""
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unsent.append(data)

    def _flush(self) -> None:
        data = b"".join(self._unsent)
        self._unsent.clear()
        if data and not self._channel.is_closing():
            self._channel.write(data)
            self._owner.wrote(len(data), self._channel.get_write_buffer_size())

    def _limit_met(self, limit: str) -> None:
        if limit not in self._limits_met:
            self._limits_met.add(limit)
            report(LimitMet(limit))

    def _turn_away(self, why: str) -> None:
        self._channel.write_stderr(f"{why}\r\n".encode())
        self._end(1)

    def _end(self, status: int) -> None:
        self._flush()
        self._channel.exit(status)
        self._owner.session_ended()
