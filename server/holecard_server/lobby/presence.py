"""Who is online. A name has one connection and one seat in the whole cluster: its latest."""

from holecard_server.actor.outbox import person_of
from holecard_server.lobby.messages import BansChanged, SignedInElsewhere
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.running import Running
from holecard_server.names.register import Names
from holecard_server.net.bans import Bans
from holecard_server.net.connection import DISPLACED, Connection


class Presence:
    def __init__(self, running: Running, names: Names, bans: Bans, peers: Peers) -> None:
        self._running = running
        self._names = names
        self._bans = bans
        self._peers = peers
        self.online: dict[str, Connection] = {}  # by player, as are the next two
        self._away: dict[str, tuple[str, str]] = {}  # the address and name of a held seat's player
        self._sat_at: dict[str, float] = {}  # when they had signed in as they last sat down here

    def came(self, connection: Connection) -> Connection | None:
        """Returns the older connection that it replaces."""
        player_id = person_of(connection).id
        older = self.online.get(player_id)
        self.online[player_id] = connection
        self._away.pop(player_id, None)
        self._peers.welcomed(connection)
        return older

    def dropped(self, connection: Connection) -> None:
        if (account := connection.account) and self.online.get(account.id) is connection:
            del self.online[account.id]
            self._names.renew(account)
            if connection.table or self._running.held_for(account.id):
                self._away[account.id] = (connection.host, account.key)

    def sat_down(self, connection: Connection, code: str) -> None:
        account = connection.account
        assert account is not None
        self._names.sat_down(account)
        newest = self.online.get(account.id, connection)
        self._sat_at[account.id] = newest.signed_in_at
        self._peers.sat_down(account.id, code, newest.signed_in_at)
        # This table may have been slower to save than one that a newer connection has sat at.
        seats = self._running.tables.seats_of(account.id)
        if newest is not connection and newest.table and newest.table.code in seats:
            code = newest.table.code
        self._running.give_up_seats(account.id, but=code)
        # A drop, or a ban, may have come while they were on their way to the seat.
        if connection.closed and account.id not in self.online:
            self._away[account.id] = (connection.host, account.key)
            self._put_out_if_banned(account.id, connection.host, account.key)

    def elsewhere(self, news: SignedInElsewhere) -> None:
        for player_id, (at, code) in news.players.items():
            if (ours := self.online.get(player_id)) and ours.signed_in_at < at:
                ours.hang_up(DISPLACED)
            if code and self._sat_at.get(player_id, 0.0) < at:
                self._running.give_up_seats(player_id, but=code)

    def renew_names(self) -> None:
        self._names.renew_ageing(each.account for each in self.online.values() if each.account)
        held_for = self._running.held_for
        self._away = {player: last for player, last in self._away.items() if held_for(player)}
        self._sat_at = {player: at for player, at in self._sat_at.items() if held_for(player)}

    def enforce(self, changed: BansChanged) -> None:
        if changed.only:
            self._bans.remove(changed.only)
            for ban in changed.bans:
                self._bans.put(ban)
        else:
            self._bans.replace(changed.bans)
        if all(ban.kind == "mute" for ban in changed.bans):
            return
        for player_id, connection in self.online.items():
            assert connection.account is not None
            self._put_out_if_banned(player_id, connection.host, connection.account.key)
        for player_id, (host, key) in self._away.items():
            self._put_out_if_banned(player_id, host, key)

    def _put_out_if_banned(self, player_id: str, host: str, key: str) -> None:
        if refusal := self._bans.refusal(host, key):
            connection = self.online.get(player_id)
            # First, or their table would say that the link dropped and that the seat is held.
            self._running.eject(player_id, refusal.message, connection)
            if connection:
                connection.hang_up(refusal)
