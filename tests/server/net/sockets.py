"""Real sockets to a server in this process, on each event loop that it may run on."""

import asyncio
import functools
import inspect
import socket
import ssl
from contextlib import suppress

import psutil
import pytest
import trustme
import uvloop

from holecard_protocol.wire import unpack
from tests.sim.peer import line
from tests.support import until

LOOPS = {"asyncio": asyncio.new_event_loop, "uvloop": uvloop.new_event_loop}
WAIT_S = 20


def on_each_loop(test):
    """Runs an `async def` test twice. Anything that reaches the loop's handler fails it."""

    @functools.wraps(test)
    def run(loop, **fixtures):
        errors = []
        with asyncio.Runner(loop_factory=LOOPS[loop]) as runner:
            runner.get_loop().set_exception_handler(lambda _, context: errors.append(context))
            try:
                runner.run(test(**fixtures))
            finally:
                while Link.open:
                    Link.open.pop().close()
                runner.run(asyncio.sleep(0))
        assert not errors

    loop = inspect.Parameter("loop", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.signature(test)
    run.__signature__ = signature.replace(parameters=[loop, *signature.parameters.values()])
    del run.__wrapped__
    return pytest.mark.parametrize("loop", LOOPS)(run)


class Certificate:
    def __init__(self, folder):
        authority = trustme.CA()
        self.path = str(folder / "cert.pem")
        self.ca = str(folder / "ca.pem")
        issued = authority.issue_cert("127.0.0.1", "localhost")
        issued.private_key_and_cert_chain_pem.write_to_path(self.path)
        authority.cert_pem.write_to_path(self.ca)
        self.trust = ssl.create_default_context(cafile=self.ca)


class Link:
    """A client that does only what it is told, by blocking calls in a thread."""

    open = []

    def __init__(self, to, first=b"", source="127.0.0.1", receive_bytes=0):
        """`to` is a port, or a socket that is already connected."""
        self.open.append(self)
        self.socket = socket.socket() if isinstance(to, int) else to
        self.socket.settimeout(WAIT_S)
        if receive_bytes:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_bytes)
        if isinstance(to, int):
            self.socket.bind((source, 0))
            self.socket.connect(("127.0.0.1", to))
        if first:
            self.socket.sendall(first)
        self._unread = b""

    async def start_tls(self, certificate):
        wrap = functools.partial(certificate.trust.wrap_socket, server_hostname="127.0.0.1")
        self.socket = await asyncio.to_thread(wrap, self.socket)
        return self

    async def read(self):
        """The next message, or None if the server has closed."""
        while b"\n" not in self._unread:
            try:
                more = await asyncio.to_thread(self.socket.recv, 65536)
            except (ConnectionError, ssl.SSLError):
                more = b""
            if not more:
                return None
            self._unread += more
        first, _, self._unread = self._unread.partition(b"\n")
        return unpack(first)

    async def ask(self, kind, **fields):
        with suppress(ConnectionError, ssl.SSLError):  # a refusal may be there to read
            self.socket.sendall(line(kind, **fields))
        return await self.read()

    async def hello(self, name, **fields):
        """`welcome`, or else the limit or code that it was refused with, or `closed`."""
        reply = await self.ask("hello", version=1, name=name, **fields) or {"type": "closed"}
        return reply.get("limit") or reply.get("code") or reply["type"]

    def close(self):
        self.socket.close()


def held(port):
    """How many sockets accepted on that port this process still has a file for."""
    ours = psutil.Process().net_connections("tcp")
    return sum(each.laddr.port == port and each.status != "LISTEN" for each in ours)


async def addresses(server):
    return [connection.host for connection in (await server.status.census()).players]


async def counted(server):
    return (await server.status.summary())["connections"]


async def until_counted(server, connections):
    async def is_so():
        return await counted(server) == connections

    await until(is_so)
