"""A bot's connection, made cheap enough for one core of bots to keep one server busy."""

import functools
import operator
from collections.abc import Callable

import msgspec

from holecard_client import ProtocolError
from holecard_client.link import Link
from holecard_loadtest.bots.state import TableState
from holecard_protocol.errors import Refusal
from holecard_protocol.events import EVENTS, Event
from holecard_protocol.framing import unframe
from holecard_protocol.replies import Ok, Reply
from holecard_protocol.wire import encode, from_server

_decode_event = msgspec.msgpack.Decoder(functools.reduce(operator.or_, EVENTS)).decode
MOVE_ID = 0  # one move is out at a time, and a session numbers its own requests from 1
_ACCEPTED = encode(Ok(id=MOVE_ID))[:-1]


class SeatLink(Link):
    """Hands events straight to the table's state, and only replies to the session."""

    __slots__ = ("_accepted", "next_seq", "table")

    def __init__(
        self,
        deliver: Callable[[Event | Reply], None],
        table: TableState,
        accepted: Callable[[], None],
    ) -> None:
        super().__init__(deliver)
        self.next_seq = -1  # until a snapshot has come
        self.table = table
        self._accepted = accepted

    def data_received(self, data: bytes) -> None:
        # Most reads are byte for byte the one that another seat has just had.
        first_seq, events, next_seq = self.table.last_read
        if self.next_seq == first_seq and data == events and not self._rest:
            self.next_seq = next_seq
            self._heard_at = self._loop.time()
        else:
            Link.data_received(self, data)

    def lines_received(self, lines: list[bytes]) -> None:
        table = self.table
        first_seq = self.next_seq
        only_events = True
        for line in lines:
            if line == table.lines.get(self.next_seq):
                self.next_seq += 1
            elif line == _ACCEPTED:
                only_events = False
                self._accepted()
            elif self.ended.done() or not self._read(line):
                only_events = False
        if only_events and lines:
            table.last_read = first_seq, b"\n".join(lines) + b"\n", self.next_seq

    def _read(self, line: bytes) -> bool:
        """Whether it was the next event."""
        message: Event | Reply | None
        try:
            message = _decode_event(unframe(line))
        except (msgspec.DecodeError, UnicodeError):
            try:
                message = from_server(line)
            except Refusal as refusal:
                self.end(ProtocolError(f"The server makes no sense. {refusal.message}"))
                return False
        if not isinstance(message, Event):
            if message:
                self._deliver(message)
            return False
        if message.seq != self.next_seq:
            self.end(ProtocolError(f"event {message.seq} came out of turn"))
            return False
        self.next_seq += 1
        self.table.see(message, line)
        return True
