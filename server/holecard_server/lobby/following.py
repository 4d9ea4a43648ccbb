"""Keeps entrants' connections in touch with their tournament, whether it runs here or not.

Nothing here is saved. After a crash, everyone signs in again and is placed afresh.
"""

from collections.abc import Iterable, Mapping
from functools import partial

from holecard_protocol import requests as r
from holecard_protocol.replies import Invitation
from holecard_server.actor.context import Context
from holecard_server.actor.outbox import person_of
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.lobby.running import Running
from holecard_server.names.register import Names
from holecard_server.net.connection import Connection, Dropped
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.tournament.lookup import Found, Lookup, answer_from_store
from holecard_server.tournament.messages import Follows
from holecard_server.tournament.results_chat import ResultsChat

_Owed = dict[Connection, bool]
"""Who is owed word of a tournament, and whether each is to be sent to its node."""


class Following:
    def __init__(
        self,
        context: Context,
        running: Running,
        online: Mapping[str, Connection],
        names: Names,
        tasks: StoreTasks,
    ) -> None:
        self._context = context
        self._running = running
        self._registry = running.tournaments
        self._online = online
        self._names = names
        self._tasks = tasks
        self.lookup = Lookup(context)
        self.chat = ResultsChat(context, online)
        # The codes that the store is being asked about, each with whoever has asked since.
        self._next_inquiry: dict[str, _Owed | None] = {}

    # Connections

    def follow(self, connection: Connection, code: str, *, go_there: bool = False) -> None:
        if (
            code
            and not connection.closed
            and not self._context.post(code, Follows(connection, code))
        ):
            self._inquire(code, {connection: go_there})

    def dropped(self, connection: Connection) -> None:
        code = self._registry.followed_by(person_of(connection).id)
        self._context.post(code, Dropped(connection))

    # Tournaments and their tables

    def started(self, code: str) -> None:
        if tournament := self._registry.entries.get(code):
            for connection in self._connected(self._registry.followers(tournament)):
                self._context.post(code, Follows(connection, code))
        elif table := self._running.tables.entries.get(code):
            self.table_relisted(table, None)

    def table_relisted(self, entry: Entry, old: Entry | None) -> None:
        """Call those who are newly seated: everyone at the start, or some for a play-off."""
        if entry.progress is None or (old and old.progress == entry.progress):
            return
        for player_id in entry.seated:
            if not (old and player_id in old.seated):
                self._running.give_up_seats(player_id, but=entry.listing.code)
                if player_id in self._online:
                    self._online[player_id].summon()
        if entry.progress.standing.code not in self._context.running:
            self._inquire(entry.progress.standing.code, {})

    def relisted(self, entry: TournamentEntry) -> None:
        registry = self._registry
        listing = entry.listing
        old = registry.entries.get(listing.code)
        were_in = set(old.still_in if old else ())
        for connection in self._connected(p for p in entry.still_in if p not in were_in):
            assert connection.account is not None
            self._names.sat_down(connection.account)
            self.chat.leave(connection.account.id)
            if registry.followed_by(connection.account.id) != listing.code:
                self.dropped(connection)  # stop following the earlier tournament
        if listing.ended_at is not None:
            if listing.phase == "finished":
                self.chat.open(listing.code, registry.followers(entry), entry.muted)
            registry.remove(listing.code)
            return
        registry.put(entry)
        if entry.rematch_of and listing.host and not (old and old.listing.host):
            name = listing.settings.name
            invitation = Invitation(listing.code, name, listing.host, entry.rematch_of)
            for connection in self._connected(p for p in entry.invited if not registry.still_in(p)):
                connection.send(invitation)

    # Tournaments that do not run here

    def changed_elsewhere(self, entry: TournamentEntry, *, ended: bool) -> None:
        """Entrants who are connected here hear of a new phase or stage, as they would there."""
        code = entry.listing.code
        old = self._registry.entries.get(code)
        if self._running.has_run(entry.id) or (ended and not old):
            return
        if not ended:
            self.relisted(entry)
        here = [player for player in self._registry.followers(entry) if player in self._online]
        if ended:
            self._registry.remove(code)
        if here and (ended or (old and old.listing.stage != entry.listing.stage)):
            place = self._running.place
            self._inquire(code, {self._online[p]: bool(place(p, None).tournament) for p in here})

    def _inquire(self, code: str, owed: _Owed) -> None:
        """Ask the store, once for a whole crowd.

        Those who come while it is being asked wait for the next answer, since this one may be
        older than what they already know.
        """
        if code in self._next_inquiry:
            waiting = self._next_inquiry[code] = self._next_inquiry[code] or {}
            waiting.update(owed)
        else:
            self._next_inquiry[code] = None
            self._tasks.insist(partial(self.lookup.find, code), partial(self._found, owed))

    def _found(self, owed: _Owed, found: Found) -> None:
        if self._running.stopping:
            return
        if (waiting := self._next_inquiry.pop(found.code)) is not None:
            self._inquire(found.code, waiting)
        if found.saved and not found.node:
            self._running.start(found.saved)  # which tells its entrants itself
            return
        if not found.home:  # a crash came between its end and its tables'
            self._running.close_tables_of(found.code)
        for connection, go_there in owed.items():
            if found.node and go_there:
                self._running.send_on(connection, found.node)
            elif found.node or found.results:
                fetch = r.FetchTournament(found.code)
                now = self._context.wall_clock()
                connection.send(answer_from_store(found, fetch, person_of(connection).id, {}, now))

    def _connected(self, players: Iterable[str]) -> list[Connection]:
        return [self._online[player_id] for player_id in players if player_id in self._online]
