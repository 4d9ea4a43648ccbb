"""One client's socket: it cuts lines, checks them, and posts each to whoever it is for.

A connection alone changes its state, by the table in `states`. Actors tell it what happened.
"""

import asyncio
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Any, Protocol, cast

from msgspec import Struct

from holecard_protocol import requests as r
from holecard_protocol import wire
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.replies import Pong, Reply
from holecard_server.net.admission import Admission, Origin
from holecard_server.net.contracts import Recipient
from holecard_server.net.lookups import LOOKUPS, cost_of
from holecard_server.net.rates import take_turn
from holecard_server.net.recent import LOBBY
from holecard_server.net.states import WAITING, State, Trigger, after
from holecard_server.storage.interface import Account
from holecard_server.telemetry.logs import log
from holecard_server.telemetry.meters import Meters

DISPLACED = Refusal("displaced", "You have signed in from somewhere else.")
LINGER_S = 1.0  # closing on unread input resets the link, which can lose the reason

_TOO_LONG = Refusal("server_fault", "The answer is too long to send.")
_LINES_A_TURN = 32  # then other connections get theirs
_MOST_UNHEARD_S = 300.0
_FOR_A_TOURNAMENT = (r.Say, r.SitOut, r.Pause, r.Mute)
_ALIVE = wire.encode(r.Alive())


class Sent(Struct):
    connection: "Connection"
    request: r.Request
    waits: bool = True  # the connection reads no more until it has been `answered`
    at_s: float = 0.0

    @property
    def request_id(self) -> r.RequestId | None:
        return self.request.id


class Dropped(Struct):
    connection: "Connection"


class Summoned(Struct):
    """The connection waits to be taken to wherever its tournament has placed it."""

    connection: "Connection"


Desks = dict[type[r.Request], Callable[[Sent], None]]
"""Who takes each kind of request that is for neither a table nor the lobby."""


class Place(Protocol):
    """What a connection knows of the table that it is at."""

    @property
    def id(self) -> str: ...

    @property
    def code(self) -> str: ...

    @property
    def mailbox(self) -> Recipient[Sent | Dropped]: ...


def not_at_table() -> Refusal:
    return Refusal("not_at_table", "You are not at a table.")


def _discard(lines: bytes) -> None:
    pass


class _Opening(asyncio.Transport):
    """Stands in for the transport while a task reads the PROXY header and shakes hands."""

    def __init__(self, task: asyncio.Task[Any]) -> None:
        self._task = task

    def write(self, data: object) -> None:
        """There is no way to tell the client anything yet."""

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        pass

    def is_closing(self) -> bool:
        return False

    def can_write_eof(self) -> bool:
        return False

    def abort(self) -> None:
        self._task.cancel()

    close = abort


