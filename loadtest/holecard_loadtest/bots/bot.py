"""One player of the load test: it answers what it is asked, and believes nothing unchecked."""

import math
import os
import random
import time
from typing import TYPE_CHECKING

from holecard_client import Client, Disconnected, HolecardError, Message, ProtocolError, Status
from holecard_loadtest.bots.strategy import choose_bet, choose_move
from holecard_loadtest.checks import Violation, require
from holecard_loadtest.checks.resuming import check_resume
from holecard_protocol import events as e
from holecard_protocol import replies, requests
from holecard_protocol.address import Address
from holecard_protocol.view import TableView

if TYPE_CHECKING:
    from holecard_loadtest.bots.table import BotTable

_RECONNECT_S = 10.0
_PROMPTS = (e.Asked, e.SatOut)


class Bot(Client):
    def __init__(self, table: "BotTable", address: Address) -> None:
        plan = table.shared.plan
        super().__init__(
            address,
            f"load-{os.urandom(8).hex()}",
            password=plan.password,
            ca=plan.ca,
            reconnect_s=math.inf if plan.faults else _RECONNECT_S,
            temporary=True,
        )
        self._table = table
        self._shared = table.shared
        self._session.source = random.choice(plan.sources) if plan.sources else None
        self._seen: TableView | None = None  # the view outlives a snapshot that replaces it
        self._number = -1  # of the seat
        self._moving = self._dropped_on_purpose = False
        self._answer: int | str | None = None
        self._answered = 0  # the last decision that was
        self.listen(self._heard)

    @property
    def node(self) -> Address:
        return self._session.address

    def cut_link(self) -> None:
        self._dropped_on_purpose = True
        self._shared.away.add(self)
        self._session.drop(Disconnected("The load test cut this link."))

    def look(self) -> None:
        """Do whatever the table is waiting for."""
        seat = self.seat
        if not seat or not self._table.playing:
            return
        if seat.decision:
            if not self._moving and seat.decision.decision != self._answered:
                self._moving = True
                self._shared.pace.offer(self._table.lane, self._act)
        elif seat.sitting_out:
            self._shared.pace.launch(self._tend(requests.SitOut(False)))
        elif self._is_broke():
            self._shared.pace.launch(self._tend(requests.Rebuy()))

    async def _act(self, due: float) -> None:
        seat = self.seat
        asked = seat.decision if seat else None
        if seat and asked:
            self._answered = asked.decision
            seen = self._seen
            sent_at = time.monotonic()
            try:
                if asked.kind == "bet":
                    action = "bet"
                    self._answer = choose_bet(asked)
                    accepted = await self.bet(asked, self._answer)
                else:
                    cards = seat.hands[asked.hand].cards if asked.kind == "turn" else []
                    action = self._answer = choose_move(asked, cards)
                    accepted = await self.move(asked, action)
            except HolecardError as error:
                self._failed(error)
            else:
                if accepted:
                    self._shared.count(action, due, sent_at)
                elif seen is self._seen and self.view and seat.decision is asked:
                    self._shared.tally.errors.add("The answer to an open decision was refused.")
        self._moving = False
        self._table.moved()
        self.look()

    async def _tend(self, request: requests.Rebuy | requests.SitOut) -> None:
        try:
            done = await self._try(request, "not_now", "not_seated", "not_at_table")
        except HolecardError as error:
            self._failed(error)
        else:
            self._shared.tally.moves["rebuy"] += done and isinstance(request, requests.Rebuy)

    def _failed(self, error: HolecardError) -> None:
        if self.status.state != "closed":  # which is reported once, when it happens
            self._shared.tally.failed(error)

    def _heard(self, message: Message) -> None:
        try:
            if isinstance(message, e.Event):
                self._saw(message)
            elif isinstance(message, replies.Snapshot):
                self._seated(message.view)
            elif isinstance(message, Status):
                self._link_changed(message)
            elif isinstance(message, replies.Left):
                self._table.lost(self, None if self._table.closing else message.message)
            elif isinstance(message, replies.Error) and not self._table.closing:
                self._shared.tally.errors.add(f"A request was refused: {message.code}.")
        except Violation as violation:
            self._table.violated(violation, self.view)

    def _saw(self, event: e.Event) -> None:
        kind = type(event)
        mine = getattr(event, "seat", None) == self._number
        if (mine and kind in _PROMPTS) or (kind is e.BettingOpened and self._is_broke()):
            self.look()
        self._table.see(event)
        if mine and type(event) is e.Moved:
            require(event.timeout or event.action == self._answer, "a move was changed")
        elif mine and type(event) is e.BetPlaced:
            require(event.amount in (None, self._answer), "a bet was changed")

    def _seated(self, view: TableView) -> None:
        seen = self._seen
        self._seen = view
        self._number = self.seat.number if self.seat else -1
        self._answered = 0
        self._dropped_on_purpose = False
        self._table.returned(self, view)
        self.look()
        if seen:
            check_resume(seen, view)

    def _link_changed(self, status: Status) -> None:
        error = status.error
        shared = self._shared
        if status.state == "closed":
            self._table.lost(self, f"A bot could not come back. {error}" if error else None)
        elif error:
            shared.away.add(self)
            if isinstance(error, ProtocolError):
                raise Violation(str(error))
            if self._dropped_on_purpose or shared.plan.stops_servers:
                shared.tally.note_limit(error)
            else:
                shared.tally.failed(error)
