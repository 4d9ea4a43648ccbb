"""TCP in memory: ordered bytes, with delays, split packets, buffers that fill, and links that fail.

Addresses here are only labels. So is TLS. Nothing touches a real socket.
"""

import asyncio
import contextvars
import errno
from collections import deque
from types import SimpleNamespace

from tests.sim.loop import MACHINE

KERNEL_BYTES = 16_384  # what the two kernels hold before the sender's own buffer starts to fill
_EOF = None


class Network:
    def __init__(self, loop, random):
        self.loop, self.random = loop, random
        self.delay_s = (0.001, 0.001)  # one way: the least and the most
        self.split_chance = 0.0
        self.tap = None  # called with each socket that a server writes to, and the bytes
        self.dialled = []  # (when, host, port), answered or not
        self._listeners = {}

    async def create_server(self, factory, host, port, *, ssl=None, start_serving=True, **_):
        held = self._listeners.get((host, port))
        if held and held.machine.alive:
            raise OSError(errno.EADDRINUSE, "address in use")
        return Listener(self._listeners, (host, port), factory, bool(ssl), start_serving)

    async def create_connection(self, factory, host, port, *, ssl=None, **_):
        self.dialled.append((self.loop.time(), host, port))
        await asyncio.sleep(self.delay())
        listener = self._listeners.get((host, port))
        if not (listener and listener.serving and listener.machine.alive):
            raise ConnectionRefusedError(errno.ECONNREFUSED, "refused")
        if listener.factory and listener.tls != bool(ssl):  # the real server takes both
            raise ConnectionResetError(errno.ECONNRESET, "reset")
        near = Socket(self, factory(), serving=False)
        far = listener.context.copy().run(Socket, self, None, serving=True)
        near.peer, far.peer = far, near
        near.tls = far.tls = bool(ssl)
        if listener.factory:
            far.protocol = far.context.run(listener.factory)
            self.loop.call_soon(far.protocol.connection_made, far, context=far.context)
        else:
            far.pause_reading()
            listener.waiting.put_nowait((far, far.get_extra_info("peername")))
        near.protocol.connection_made(near)
        return near, near.protocol

    async def sock_accept(self, listener):
        return await listener.waiting.get()

    async def first_byte(self, link):
        return b"\x16" if link.tls else b"\x80"

    async def connect_accepted_socket(self, factory, link, *, ssl=None):
        link.protocol = factory()
        link.protocol.connection_made(link)
        if link.closed:
            self.loop.call_soon(link.protocol.connection_lost, None)
        link.resume_reading()

    def delay(self):
        least, most = self.delay_s
        return least + (most - least) * self.random.random() ** 3


class Listener:
    """A server and its socket. With no `factory`, its owner accepts from it."""

    def __init__(self, listeners, address, factory, tls, serving):
        self._listeners, self._address = listeners, address
        self.factory, self.tls, self.serving = factory, tls, serving
        self.machine, self.context = MACHINE.get(), contextvars.copy_context()
        self.sockets = [self]
        self.waiting = asyncio.Queue()
        listeners[address] = self

    def getsockname(self):
        return self._address

    def dup(self):
        return Listener(self._listeners, self._address, None, self.tls, False)

    def setblocking(self, _):
        pass

    def listen(self, _):
        self.serving = True

    def accept(self):
        if self.waiting.empty():
            raise BlockingIOError
        return self.waiting.get_nowait()

    def close(self):
        if self._listeners.get(self._address) is self:
            del self._listeners[self._address]
        while not self.waiting.empty():
            self.accept()[0].close()


class Socket(asyncio.Transport):
    """One end of a link."""

    def __init__(self, network, protocol, *, serving):
        super().__init__()
        self._network, self._loop, self._serving = network, network.loop, serving
        self.protocol, self.peer = protocol, None
        self.machine, self.context = MACHINE.get(), contextvars.copy_context()
        self.machine.sockets.append(self)
        self.closed = self.tls = False
        self.written = []
        self._arrived = deque()
        self._unread_bytes = 0  # on their way here, or here and not read
        self._last_arrival = 0.0
        self._reading, self._silent, self._wrote_eof = True, False, False
        self._high_water, self._over_high_water = 65_536, False

    # What a test does to a link

    def cut(self):
        """Both ends are reset at once, and what was on its way is lost."""
        for end in (self, self.peer):
            end._lose(ConnectionResetError())

    def go_silent(self):
        """Nothing gets through in either direction, not even a close."""
        self._silent = self.peer._silent = True

    def come_back(self):
        for end in (self, self.peer):
            end._silent = False
            self._loop.call_soon(end._read, context=end.context)

    # What an accepted socket does, before it is a transport

    family = None

    def setblocking(self, _):
        pass

    def send(self, data):
        self.write(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    # What asyncio promises

    def write(self, data):
        if self.closed or not self.machine.alive:
            return
        assert not self._wrote_eof, "a write after write_eof"
        network = self._network
        self.written.append(data)
        self.peer._unread_bytes += len(data)
        if len(data) > 1 and network.random.random() < network.split_chance:
            middle = network.random.randrange(1, len(data))
            self._send(data[:middle])
            self._send(data[middle:])
        else:
            self._send(data)
        if self._serving and network.tap:
            network.tap(self, data)
        if self.get_write_buffer_size() > self._high_water and not self._over_high_water:
            self._over_high_water = True
            self.protocol.pause_writing()

    def get_write_buffer_size(self):
        return 0 if self.closed else max(self.peer._unread_bytes - KERNEL_BYTES, 0)

    def set_write_buffer_limits(self, high=None, low=None):
        self._high_water = high

    def can_write_eof(self):
        return True

    def write_eof(self):
        if not self._wrote_eof and not self.closed:
            self._wrote_eof = True
            self._send(_EOF)

    def close(self):
        self.write_eof()
        self._lose(None)

    abort = close  # the kernel still sends what it was given

    def is_closing(self):
        return self.closed

    def pause_reading(self):
        self._reading = False

    def resume_reading(self):
        if not self._reading:
            self._reading = True
            self._loop.call_soon(self._read, context=self.context)

    def get_extra_info(self, name, default=None):
        if name == "ssl_object" and self.tls:
            return SimpleNamespace(getpeercert=lambda binary_form: b"certificate")
        return (self.peer.machine.address, 50_000) if name == "peername" else default

    def _send(self, data):
        peer = self.peer
        peer._last_arrival = max(peer._last_arrival, self._loop.time() + self._network.delay())
        self._loop.call_at(peer._last_arrival, peer._read, data, context=peer.context)

    def _read(self, *arriving):
        self._arrived += arriving
        while self._arrived and self._reading and not self._silent and not self.closed:
            data = self._arrived.popleft()
            if data is not _EOF:
                self._unread_bytes -= len(data)
                self.protocol.data_received(data)
            elif not self.protocol.eof_received():
                self.close()

    def _lose(self, error):
        if not self.closed:
            self.closed = True
            if self.protocol:
                self._loop.call_soon(self.protocol.connection_lost, error, context=self.context)
