"""A player's session with a server, across dropped links and redirects.

It signs in, pairs replies with requests, and after a drop comes back and asks again.
"""

import asyncio
import itertools
import random
import re
from collections.abc import Callable
from typing import Literal

import msgspec

from holecard_client.errors import Disconnected, HolecardError, ProtocolError, Refused, Untrusted
from holecard_client.link import DIAL_S, Link, NewLink, dial
from holecard_client.trust import Trust
from holecard_common.address import Address, parse_address
from holecard_protocol.events import Event
from holecard_protocol.framing import CLIENT_LINE_BYTES
from holecard_protocol.replies import Error, Pong, Redirect, Reply, Snapshot, Welcome
from holecard_protocol.requests import Hello, Ping, Request, Say, SayInLobby
from holecard_protocol.text import clean
from holecard_protocol.wire import encode

BACKOFF_S = (0.1, 3.0)  # the first wait, and the longest
_STEADY_S = 5.0  # a link that lasted this long starts the backoff again
_REDIRECT_PATIENCE_S = 15.0
_FREE_HOPS = 3  # redirects in a row that are followed at once
_NODE_S = 5.0  # for a welcome, when there are other nodes to try
_PASSING = {"unavailable", "over_limit", "server_fault"}  # refusals that a later try may not meet


class Status(msgspec.Struct, frozen=True):
    """The library's own message, for listeners: the link came, went, or is over for good."""

    state: Literal["online", "reconnecting", "closed"]
    error: HolecardError | None = None


Message = Event | Reply | Status


class _Redirected(Disconnected):
    def __init__(self, address: Address) -> None:
        super().__init__(f"The server keeps sending us to {address}, where the table is not.")
        self.address = address


