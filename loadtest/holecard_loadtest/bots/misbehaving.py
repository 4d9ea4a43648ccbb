"""Clients that misbehave, to see that the server turns them away at no cost to the bots."""

import asyncio
import contextlib
import os
import random
import socket
import ssl
from collections.abc import AsyncIterator
from typing import cast

import msgpack

from holecard_common.address import Address
from holecard_loadtest.checks import Violation, require
from holecard_loadtest.plan import Plan
from holecard_protocol import replies, requests
from holecard_protocol.framing import CLIENT_LINE_BYTES, frame
from holecard_protocol.wire import encode, from_server

_PATIENCE_S = 60.0
_SMALL_BUFFER_BYTES = 4096
_WRONG_MESSAGES = (
    [1, 2, 3],
    {"no": "type"},
    {"type": 21},
    {"type": "peek_at_the_shoe"},
    {"type": "bet", "decision": "next", "amount": -5},
    {"type": "move", "decision": 1, "action": "hit"},
    {"type": "close_table"},
    {"type": "ping", "deep": [[[[[[[[[[[[[[[[[[[[0]]]]]]]]]]]]]]]]]]]]},
)


class _RawClient:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader = reader
        self.writer = writer

    async def ask(self, line: bytes) -> replies.Reply | None:
        """The next reply, or None if the server hangs up first."""
        self.writer.write(line)
        with contextlib.suppress(OSError):
            while (answer := await self.reader.readline()).endswith(b"\n"):
                message = from_server(answer[:-1])
                if isinstance(message, replies.Reply) and not isinstance(message, replies.Notice):
                    return message
        return None


@contextlib.asynccontextmanager
async def _spectator(plan: Plan, address: Address, code: str) -> AsyncIterator[_RawClient]:
    """With no `code` it stays in the lobby. Raises `OSError` if it cannot get in."""
    with socket.socket() as link:
        # Otherwise the system would do megabytes of the reading for it.
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _SMALL_BUFFER_BYTES)
        link.setblocking(False)
        await asyncio.get_running_loop().sock_connect(link, (address.host, address.port))
        reader, writer = await asyncio.open_connection(
            sock=socket.socket(fileno=link.detach()),
            ssl=ssl.create_default_context(cafile=plan.ca) if address.tls else None,
            server_hostname=address.host if address.tls else None,
        )
    try:
        client = _RawClient(reader, writer)
        name = f"load-{os.urandom(8).hex()}"
        hello = requests.Hello(requests.VERSION, name, password=plan.password, temporary=True)
        await client.ask(encode(hello))
        answer = await client.ask(encode(requests.Join(code, True) if code else requests.Ping()))
        if not isinstance(answer, replies.Snapshot | replies.Pong):
            raise ConnectionError("it was not let in")
        yield client
    finally:
        writer.transport.abort()


async def stop_reading(plan: Plan, address: Address, code: str) -> None:
    """Watch a table and ping over and over, but read nothing."""
    async with asyncio.timeout(_PATIENCE_S), _spectator(plan, address, code) as client:
        cast(asyncio.Transport, client.writer.transport).pause_reading()
        with contextlib.suppress(OSError):
            for _ in range(2000):  # some 80 MB of answers
                if client.writer.is_closing():
                    break
                client.writer.write(encode(requests.Ping(id="x" * 64)) * 500)
                await client.writer.drain()
                await asyncio.sleep(0.01)
            else:
                raise Violation("A client that read nothing was never disconnected.")


async def talk_nonsense(plan: Plan, address: Address, code: str) -> None:
    """Each wrong line must get an error and leave the link open, but for one that has no end."""
    noise = [b"\xc1\x01" + os.urandom(random.randrange(200)).replace(b"\n", b"") + b"\n"]
    lines = noise + [frame(msgpack.packb(message)) for message in _WRONG_MESSAGES]
    async with asyncio.timeout(_PATIENCE_S), _spectator(plan, address, code) as client:
        for line in random.sample(lines, len(lines)):
            answer = await client.ask(line)
            require(isinstance(answer, replies.Error), f"No error came for {line!r:.80}.")
        answer = await client.ask(encode(requests.Ping()))
        require(isinstance(answer, replies.Pong), "Wrong messages cost a client its link.")
        answer = await client.ask(b"x" * 2 * CLIENT_LINE_BYTES)
        require(isinstance(answer, replies.Error), "A line with no end got no error.")
        require(await client.ask(b"") is None, "A line with no end did not end the connection.")
