"""One client's socket: it cuts lines, checks them, and posts each to the lobby or the table."""

import asyncio
from time import perf_counter
from typing import TYPE_CHECKING, cast

from holecard_protocol import requests as r
from holecard_protocol import wire
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Pong, Reply
from holecard_server.net.admission import Allowance, Origin
from holecard_server.net.connections import Door
from holecard_server.storage.interface import Account
from holecard_server.table.messages import Dropped, Sent

if TYPE_CHECKING:
    from holecard_server.lobby.actor import Lobby
    from holecard_server.table.actor import TableActor

_LINES_A_TURN = 32  # then other connections get theirs
_LINGER_S = 1.0  # closing on unread input resets the link, which can lose the reason
_ALIVE = wire.encode(r.Alive())


def not_at_table() -> Refusal:
    return Refusal("not_at_table", "You are not at a table.")


class Connection(asyncio.Protocol):
    __slots__ = (
        "_chat", "_door", "_holds", "_lobby", "_messages", "_transport", "_unread",
        "account", "closed", "heard_s", "host", "origin", "table",
    )  # fmt: skip
    origin: Origin

    def __init__(self, door: Door, lobby: "Lobby") -> None:
        self._door, self._lobby = door, lobby
        self._unread, self._holds = b"", 0
        self._messages: Allowance | None = None
        self._chat: Allowance | None = None
        self.account: Account | None = None
        self.table: TableActor | None = None
        self.closed = False
        self.heard_s = door.swept_s

    # Writing

    def write(self, lines: bytes) -> None:
        if not self.closed:
            self._transport.write(lines)

    def send(self, reply: Reply) -> None:
        self.write(wire.encode(reply))

    def hang_up(self, refusal: Refusal | None = None) -> None:
        if self.closed:
            return
        if refusal:
            self._door.meters.refused(refusal)
            self.send(refusal.reply(closing=True))
        self._end()
        if self._transport.is_closing():
            return
        asyncio.get_running_loop().call_later(_LINGER_S, self._transport.abort)
        try:
            if self._transport.can_write_eof():
                self._transport.write_eof()
            else:
                self._transport.close()
        except OSError:
            self._transport.abort()

    def abort(self) -> None:
        self._end()
        self._transport.abort()

    def pause_writing(self) -> None:
        """Nobody waits for a slow reader. It resumes from a snapshot, with no holes."""
        self._door.meters.refusals["backlog_bytes"] += 1
        self.abort()

    # Holding back. Requests that change where a connection is are taken one at a time.

    @property
    def is_held(self) -> bool:
        return self._holds > 0

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        if self._unread and not self._holds and not self.closed:
            self._transport.resume_reading()
            self._read()

    def answer(self, reply: Reply) -> None:
        """Reply to the request for which the connection is held."""
        self.send(reply)
        self.release()

    def refuse(self, refusal: Refusal, request_id: r.RequestId | None) -> None:
        self._door.meters.refused(refusal)
        self.send(refusal.reply(request_id))

    # Reading

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        limits = self._door.limits
        self.host = (transport.get_extra_info("peername") or ("0.0.0.0",))[0]
        try:
            self.origin = self._door.admit(self)
        except Refusal as refusal:
            self._door.meters.refused(refusal)
            self.send(refusal.reply(closing=True))
            self.closed = True
            self._transport.close()  # at once: a full server has no file to spare for lingering
            return
        self._transport.set_write_buffer_limits(high=limits.backlog_bytes)
        if not self.origin.trusted:
            self._messages = Allowance(limits.messages_per_s, 1)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()
        if self in self._door.connections:
            del self._door.connections[self]
            self.origin.connections -= 1

    def data_received(self, data: bytes) -> None:
        if self.closed:
            self._transport.pause_reading()
            return
        if self.account:
            self.heard_s = self._door.swept_s
            if data == _ALIVE and not self._unread and not self._messages:
                return
        one_line = data.find(b"\n", 0, self._door.limits.line_bytes) == len(data) - 1
        if one_line and not self._unread and not self._holds:  # as nearly every read is
            self._take(data[:-1])
        else:
            self._unread += data
            self._read()

    def _read(self) -> None:
        unread, start, longest = self._unread, 0, self._door.limits.line_bytes
        for _ in range(_LINES_A_TURN):
            if self._holds or self.closed:
                break
            end = unread.find(b"\n", start, start + longest + 1)
            if end < 0:
                if len(unread) - start > longest:
                    self.hang_up(over_limit("line_bytes", f"A line may be {longest} bytes long."))
                break
            self._take(unread[start:end])
            start = end + 1
        else:
            self.hold()
            asyncio.get_running_loop().call_soon(self.release)
        self._unread = b"" if self.closed else unread[start:]
        if len(self._unread) > longest:
            self._transport.pause_reading()

    def _take(self, line: bytes) -> None:
        if self._messages and not self._messages.spend(asyncio.get_running_loop().time()):
            self.hang_up(over_limit("messages_per_s", "You are sending messages too fast."))
            return
        fields = {}
        try:
            fields = wire.unpack(line)
            self._route(wire.to_request(fields, self._door.limits.nesting))
        except Refusal as refusal:
            self.refuse(refusal, wire.request_id(fields))

    def _route(self, request: r.Request) -> None:
        if self.account is None and not isinstance(request, r.Hello | r.Admin):
            raise Refusal("hello_first", "Say hello first.")
        if isinstance(request, r.TableRequest):
            if self.table is None:
                raise not_at_table()
            if type(request) is r.Say:
                self._check_chat(request.text)
            elif type(request) is r.Leave:
                self.hold()
            if self.table.mailbox.post(Sent(self, request, perf_counter())):
                self.hold()
                self.table.mailbox.when_drained(self.release)
        elif isinstance(request, r.Ping):
            self.send(Pong(id=request.id))
        elif not isinstance(request, r.Alive):
            self.hold()  # so the lobby's mailbox has at most one request from each connection
            self._lobby.mailbox.post(Sent(self, request))

    def _check_chat(self, text: str) -> None:
        limits = self._door.limits
        if len(text) > limits.chat_chars:
            raise over_limit("chat_chars", f"Keep chat to {limits.chat_chars} characters a line.")
        self._chat = self._chat or Allowance(limits.chat_per_minute, 60)
        if not self._chat.spend(asyncio.get_running_loop().time()):
            raise over_limit("chat_per_minute", "You are chatting too fast. Wait a moment.")

    def _end(self) -> None:
        if not self.closed:
            self.closed = True
            if self.table:
                self.table.mailbox.post(Dropped(self))
            if self.account:
                self._lobby.mailbox.post(Dropped(self))
