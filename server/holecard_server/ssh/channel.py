"""Takes the connections that the door passes over its private channel."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

_ADDRESS_BYTES = 256

Accept = Callable[[socket.socket, str], None]
"""Makes a socket a player's connection from a stated address, which is never trusted."""


class Channel:
    """It outlasts any one process of the door. Each inherits `doors_end`."""

    def __init__(self, accept: Accept) -> None:
        self._accept = accept
        self._socket, self.doors_end = socket.socketpair()
        self._socket.setblocking(False)
        asyncio.get_running_loop().add_reader(self._socket, self._receive)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._socket)
        self._socket.close()
        self.doors_end.close()

    def _receive(self) -> None:
        if sys.platform == "win32":  # where no door is started
            return
        with suppress(OSError):  # out of files, or the door has stopped waiting
            for descriptor in socket.recv_fds(self._socket, 1, 1)[1]:
                with socket.socket(fileno=descriptor) as link:
                    link.set_inheritable(False)
                    link.setblocking(False)
                    # The address was written before the socket was passed, so it is all there.
                    address = link.recv(_ADDRESS_BYTES).decode()
                    link.send(b"y")
                    self._accept(socket.socket(fileno=link.detach()), address)
