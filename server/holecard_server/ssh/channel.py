"""Answers the questions that the door passes over its private channel."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec

from holecard_common import ssh
from holecard_server.actor.supervisor import Supervisor
from holecard_server.lobby.names import Names
from holecard_server.storage.interface import StoreError

_QUESTION_BYTES = 4096
_CANNOT_SAY = b"?"

Accept = Callable[[socket.socket, str], None]
"""Makes a socket a player's connection from a stated address, which is never trusted."""


class Channel:
    """It outlasts any one process of the door. Each inherits `doors_end`."""

    def __init__(self, names: Names, accept: Accept, supervisor: Supervisor) -> None:
        self._names = names
        self._accept = accept
        self._supervisor = supervisor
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
        with suppress(OSError):  # out of files: the door's question goes unanswered
            for descriptor in socket.recv_fds(self._socket, 1, 1)[1]:
                link = socket.socket(fileno=descriptor)
                link.set_inheritable(False)
                link.setblocking(False)
                self._supervisor.start(self._answer(link))

    async def _answer(self, link: socket.socket) -> None:
        with link, suppress(OSError):  # the door has stopped waiting
            # The question was written before the socket was passed, so it is all there.
            question = msgspec.json.decode(link.recv(_QUESTION_BYTES), type=ssh.Question)
            if isinstance(question, ssh.Connect):
                link.send(ssh.YES)
                self._accept(socket.socket(fileno=link.detach()), question.address)
            else:
                link.send(await self._look_up(question))

    async def _look_up(self, question: ssh.KeyHoldsName | ssh.OtherKeyHolds) -> bytes:
        try:
            if isinstance(question, ssh.KeyHoldsName):
                yes = await self._names.ssh_key_holds_a_name(question.key)
            else:
                yes = await self._names.other_ssh_key_holds(question.name, question.key)
        except StoreError:
            return _CANNOT_SAY
        return ssh.YES if yes else ssh.NO
