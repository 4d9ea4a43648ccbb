"""One player of the load test: it answers what it is asked, and believes nothing unchecked.

It stands on the library's `Session`, and not on `Client`, which would keep a view for every seat.
"""

import copy
import math
import os
import random
import time
from collections.abc import Callable

from holecard_client import Disconnected, HolecardError, Message, ProtocolError, Refused, Status
from holecard_client.entropy import Entropy
from holecard_client.session import Session
from holecard_common.address import Address
from holecard_loadtest.bots.link import MOVE_ID, SeatLink
from holecard_loadtest.bots.state import TableState
from holecard_loadtest.bots.strategy import choose_bet, choose_move
from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.resuming import check_resume
from holecard_protocol import replies, requests
from holecard_protocol.events import Event
from holecard_protocol.text import clean
from holecard_protocol.view import Seat, TableView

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
            fingerprint=plan.fingerprint,
            reconnect_s=math.inf if plan.faults else _RECONNECT_S,
        )
        self.session.source = random.choice(plan.sources) if plan.sources else None
        self.session.new_link = self._new_link
        self.player_id = ""
        self.answer: int | str | None = None
        self.move: requests.Bet | requests.Move | None = None  # sent, and not yet answered
        self.sent_at = 0.0
        self._due = 0.0
        self._table = table
        self._shared = table.shared
        self.name = f"load-{os.urandom(8).hex()}"
        self._token: str | None = None
        self._entropy = Entropy()
        self._number: int | None = None  # of its seat
        self._link: SeatLink | None = None
        self._seated_link: SeatLink | None = None  # the same, once it has had a snapshot
        self._seen: TableView | None = None  # while it is on its way back to the table
        self._answered = 0  # the last decision that was
        self._moving = False
        self._dropped_on_purpose = False

    @property
    def is_seated(self) -> bool:
        return self._number is not None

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
            self._shared.launch(self._tend(requests.SitOut(False)))
        elif self._is_broke(seat):
            self._shared.launch(self._tend(requests.Rebuy()))

    def join_shuffle(self) -> None:
        view = self._table.view
        if view and self._seat() and self._seated_link:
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
        if not stakes or not stakes.rebuys:
            return False
        return (seat.player.stack_tenths or 0) < stakes.min_bet * 10

    def _act(self, due: float) -> bool:
        seat = self._seat()
        asked = seat.decision if seat else None
        if not (seat and asked):
            self._moving = False
            return False
        self._answered = asked.decision
        if asked.kind == "bet":
            self.answer = choose_bet(asked)
            self.move = requests.Bet(asked.decision, self.answer, id=MOVE_ID)
        else:
            cards = seat.hands[asked.hand].cards if asked.kind == "turn" else []
            self.answer = choose_move(asked, cards)
            self.move = requests.Move(asked.decision, self.answer, id=MOVE_ID)
        self._due = due
        self.sent_at = time.monotonic()
        if self._seated_link:  # or else the next snapshot sends it
            self._seated_link.send(self.move)
        return True

    def _accepted(self) -> None:
        if self.move:
            action = self.answer if isinstance(self.answer, str) else "bet"
            self._shared.count(action, self._due, self.sent_at)
            self._end_move()
            self.look()

    def _refused(self, error: replies.Error) -> None:
        seat = self._seat()
        if error.code not in _OVERTAKEN:
            self._shared.tally.failed(Refused(error.code, clean(error.message), error.limit))
        elif seat and seat.decision and seat.decision.decision == self._answered:
            self._shared.tally.errors.add("The answer to an open decision was refused.")
        self._end_move()
        self.look()

    def _end_move(self) -> None:
        if self.move:
            self.move = None
            self._moving = False
            self._table.answered()

    async def _tend(self, request: requests.Rebuy | requests.SitOut) -> None:
        try:
            await self.session.request(request)
        except HolecardError as error:
            harmless = isinstance(error, Refused) and error.code in ("not_now", *_OVERTAKEN)
            # A closed session is reported once, when it closes.
            if not harmless and self.session.status.state != "closed":
                self._shared.tally.failed(error)
        else:
            self._shared.tally.moves["rebuy"] += isinstance(request, requests.Rebuy)

    def _new_link(self, deliver: Callable[[Event | replies.Reply], None]) -> SeatLink:
        self._link = SeatLink(deliver, self._table, self._accepted)
        self._seated_link = None
        return self._link

    def _hello(self) -> requests.Hello:
        view = self._table.view if self._number is not None else None
        # Whatever any seat has been shown by now must stand in the snapshot that answers this.
        self._seen = copy.deepcopy(view)
        password = self._shared.plan.password
        code = view.code if view else ""
        return requests.Hello(requests.VERSION, self.name, self._token, password, code, True)

    def _heard(self, message: Message) -> None:
        if isinstance(message, replies.Ok) and message.id == MOVE_ID:
            self._accepted()
        elif isinstance(message, replies.Error) and message.id == MOVE_ID:
            self._refused(message)
        elif isinstance(message, replies.Welcome):
            self._token = message.token
            self.player_id = message.player
            if self._seen and not message.table:  # go and see what has become of the seat
                self.session.send(requests.Join(self._seen.code, watch=True))
        elif isinstance(message, replies.Snapshot):
            self._seated(message.view)
        elif isinstance(message, Status):
            self._link_changed(message)
        elif isinstance(message, replies.Left):
            self._leave_table(message.message)
        elif isinstance(message, replies.Error):
            if self._seen and message.code in ("unavailable", "server_fault"):
                self.session.drop(Refused(message.code, message.message))
            elif self._seen:
                self._leave_table(message.message)
            elif not self._table.closing:
                self._shared.tally.errors.add(f"A request was refused: {message.code}.")

    def _seated(self, view: TableView) -> None:
        seat = view.seat_of(self.player_id)
        self._number = seat.number if seat else None
        assert self._link
        self._seated_link = self._link
        self._link.table = self._table
        self._link.next_seq = view.seq + 1
        if self.move:
            self._link.send(self.move)  # harmless if it did arrive, since it names its decision
        else:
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

    def _leave_table(self, why: str | None) -> None:
        self._number = self._seated_link = self._seen = None
        self._end_move()
        self._table.lost(self, None if self._table.closing else why)

    def _link_changed(self, status: Status) -> None:
        error = status.error
        shared = self._shared
        if status.state == "closed":
            self._number = None
            self._end_move()
            self._table.lost(self, f"A bot could not come back. {error}" if error else None)
        elif error:
            shared.away.add(self)
            if isinstance(error, ProtocolError):
                self._table.violated(error)
            elif self._dropped_on_purpose or shared.plan.stops_servers:
                shared.tally.note_limit(error)
            else:
                shared.tally.failed(error)