class Connection(asyncio.Protocol):
    """Others may read its attributes, and never set them."""

    __slots__ = (
        "_admission", "_desks", "_limits", "_lobby", "_may_trust", "_meters", "_open", "_paused",
        "_quiet_s", "_silence_s", "_summoned", "_transport", "_unheard_s", "_unread", "account",
        "by_ssh", "closed", "host", "origin", "signed_in_at", "state", "table", "waiting", "write",
    )  # fmt: skip
    _transport: asyncio.Transport

    def __init__(
        self,
        admission: Admission,
        meters: Meters,
        lobby: Recipient[Sent | Dropped | Summoned],
        desks: Desks,
        open_connections: "dict[Connection, None]",
    ) -> None:
        self._admission = admission
        self._limits = admission.limits
        self._meters = meters
        self._lobby = lobby
        self._desks = desks
        self._open = open_connections
        self._unread = b""
        self._paused = False  # for a full mailbox, or until its turn comes
        self._quiet_s = 0.0
        self._silence_s = 0.0  # that its welcome allowed it
        self._unheard_s = 0.0  # what it sent while we were not reading may come in a burst
        self._summoned = False
        self._may_trust = False
        self.host = "0.0.0.0"
        self.by_ssh = False
        # It has limits of its own until `comes_from` gives its address.
        self.origin = Origin(object(), False, self._limits, admission.rates)
        self.signed_in_at = 0.0  # by the cluster's clock
        self.account: Account | None = None
        self.table: Place | None = None
        self.write: Callable[[bytes], None] = _discard  # the transport's own, while that is open
        self._become(State.GREETING)

    # Its state

    def _become(self, state: State) -> None:
        self.state = state
        # Plain attributes, since every move reads them.
        self.closed = state is State.CLOSED
        self.waiting = state in WAITING

    def _fire(self, trigger: Trigger) -> None:
        self._become(after(self.state, trigger))

    def welcomed(self, account: Account, at: float) -> None:
        self._fire(Trigger.WELCOMED)
        self.account = account
        self.signed_in_at = at
        self._silence_s = self._limits.silence_s
        self.heard()

    def entered(self, table: Place) -> None:
        self._fire(Trigger.ENTERED)
        self.table = table
        if self.closed:  # while it had no table to tell
            table.mailbox.post(Dropped(self))

    def left(self) -> None:
        self._fire(Trigger.LEFT)
        self.table = None

    def answered(self, reply: Reply | None = None) -> None:
        """The request that it waits on is done. Give the `reply`, unless that has been sent."""
        if reply:
            self.send(reply)
            self.heard()
        self._fire(Trigger.ANSWERED)
        if self.account is None:
            self.time_passed(0)  # or one refused hello after another would keep it waiting for ever
        self._read_on()

    def summon(self) -> None:
        """Ask the lobby where to go, as soon as any request that has been read is done."""
        self._summoned = True
        self._read_on()

    def said(self, where: str, text: str) -> None:
        """Note a line of chat for the operator. `where` is a code, or `LOBBY`."""
        assert self.account is not None
        self._admission.recent.said(self.account, self.host, where, text)

    def heard(self) -> None:
        """Start its silence afresh. Before a welcome, mere bytes do not."""
        self._quiet_s = 0.0

    def _end(self) -> None:
        if not self.closed:
            self._fire(Trigger.ENDED)
            self.write = _discard
            if self.table:
                self.table.mailbox.post(Dropped(self))
            if self.account:
                self._admission.recent.left(self.account, self.host)
                self._lobby.post(Dropped(self))

    # Writing

    def send(self, reply: Reply) -> None:
        line = wire.encode(reply)
        if len(line) > SERVER_LINE_BYTES:  # a bug, which would make the client hang up
            log.error("reply_too_long", reply=type(reply).__name__, bytes=len(line))
            line = wire.encode(_TOO_LONG.reply(reply.id))
        self.write(line)

    def refuse(self, refusal: Refusal, request_id: r.RequestId | None) -> None:
        self._meters.refused(refusal)
        self.send(refusal.reply(request_id))

    def pause_writing(self) -> None:
        """Nobody waits for a slow reader. It resumes from a snapshot, with no holes."""
        self._meters.refusals["backlog_bytes"] += 1
        self.abort()

    # Opening and closing

    def comes_from(self, host: str, *, may_trust: bool = False, by_ssh: bool = False) -> None:
        """Count it against `host` from now on. Raises `Refusal`."""
        origin = self._admission.origin_of(host, may_trust=may_trust)
        if origin is not self.origin:
            origin.check_room()
        self.host = host
        self.by_ssh = by_ssh
        self._may_trust = may_trust
        self._count_against(origin)

    def _count_against(self, origin: Origin) -> None:
        if self in self._open:
            self.origin.connections -= 1
            origin.connections += 1
        self.origin = origin

    def opens_by(self, task: asyncio.Task[Any]) -> None:
        """It holds a slot from now until `connection_lost`. `task` will bring its transport."""
        self._transport = _Opening(task)
        self._open[self] = None
        self.origin.connections += 1

    def may_be_told_by(self, write: Callable[[bytes], None]) -> None:
        """Use `write` until there is a transport, so that a silent client hears why it is ended."""
        if not self.closed:
            self.write = write

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if not self.closed:
            self.write = self._transport.write
        self._transport.set_write_buffer_limits(high=self._limits.backlog_bytes)

    def limits_changed(self) -> None:
        if self.closed:
            return
        if self._may_trust:
            self._count_against(self._admission.origin_of(self.host, may_trust=True))
        if not self._transport.is_closing():
            self._transport.set_write_buffer_limits(high=self._limits.backlog_bytes)

    def eof_received(self) -> None:
        """The transport closes once it has written all, which a client need never let it do."""
        asyncio.get_running_loop().call_later(LINGER_S, self.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()
        if self in self._open:
            del self._open[self]
            self.origin.connections -= 1

    def hang_up(self, refusal: Refusal | None = None) -> None:
        if self.closed:
            return
        if refusal:
            self._meters.refused(refusal)
            self.send(refusal.reply(closing=True))
        self._end()
        asyncio.get_running_loop().call_later(LINGER_S, self.abort)
        if self._transport.is_closing():
            return
        try:
            if self._transport.can_write_eof():
                self._transport.write_eof()
            else:
                self._transport.close()
        except OSError:
            self._transport.abort()

    def abort(self) -> None:
        self._end()
        if self in self._open:
            self._transport.abort()

    def time_passed(self, seconds: float) -> None:
        """Hang up if the client has been quiet for too long."""
        if self.account and (self.waiting or self._paused):
            self._quiet_s = 0.0  # it is we who are not listening
            self._unheard_s = min(self._unheard_s + seconds, _MOST_UNHEARD_S)
            return
        self._quiet_s += seconds
        limits = self._limits
        allowed_s = max(self._silence_s, limits.silence_s) if self.account else limits.hello_s
        if self._quiet_s + 1e-6 < allowed_s or self.waiting:
            return
        if self.account:
            self.hang_up(over_limit("silence_s", f"Nothing came from you for {allowed_s:g} s."))
        else:
            self.hang_up(over_limit("hello_s", f"No hello came within {allowed_s:g} s."))

    # Reading

    def data_received(self, data: bytes) -> None:
        if self.closed:
            self._transport.pause_reading()
            return
        if self.account:
            self._quiet_s = 0.0
            if data == _ALIVE and not self._unread and self.origin.trusted:
                return
        one_line = data.find(b"\n", 0, self._limits.line_bytes) == len(data) - 1
        if one_line and not (self._unread or self.waiting or self._paused):  # as nearly all are
            self._take(data[:-1])
        else:
            self._unread += data
            self._read()

    def _read(self) -> None:
        unread = self._unread
        longest = self._limits.line_bytes
        start = 0
        for _ in range(_LINES_A_TURN):
            if self.waiting or self._paused or self.closed:
                break
            end = unread.find(b"\n", start, start + longest + 1)
            if end < 0:
                if len(unread) - start > longest:
                    self.hang_up(over_limit("line_bytes", f"A line may be {longest} bytes long."))
                break
            self._take(unread[start:end])
            start = end + 1
        else:
            if not self._paused:
                self._paused = True
                asyncio.get_running_loop().call_soon(self._resume)
        self._unread = b"" if self.closed else unread[start:]
        if len(self._unread) > longest:
            self._transport.pause_reading()

    def _sender(self) -> Hashable:
        return self.account.id if self.account else self

    def _may_send(self) -> bool:
        if self._admission.rates.messages.spend(self._sender()):
            return True
        self._unheard_s -= 1 / self._limits.messages_per_s
        return self._unheard_s >= 0

    def _rest(self) -> None:
        """Hold back a bot that moves as fast as we answer, lest it use up its allowance."""
        half = self._limits.messages_per_s / 2
        if seconds := self._admission.rates.messages.wait_s(self._sender(), until_left=half):
            self._paused = True
            asyncio.get_running_loop().call_later(seconds, self._resume)

    def _resume(self) -> None:
        self._paused = False
        self._read_on()

    def _read_on(self) -> None:
        if self.waiting or self._paused or self.closed:
            return
        if self._summoned:
            self._summoned = False
            self._fire(Trigger.ASKED)
            self._lobby.post(Summoned(self))
        elif self._unread:
            self._transport.resume_reading()
            self._read()

    def _take(self, line: bytes) -> None:
        if not (self.origin.trusted or self._may_send()):
            self.hang_up(over_limit("messages_per_s", "You are sending messages too fast."))
            return
        try:
            request = wire.to_request(line, self._limits.nesting)
            if type(request) in LOOKUPS and self.account:
                self._wait_for_turn(request)
            else:
                self._route(request)
        except Refusal as refusal:
            self.refuse(refusal, wire.request_id(line))

    def _wait_for_turn(self, lookup: r.Request) -> None:
        loop = asyncio.get_running_loop()
        rates = self._admission.rates
        cost = cost_of(lookup, self._admission.tables_listed)

        def wait_for_the_server() -> None:
            if not self.closed:
                loop.call_later(take_turn(rates.all_lookups, None, cost), go)

        def go() -> None:
            self._paused = False
            try:
                if not self.closed:
                    self._route(lookup)
            except Refusal as refusal:
                self.refuse(refusal, lookup.id)
            self._read_on()

        self._paused = True
        if self.origin.trusted:
            wait_for_the_server()
        else:
            loop.call_later(take_turn(rates.lookups, self.origin.key, cost), wait_for_the_server)

    def _route(self, request: r.Request) -> None:
        if self.account is None and not isinstance(request, r.Hello | r.Admin):
            raise Refusal("hello_first", "Say hello first.")
        if self.table and isinstance(request, r.TableRequest):
            if type(request) is r.Say:
                self._check_chat(request.text)
                self.said(self.table.code, request.text)
            elif type(request) is r.Leave:
                self._fire(Trigger.ASKED)
            if self.table.mailbox.post(Sent(self, request, self.waiting, perf_counter())):
                self._paused = True
                self.table.mailbox.when_drained(self._resume)
            elif not (self.origin.trusted or self._unread) and type(request) in (r.Move, r.Bet):
                self._rest()
        elif isinstance(request, r.Ping):
            self.send(Pong(id=request.id))
        elif not isinstance(request, r.Alive):
            # Away from a table, these are for the player's tournament, if they have one.
            if isinstance(request, r.TableRequest) and not isinstance(request, _FOR_A_TOURNAMENT):
                raise not_at_table()
            if isinstance(request, r.Say | r.SayInLobby):
                self._check_chat(request.text)
            if isinstance(request, r.SayInLobby):
                self.said(LOBBY, request.text)
            self._fire(Trigger.ASKED)
            self._desks.get(type(request), self._lobby.post)(Sent(self, request))

    def _check_chat(self, text: str) -> None:
        assert self.account is not None
        self._admission.bans.check_chat(self.account.key)
        address = None if self.origin.trusted else self.origin.key
        self._admission.rates.check_chat(self.account.id, address, text)
