"""A name has one connection and one seat in the whole cluster: those of its latest sign-in.

Each node tells the others of its own as it renews its lease. Times are the database's.
"""

from collections.abc import Mapping
from time import monotonic
from typing import TypeVar

from holecard_server.actor.mailbox import Recipient
from holecard_server.cluster import orders
from holecard_server.lobby.messages import SatElsewhere
from holecard_server.net.connection import DISPLACED, Connection
from holecard_server.storage.postgres.membership import Membership

_REMEMBER_S = 60.0  # after a connection has closed, for an older order that is still on its way

_V = TypeVar("_V")


class _SignIn:
    __slots__ = ("at", "connection", "sat_at")

    def __init__(self, connection: Connection, at: float, sat_at: float) -> None:
        self.connection = connection
        self.at = at
        self.sat_at = sat_at  # the sign-in by which this player last sat down here


class SignIns:
    def __init__(self, member: Membership, lobby: Recipient[SatElsewhere]) -> None:
        self._member = member
        self._lobby = lobby
        self._latest: dict[str, _SignIn] = {}  # by player, as are the next three
        self._unannounced: dict[str, _SignIn] = {}
        self._unannounced_seats: dict[str, tuple[str, float]] = {}
        self._closed: dict[str, _SignIn] = {}  # as of the last look
        self._next_look = 0.0

    def add(self, connection: Connection, at: float) -> None:
        assert connection.account is not None
        player_id = connection.account.id
        before = self._latest.get(player_id)
        sign_in = _SignIn(connection, at, before.sat_at if before else 0.0)
        self._latest[player_id] = self._unannounced[player_id] = sign_in

    def sat_down(self, connection: Connection, code: str) -> None:
        assert connection.account is not None
        if sign_in := self._latest.get(connection.account.id):
            sign_in.sat_at = sign_in.at
            self._unannounced_seats[connection.account.id] = (code, sign_in.at)

    async def announce(self) -> None:
        # Only connections that are still open, so a hello that was given up displaces none.
        fresh = dict(self._unannounced)
        if at := {each: s.at for each, s in fresh.items() if not s.connection.closed}:
            await self._member.give_order(orders.pack(orders.SignIns(at)))
        _drop(self._unannounced, fresh)
        if seats := dict(self._unannounced_seats):
            await self._member.give_order(orders.pack(orders.SatDown(seats)))
        _drop(self._unannounced_seats, seats)
        if monotonic() >= self._next_look:
            self._next_look = monotonic() + _REMEMBER_S
            _drop(self._latest, self._closed)
            self._closed = {each: s for each, s in self._latest.items() if s.connection.closed}

    def displace(self, signed_in_at: Mapping[str, float]) -> None:
        for player_id, at in signed_in_at.items():
            if (ours := self._latest.get(player_id)) and ours.at < at:
                ours.connection.hang_up(DISPLACED)

    def unseat(self, order: orders.SatDown) -> None:
        self.displace({player_id: at for player_id, (_, at) in order.seats.items()})
        for player_id, (code, at) in order.seats.items():
            ours = self._latest.get(player_id)
            if ours is None or ours.sat_at < at:
                self._lobby.post(SatElsewhere(player_id, code))


def _drop(held: dict[str, _V], done: Mapping[str, _V]) -> None:
    """All but those that have been replaced meanwhile."""
    for player_id, value in done.items():
        if held.get(player_id) is value:
            del held[player_id]
