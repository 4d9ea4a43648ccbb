"""The door's end of its private channel to the server."""

import asyncio
import contextlib
import os
import socket
import sys
import traceback

import msgspec

from holecard_client.ssh.budget import Budget
from holecard_common import ssh

_ANSWER_S = 10.0
_AT_ONCE = 32  # few enough that the channel's buffer always has room
_LOOK_UPS_PER_S = 200  # each costs the game a call on its store, and anyone can cause one


class Channel:
    def __init__(self, setup: ssh.Setup) -> None:
        self._socket = socket.socket(fileno=setup.channel)
        self._socket.setblocking(False)
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._look_ups = Budget(_LOOK_UPS_PER_S, _LOOK_UPS_PER_S)

    async def connect(self, address: str) -> socket.socket:
        """A player's connection, which the server counts against `address`. Raises `OSError`."""
        link, _ = await self._send(ssh.Connect(address))
        return link

    async def ask(self, question: ssh.Question) -> bool:
        """Raises `OSError` if the server cannot say."""
        await asyncio.sleep(self._look_ups.charge(1))
        link, answer = await self._send(question)
        link.close()
        return answer == ssh.YES

    async def _send(self, question: ssh.Question) -> tuple[socket.socket, bytes]:
        async with asyncio.timeout(_ANSWER_S), self._turns:
            ours, theirs = socket.socketpair()
            # Their end stays open until the answer: macOS can lose a socket that is closed in
            # passage.
            with theirs, contextlib.ExitStack() as on_failure:
                on_failure.enter_context(ours)
                ours.setblocking(False)
                ours.send(msgspec.json.encode(question))
                if sys.platform != "win32":  # where no server starts a door
                    socket.send_fds(self._socket, [b"?"], [theirs.fileno()])
                answer = await asyncio.get_running_loop().sock_recv(ours, 1)
                if answer not in (ssh.YES, ssh.NO):
                    raise ConnectionError("The server cannot answer.")
                on_failure.pop_all()
                return ours, answer


def report(message: ssh.Report) -> None:
    with contextlib.suppress(OSError):  # the server has gone, and the door is about to
        os.write(1, msgspec.json.encode(message) + b"\n")


def report_fault(error: BaseException) -> None:
    """Its type and place only: its text might hold what a visitor typed, such as a password."""
    frames = traceback.extract_tb(error.__traceback__)[-8:]
    places = ", ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    report(ssh.Fault(f"{type(error).__name__} at {places}"))
