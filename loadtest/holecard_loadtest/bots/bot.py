"""One player of the load test: it answers what it is asked, and believes nothing unchecked.

It stands on the library's `Session`, and not on `Client`, which would keep a view for every seat.
"""

import copy
import math
import os
import random
import time

from holecard_client import Disconnected, HolecardError, Message, ProtocolError, Refused, Status
from holecard_client.entropy import Entropy
from holecard_client.session import Session
from holecard_loadtest.bots.state import TableState
from holecard_loadtest.bots.strategy import choose_bet, choose_move
from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.resuming import check_resume
from holecard_protocol import replies, requests
from holecard_protocol.address import Address
from holecard_protocol.events import Event
from holecard_protocol.view import Seat, TableView
from holecard_protocol.wire import from_server

_RECONNECT_S = 10.0
_OVERTAKEN = ("stale_decision", "paused", "not_at_table", "not_seated")


class Bot:
    def __init__(self, table: TableState, address: Address) -> None:
        plan = table.shared.plan
        self.session = Session(
            address,
            self._hello,
            self._heard,
            ca=plan.ca,
            reconnect_s=math.inf if plan.faults else _RECONNECT_S,
        )
        self.session.source = random.choice(plan.sources) if plan.sources else None
        self.session.decode = self._decode
        self.player_id = ""
        self.answer: int | str | None = None
        self._table = table
        self._shared = table.shared
        self._lines = table.lines
        self._name = f"load-{os.urandom(8).hex()}"
        self._token: str | None = None
        self._entropy = Entropy()
        self._number: int | None = None  # of its seat
        self._next_seq: int | None = None  # None until this link has had a snapshot
        self._seen: TableView | None = None  # while it is on its way back to the table
        self._answered = 0  # the last decision that was
        self._moving = False
        self._dropped_on_purpose = False

    def cut_link(self) -> None:
        self._dropped_on_purpose = True
        self._shared.away.add(self)
        self.session.drop(Disconnected("The load test cut this link."))

    def look(self) -> None:
        """Do whatever the table is waiting for."""
        seat = self._seat()
        if not seat or not self._table.playing:
            return
        if seat.decision:
            if not self._moving and seat.decision.decision != self._answered:
                self._moving = True
                self._shared.pace.offer(self._table.lane, self._act)
        elif seat.sitting_out:
            self._shared.pace.launch(self._tend(requests.SitOut(False)))
        elif self._is_broke(seat):
            self._shared.pace.launch(self._tend(requests.Rebuy()))

    def join_shuffle(self) -> None:
        view = self._table.view
        if view and self._seat() and self._next_seq is not None:
            reveal = self._entropy.reveal(view.shoe) if view.phase == "shuffling" else None
            self.session.send(reveal or self._entropy.pledge())

    def _seat(self) -> Seat | None:
        view = self._table.view
        return view.seats[self._number] if view and self._number is not None else None

    def _is_broke(self, seat: Seat) -> bool:
        view = self._table.view
        if not view or view.phase != "betting" or view.closing or seat.ready:
            return False
        stakes = view.settings.stakes
        return stakes is not None and (seat.player.stack_tenths or 0) < stakes.min_bet * 10

    async def _act(self, due: float) -> None:
        seat = self._seat()
        asked = seat.decision if seat else None
        if seat and asked:
            self._answered = asked.decision
            request: requests.Request
            if asked.kind == "bet":
                action = "bet"
                self.answer = choose_bet(asked)
                request = requests.Bet(asked.decision, self.answer)
            else:
                cards = seat.hands[asked.hand].cards if asked.kind == "turn" else []
                action = self.answer = choose_move(asked, cards)
                request = requests.Move(asked.decision, action)
            sent_at = time.monotonic()
            try:
                await self.session.request(request)
            except HolecardError as error:
                self._failed(error, _OVERTAKEN)
                if self._seat() is seat and seat.decision is asked and _is(error, _OVERTAKEN):
                    self._shared.tally.errors.add("The answer to an open decision was refused.")
            else:
                self._shared.count(action, due, sent_at)
        self._moving = False
        self._table.moved()
        self.look()

    async def _tend(self, request: requests.Rebuy | requests.SitOut) -> None:
        try:
            await self.session.request(request)
        except HolecardError as error:
            self._failed(error, ("not_now", "not_seated", "not_at_table"))
        else:
            self._shared.tally.moves["rebuy"] += isinstance(request, requests.Rebuy)

    def _failed(self, error: HolecardError, harmless: tuple[str, ...]) -> None:
        # A closed session is reported once, when it closes.
        if not _is(error, harmless) and self.session.status.state != "closed":
            self._shared.tally.failed(error)

    def _hello(self) -> requests.Hello:
        view = self._table.view if self._number is not None else None
        # Whatever any seat has been shown by now must stand in the snapshot that answers this.
        self._seen = copy.deepcopy(view)
        self._next_seq = None
        password = self._shared.plan.password
        code = view.code if view else ""
        return requests.Hello(requests.VERSION, self._name, self._token, password, code, True)

    def _decode(self, line: bytes) -> replies.Reply | None:
        """Deals with an event here and now, and leaves a reply to the session."""
        seq = self._next_seq
        if seq is not None and line == self._lines.get(seq):
            self._next_seq = seq + 1
            return None
        message = from_server(line)
        if not isinstance(message, Event):
            return message
        if message.seq == seq:
            self._next_seq = message.seq + 1
            self._table.see(message, line)
        else:
            self.session.drop(ProtocolError(f"event {message.seq} came out of turn"))
        return None

    def _heard(self, message: Message) -> None:
        if isinstance(message, replies.Ok):
            return
        if isinstance(message, replies.Welcome):
            self._token = message.token
            self.player_id = message.player
            if self._seen and not message.table:  # go and see what has become of the seat
                self.session.send(requests.Join(self._seen.code, watch=True))
        elif isinstance(message, replies.Snapshot):
            self._seated(message.view)
        elif isinstance(message, Status):
            self._link_changed(message)
        elif isinstance(message, replies.Left):
            self._left(message.message)
        elif isinstance(message, replies.Error):
            if self._seen and message.code in ("unavailable", "server_fault"):
                self.session.drop(Refused(message.code, message.message))
            elif self._seen:
                self._left(message.message)
            elif not self._table.closing:
                self._shared.tally.errors.add(f"A request was refused: {message.code}.")

    def _seated(self, view: TableView) -> None:
        seat = view.seat_of(self.player_id)
        self._number = seat.number if seat else None
        self._next_seq = view.seq + 1
        self._answered = 0
        self._dropped_on_purpose = False
        try:
            if self._seen:
                check_resume(self._seen, view)
        except Violation as violation:
            self._table.violated(violation)
            self._table.restart_from(view)
        self._seen = None
        self._table.arrived(self, self._number, view)
        self.join_shuffle()
        self.look()

    def _left(self, why: str) -> None:
        self._number = self._next_seq = self._seen = None
        self._table.lost(self, None if self._table.closing else why)

    def _link_changed(self, status: Status) -> None:
        error = status.error
        shared = self._shared
        if status.state == "closed":
            self._table.lost(self, f"A bot could not come back. {error}" if error else None)
        elif error:
            shared.away.add(self)
            if isinstance(error, ProtocolError):
                self._table.violated(error)
            elif self._dropped_on_purpose or shared.plan.stops_servers:
                shared.tally.note_limit(error)
            else:
                shared.tally.failed(error)


def _is(error: HolecardError, codes: tuple[str, ...]) -> bool:
    return isinstance(error, Refused) and error.code in codes
