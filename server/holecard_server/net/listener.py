"""The sockets that a server listens on, and the loop that accepts from them.

asyncio's own servers show us a TLS connection only after its handshake, accept thousands before
we can refuse one, and stop or drop everyone when files run out. So we accept for ourselves.
"""

import asyncio
import errno
import os
from collections.abc import Callable
from contextlib import suppress
from socket import socket

from holecard_server.errors import cannot_listen
from holecard_server.net.contracts import Supervisor
from holecard_server.telemetry.logs import log_fault, warn_rarely

Take = Callable[[socket, str], None]
"""Is given an accepted socket, which it then owns, and the peer's address."""

_BACKLOG = 4096
_ACCEPTS_A_TURN = 8  # then the tables get theirs
_RETRY_S = 0.05
_RESERVED_FILES = 10


class Listener:
    """It is bound first and serves later, so that a server can fail before it touches its store."""

    def __init__(self, sockets: list[socket]) -> None:
        self.sockets = sockets
        self.addresses = [each.getsockname() for each in sockets]

    @property
    def port(self) -> int:
        return int(self.addresses[0][1])

    def listen(self) -> None:
        """Raises `StartupError`."""
        for each, address in zip(self.sockets, self.addresses, strict=True):
            try:
                each.listen(_BACKLOG)
            except OSError as error:  # another server bound the port in the same moment
                raise cannot_listen(address[0], address[1], error) from None

    def close(self) -> None:
        for each in self.sockets:
            each.close()


async def bind(host: str, port: int, *, named: int = 0) -> Listener:
    """Raises `StartupError`, which speaks of the port `named` if a free one was asked for."""
    loop = asyncio.get_running_loop()
    address = "" if host == "all" else host
    try:
        server = await loop.create_server(asyncio.Protocol, address, port, start_serving=False)
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port or named, error) from None
    listener = Listener([each.dup() for each in server.sockets])
    server.close()  # it has found the addresses and set each platform's options
    return listener


class Acceptor:
    """It holds a few files in reserve, so that it can accept even when the process has none."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._reserve: list[int] = []
        self._tasks: list[asyncio.Task[None]] = []

    def serve(self, listener: Listener, take: Take, if_no_files: Take | None = None) -> None:
        """When files have run out, a socket goes to `if_no_files`, or else is closed.

        Raises `StartupError`.
        """
        self._fill_reserve()
        listener.listen()
        for listening in listener.sockets:
            listening.setblocking(False)
            work = self._accept_from(listening, take, if_no_files or _close)
            self._tasks.append(self._supervisor.start(work, essential=True))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        while self._tasks:
            await asyncio.wait([self._tasks.pop()])
        while self._reserve:
            os.close(self._reserve.pop())

    async def _accept_from(self, listening: socket, take: Take, if_no_files: Take) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                self._hand_over(await loop.sock_accept(listening), take, if_no_files)
                with suppress(BlockingIOError):
                    for _ in range(_ACCEPTS_A_TURN - 1):
                        self._hand_over(listening.accept(), take, if_no_files)
                await asyncio.sleep(0)
            except ConnectionError:
                await asyncio.sleep(0)  # it was reset while it waited
            except OSError as error:
                warn_rarely("accept_failed", str(error.strerror))
                out_of_files = error.errno in (errno.EMFILE, errno.ENFILE)
                served = out_of_files and self._use_reserve(listening, take, if_no_files)
                await asyncio.sleep(0 if served else _RETRY_S)

    def _use_reserve(self, listening: socket, take: Take, if_no_files: Take) -> bool:
        """False if nobody was accepted."""
        self._fill_reserve()
        if not self._reserve:
            return False
        os.close(self._reserve.pop())
        try:
            self._hand_over(listening.accept(), take, if_no_files)
        except OSError:
            return False
        finally:
            self._fill_reserve()
        return True

    def _hand_over(self, accepted: tuple[socket, object], take: Take, if_no_files: Take) -> None:
        link, peer = accepted
        try:
            link.setblocking(False)
            host = peer[0] if isinstance(peer, tuple) else ""
            # A file that the reserve is short of is not for this socket to keep.
            (take if self._fill_reserve() else if_no_files)(link, host)
        except Exception as error:  # one socket must not end the listening
            log_fault("accept_fault", error)
            link.close()

    def _fill_reserve(self) -> bool:
        with suppress(OSError):
            while len(self._reserve) < _RESERVED_FILES:
                self._reserve.append(os.open(os.devnull, os.O_RDONLY))
        return len(self._reserve) == _RESERVED_FILES


def _close(link: socket, _: str) -> None:
    link.close()