class Session:
    def __init__(
        self,
        address: Address,
        hello: Callable[[], Hello],
        deliver: Callable[[Message], None],
        *,
        ca: str | None,
        reconnect_s: float,
        fingerprint: str | None = None,
    ) -> None:
        self.address = address
        self.trust = Trust(address, ca, fingerprint)
        self.status = Status("closed")
        self.source: str | None = None  # the local address to dial from
        self.new_link: NewLink = Link
        self._first = address
        self._hello = hello
        self._deliver = deliver
        self._reconnect_s = reconnect_s
        self._nodes: list[Address] = []
        self._hops = 0  # redirects since the last snapshot or failure
        self._link: Link | None = None
        self._welcomed: asyncio.Future[None] | None = None
        self._held_back: dict[str, Hello] = {}  # by the error that asks for it
        self._task: asyncio.Task[None] | None = None
        self._ids = itertools.count(1)
        self._pending: dict[int | str, tuple[Request, asyncio.Future[Reply]]] = {}

    async def open(self) -> None:
        """The first try is the only one, so that a wrong address is reported at once."""
        _check_text(self._hello())
        link = await self._sign_in(self._first)
        self._task = asyncio.create_task(self._keep_connected(link))

    async def close(self) -> None:
        self._finish(None)
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def request(self, request: Request) -> Reply:
        if self.status.state == "closed":
            raise self.status.error or Disconnected("The client is not connected.")
        number = next(self._ids)
        request = msgspec.structs.replace(request, id=number)
        try:
            line = encode(request)
        except (OverflowError, TypeError, UnicodeError) as error:
            raise Refused("bad_message", f"That cannot be sent: {error}.") from None
        if len(line) > CLIENT_LINE_BYTES:
            raise Refused("over_limit", "That is too long to send.", "line_bytes")
        answer: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._pending[number] = (request, answer)
        try:
            if self._link and not self._welcomed:
                self._link.write(line)
            return await answer
        finally:
            del self._pending[number]

    def send(self, request: Request) -> None:
        """Send it now or never, and do not wait for its reply."""
        if self._link:
            self._link.send(request)

    def awaits(self, *kinds: type[Request]) -> bool:
        """Whether a request of one of these kinds is still unanswered."""
        return any(isinstance(request, kinds) for request, _ in self._pending.values())

    def drop(self, why: HolecardError) -> None:
        if self._link:
            self._link.end(why)

    async def _dial(self, address: Address) -> Link:
        return await dial(address, self.trust, self._received, self.source, self.new_link)

    async def _sign_in(self, address: Address) -> Link:
        self.address = address
        wait_s = _NODE_S if self._nodes else 3 * DIAL_S
        try:
            async with asyncio.timeout(wait_s):
                link = self._link = await self._dial(address)
        except TimeoutError:
            raise Disconnected(f"Cannot reach {address}: it does not answer.") from None
        welcomed = self._welcomed = asyncio.get_running_loop().create_future()
        try:
            link.send(self._greeting(link))
            await asyncio.wait(
                [welcomed, link.ended], timeout=wait_s, return_when="FIRST_COMPLETED"
            )
        finally:
            if not welcomed.done():
                link.end(Disconnected(f"{address} does not answer as a Holecard server does."))
        if welcomed.done():
            return link
        why = link.ended.result()
        if isinstance(why, Refused) and why.code == "tls_required" and not self.trust.encrypts:
            self.trust.encrypts = True
            return await self._sign_in(address)
        if type(why) is Disconnected and not _is_encrypted(link):
            raise Disconnected(f"{address} gave no welcome. If it uses TLS, put tls:// first.")
        raise why

    def _greeting(self, link: Link) -> Request:
        """The first thing to send. Each secret is held back until the server has asked for it."""
        hello = self._hello()
        password = hello.password or self._first.passphrase
        with_password = msgspec.structs.replace(hello, password=password)
        self._held_back = {"bad_password": with_password} if password else {}
        hello = msgspec.structs.replace(hello, password=None)
        if hello.token and not self._task and not _is_encrypted(link):
            # A port on loopback may lead to another machine, which then answers `tls_required`.
            self._held_back["hello_first"] = hello
            return Ping()
        return hello

    async def _keep_connected(self, link: Link) -> None:
        clock = asyncio.get_running_loop().time
        tries = 0
        lost_at = clock()
        while True:
            began_at = clock()
            why = await asyncio.shield(link.ended)
            for kind in (Say, SayInLobby):
                self._fail(Disconnected("The link dropped, so that may not have been said."), kind)
            if clock() - began_at > _STEADY_S or not tries:
                tries = 0
                lost_at = clock()
            while True:
                redirected = isinstance(why, _Redirected)
                patience_s = max(self._reconnect_s, _REDIRECT_PATIENCE_S * redirected)
                if _is_final(why) or clock() - lost_at >= patience_s:
                    self._finish(why)
                    return
                self._hops = self._hops + 1 if redirected else 0
                if not redirected or self._hops > _FREE_HOPS:
                    self._report(Status("reconnecting", why))
                    longest_s = min(BACKOFF_S[0] * 2 ** min(tries, 10), BACKOFF_S[1])
                    await asyncio.sleep(random.uniform(longest_s / 4, longest_s))
                    tries += 1
                try:
                    link = await self._sign_in(self._next_address(why))
                    break
                except HolecardError as error:
                    why = error

    def _next_address(self, why: HolecardError) -> Address:
        if isinstance(why, _Redirected):
            return why.address
        # Any node will do, and the one that has just failed may be frozen, and slow to fail again.
        others = [node for node in (self._first, *self._nodes) if node != self.address]
        return random.choice(others) if others else self.address

    def _received(self, message: Event | Reply) -> None:
        if isinstance(message, Event):
            self._deliver(message)
        elif isinstance(message, Redirect):
            node = self._node(message.address)
            refusal = Untrusted(f"The server named {message.address!r:.80}, which is not safe.")
            self.drop(_Redirected(node) if node else refusal)
        elif self._welcomed and (hello := self._held_back.pop(_asks_for(message), None)):
            self.send(hello)
        elif isinstance(message, Error) and (message.closing or self._welcomed):
            self.drop(_refused(message))
        elif isinstance(message, Welcome):
            self._welcome(message)
        elif self._welcomed:
            self.drop(ProtocolError("The server spoke before it said welcome."))
        else:
            self._answer(message)

    def _answer(self, reply: Reply) -> None:
        if isinstance(reply, Snapshot):
            self._hops = 0
        _, answer = self._pending.get(reply.id or 0, (None, None))
        if answer is None or answer.done():
            # Whoever gave up on a request has no use for its refusal, and nor has anyone else.
            if not (reply.id and isinstance(reply, Error)):
                self._deliver(reply)
        elif isinstance(reply, Error):
            answer.set_exception(_refused(reply))
        else:
            answer.set_result(reply)
            self._deliver(reply)

    def _welcome(self, welcome: Welcome) -> None:
        if not self._welcomed or not self._link:
            return
        self._welcomed.set_result(None)
        self._welcomed = None
        named = [node for node in map(self._node, welcome.nodes) if node]
        self._nodes = [self.address, *named] if named or self.address != self._first else []
        self._link.keep_alive(welcome.silence_s)
        self._deliver(welcome)
        self._report(Status("online"))
        # Asking twice is harmless: a move names its decision, and `create` has its key.
        for request, answer in self._pending.values():
            if not answer.done():
                self._link.send(request)

    def _node(self, text: str) -> Address | None:
        try:
            node = parse_address(text)
        except ValueError:
            return None
        return None if self._first.tls and not node.tls else node

    def _report(self, status: Status) -> None:
        changed = status.state != self.status.state or isinstance(status.error, ProtocolError)
        self.status = status
        if changed:
            self._deliver(status)

    def _fail(self, why: HolecardError, kind: type[Request] = Request) -> None:
        for request, answer in self._pending.values():
            if isinstance(request, kind) and not answer.done():
                answer.set_exception(why)

    def _finish(self, why: HolecardError | None) -> None:
        ended = why or Disconnected("The client was closed.")
        self.drop(ended)
        self._fail(ended)
        if self.status.state != "closed":
            self._report(Status("closed", why))


def _check_text(hello: Hello) -> None:
    """The encoder's own error would hold the whole password or token."""
    for what, text in (("name", hello.name), ("token", hello.token), ("password", hello.password)):
        if text and re.search(r"[\ud800-\udfff]", text):
            raise Refused("bad_message", f"The {what} cannot be sent, since it is not UTF-8 text.")


def _is_encrypted(link: Link) -> bool:
    return link.transport.get_extra_info("ssl_object") is not None


def _asks_for(reply: Reply) -> str:
    if isinstance(reply, Pong):
        return "hello_first"
    return reply.code if isinstance(reply, Error) and not reply.closing else ""


def _refused(error: Error) -> Refused:
    return Refused(error.code, clean(error.message), error.limit)


def _is_final(why: HolecardError) -> bool:
    return isinstance(why, Untrusted) or (isinstance(why, Refused) and why.code not in _PASSING)
