"""Tells the other nodes who has signed in or sat down here, so that a name has one of each.

A node does so as it renews its lease. Each lobby then compares the times, in `lobby.presence`.
"""

from holecard_server.actor.outbox import person_of
from holecard_server.cluster import orders
from holecard_server.net.connection import Connection
from holecard_server.storage.postgres.membership import Membership


class SignIns:
    def __init__(self, member: Membership) -> None:
        self._member = member
        # Sign-ins and seats that the other nodes have not yet been told of.
        self.welcomed: list[Connection] = []
        self.seats: list[tuple[str, tuple[float, str]]] = []  # a player, their sign-in, a code

    async def announce(self) -> None:
        welcomed = list(self.welcomed)
        seats = list(self.seats)
        # Only connections that are still open, so that a hello that was given up displaces none.
        fresh = {person_of(c).id: (c.signed_in_at, "") for c in welcomed if not c.closed}
        for players in filter(None, (fresh, dict(seats))):
            await self._member.give_order(orders.pack(orders.SignIns(players)))
        del self.welcomed[: len(welcomed)]
        del self.seats[: len(seats)]
