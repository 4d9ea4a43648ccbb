"""One connection to a server: its lines, and the heartbeat that notices a silent one."""

import asyncio
import os
import socket
import ssl
from collections.abc import Callable
from typing import Any, cast

from holecard_client.errors import Disconnected, HolecardError, ProtocolError
from holecard_client.trust import Trust
from holecard_common.address import Address
from holecard_protocol.errors import Refusal
from holecard_protocol.events import Event
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.replies import Reply
from holecard_protocol.requests import Alive, Ping, Request
from holecard_protocol.wire import encode, from_server

DIAL_S = 10.0
_NEXT_ADDRESS_S = 0.25  # a host's next address is tried too after this, as RFC 8305 advises
_ALIVE = encode(Alive())
_PING = encode(Ping())
_RECENT_EVENTS = 256
_recent_events: dict[bytes, Event] = {}  # bots at one table get the same lines: decode them once


class Link(asyncio.Protocol):
    __slots__ = (
        "_deliver", "_heard_at", "_loop", "_rest", "_sent_at", "_silence_s", "_timer", "ended",
        "transport",
    )  # fmt: skip

    def __init__(self, deliver: Callable[[Event | Reply], None]) -> None:
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._rest = b""
        self._sent_at = self._heard_at = self._loop.time()
        self._silence_s = DIAL_S
        self._timer: asyncio.TimerHandle | None = None
        self.ended: asyncio.Future[HolecardError] = self._loop.create_future()

    def send(self, request: Request) -> None:
        self.write(encode(request))

    def write(self, line: bytes) -> None:
        if not self.ended.done() and not self.transport.is_closing():
            self._sent_at = self._loop.time()
            self.transport.write(line)

    def end(self, why: HolecardError) -> None:
        if not self.ended.done():
            self.ended.set_result(why)
            self.transport.abort()
        if self._timer:
            self._timer.cancel()

    def keep_alive(self, silence_s: float) -> None:
        self._silence_s = min(max(silence_s, 0.1), 3600.0) if silence_s > 0 else DIAL_S
        self._beat()

    def _beat(self) -> None:
        now = self._loop.time()
        every_s = 0.7 * self._silence_s
        quiet_s = now - self._heard_at
        if quiet_s >= 0.99 * self._silence_s:
            self.end(Disconnected("The server has stopped answering."))
            return
        if max(quiet_s, now - self._sent_at) >= 0.99 * every_s:
            # A busy table shows that the server is there, so it is spared writing a pong.
            self.write(_PING if quiet_s >= 0.9 * every_s else _ALIVE)
        listen_s = self._silence_s if quiet_s >= 0.99 * every_s else every_s
        due = min(self._sent_at + every_s, self._heard_at + listen_s)
        self._timer = self._loop.call_later(max(due - now, 0.01), self._beat)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.end(Disconnected("The connection to the server was lost."))

    def data_received(self, data: bytes) -> None:
        self._heard_at = self._loop.time()
        *lines, self._rest = (self._rest + data).split(b"\n")
        self.lines_received(lines)
        if len(self._rest) > SERVER_LINE_BYTES:
            self.end(ProtocolError("The server sent a line that has no end."))

    def lines_received(self, lines: list[bytes]) -> None:
        for line in lines:
            if self.ended.done():
                return
            try:
                message = _recent_events.get(line) or _decode(line)
            except Refusal as refusal:
                self.end(ProtocolError(f"The server makes no sense. {refusal.message}"))
                return
            if message:
                self._deliver(message)


NewLink = Callable[[Callable[[Event | Reply], None]], Link]


def _decode(line: bytes) -> Event | Reply | None:
    message = from_server(line)
    if isinstance(message, Event):  # which is frozen, unlike a snapshot's view
        if len(_recent_events) >= _RECENT_EVENTS:
            _recent_events.clear()
        _recent_events[line] = message
    return message


async def dial(
    address: Address,
    trust: Trust,
    deliver: Callable[[Event | Reply], None],
    source: str | None = None,
    new_link: NewLink = Link,
) -> Link:
    loop = asyncio.get_running_loop()
    options: dict[str, Any] = {"local_addr": (source, 0)} if source else {}
    if isinstance(loop, asyncio.BaseEventLoop):  # uvloop does not take this
        options["happy_eyeballs_delay"] = _NEXT_ADDRESS_S

    async def open_link(context: ssl.SSLContext | None) -> Link:
        async with asyncio.timeout(DIAL_S):
            _, link = await loop.create_connection(
                lambda: new_link(deliver), address.host, address.port, ssl=context, **options
            )
        return link

    try:
        return await trust.connect(address, open_link)
    except (OSError, UnicodeError) as error:
        raise Disconnected(f"Cannot reach {address}: {_why(error, address)}.") from None


def _why(error: Exception, address: Address) -> str:
    if isinstance(error, socket.gaierror | UnicodeError):
        return "no machine has that name"
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, ssl.SSLError):
        older = ". If it runs Holecard 1, upgrade it, or put tcp:// first to play unencrypted"
        return "it does not seem to use TLS" + ("" if address.tls else older)
    if isinstance(error, ConnectionResetError):
        return "it hung up before the link was encrypted"
    number = getattr(error, "errno", None)
    if isinstance(error, ConnectionRefusedError) or not number:
        return "no server is listening there"
    return os.strerror(number).lower()
