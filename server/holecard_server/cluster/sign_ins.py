"""A name has one connection in the whole cluster: the one that signed in last."""

from holecard_server.cluster import orders
from holecard_server.net.connection import DISPLACED, Connection
from holecard_server.storage.postgres.membership import Membership


class SignIns:
    def __init__(self, member: Membership) -> None:
        self._member = member
        self._latest: dict[str, tuple[Connection, float]] = {}  # by player, on the database's clock
        self._unannounced: list[str] = []

    def add(self, connection: Connection, at: float) -> None:
        assert connection.account is not None
        self._latest[connection.account.id] = (connection, at)
        self._unannounced.append(connection.account.id)

    async def announce(self, online: int) -> None:
        """Only connections that are still open, so a hello that was given up displaces none."""
        fresh = {player: self._latest.get(player) for player in self._unannounced}
        count = len(self._unannounced)
        at = {player: last[1] for player, last in fresh.items() if last and not last[0].closed}
        if at:
            await self._member.give_order(orders.pack(orders.SignIns(at)))
        del self._unannounced[:count]
        if len(self._latest) > 1.1 * online:
            self._latest = {p: last for p, last in self._latest.items() if not last[0].closed}

    def displace(self, order: orders.SignIns) -> None:
        for player_id, at in order.at.items():
            if (last := self._latest.get(player_id)) and last[1] < at:
                last[0].hang_up(DISPLACED)
