"""One end of a link with no library: it sends exactly what a test says, and nothing else."""

import asyncio

import msgpack

from holecard_protocol.framing import frame
from holecard_protocol.wire import unpack


def line(kind, /, **fields):
    return frame(msgpack.packb({"type": kind, **fields}))


class Peer(asyncio.Protocol):
    def __init__(self, answer=None):
        """To play a server, give `answer`: it is called with this peer and each message."""
        self.heard, self._rest, self._answer = [], b"", answer
        self.welcome = None

    def connection_made(self, transport):
        self.link = transport

    def data_received(self, data):
        *lines, self._rest = (self._rest + data).split(b"\n")
        for message in map(unpack, lines):
            self.heard.append(message)
            if self._answer:
                self._answer(self, message)

    def send(self, kind, /, **fields):
        self.link.write(line(kind, **fields))

    async def ask(self, kind, /, **fields):
        """The reply, or the error with which the server hung up."""
        start, number = len(self.heard), len(self.link.written) + 1
        self.send(kind, id=number, **fields)
        for _ in range(1000):
            await asyncio.sleep(0.005)
            for message in self.heard[start:]:
                if message.get("id") == number or message.get("closing") is True:
                    return message
        raise AssertionError(f"`{kind}` got no answer")

    def all(self, kind):
        return [message for message in self.heard if message["type"] == kind]
