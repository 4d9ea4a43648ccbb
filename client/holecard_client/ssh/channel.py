"""The door's end of its private channel to the server."""

import asyncio
import contextlib
import os
import socket
import sys
import traceback

import msgspec

from holecard_common import ssh

_ANSWER_S = 10.0
_AT_ONCE = 32  # few enough that the channel's buffer always has room


class Channel:
    def __init__(self, setup: ssh.Setup) -> None:
        self._socket = socket.socket(fileno=setup.channel)
        self._socket.setblocking(False)
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def connect(self, address: str) -> socket.socket:
        """A player's connection, which the server counts against `address`. Raises `OSError`."""
        async with asyncio.timeout(_ANSWER_S), self._turns:
            ours, theirs = socket.socketpair()
            # Their end stays open until the answer: macOS can lose a socket that is closed in
            # passage.
            with theirs, contextlib.ExitStack() as on_failure:
                on_failure.enter_context(ours)
                ours.setblocking(False)
                ours.send(address.encode())
                if sys.platform != "win32":  # where no server starts a door
                    socket.send_fds(self._socket, [b"?"], [theirs.fileno()])
                if not await asyncio.get_running_loop().sock_recv(ours, 1):
                    raise ConnectionError("The server cannot answer.")
                on_failure.pop_all()
                return ours


def report(message: ssh.Report) -> None:
    with contextlib.suppress(OSError):  # the server has gone, and the door is about to
        os.write(1, msgspec.json.encode(message) + b"\n")


def report_fault(error: BaseException) -> None:
    """Its type and place only: its text might hold what a visitor typed, such as a password."""
    frames = traceback.extract_tb(error.__traceback__)[-8:]
    places = ", ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    report(ssh.Fault(f"{type(error).__name__} at {places}"))
