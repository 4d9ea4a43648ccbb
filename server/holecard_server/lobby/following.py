"""Carries messages between a tournament, its tables and its entrants' connections.

A tournament and its tables always run on one node. Nothing that is passed here needs saving: after
a crash each side says again whatever still matters.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Invitation
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.lobby.messages import TablesLoaded, ToLobby, TournamentFound
from holecard_server.lobby.names import Names
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.running import Tables
from holecard_server.net.connection import Connection, Dropped
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.table.messages import Close, Withdraw
from holecard_server.tournament import messages as m
from holecard_server.tournament.actor import waiting_in
from holecard_server.tournament.lookup import Lookup, answer_from_store
from holecard_server.tournament.results_chat import ResultsChat

_Owed = dict[Connection, bool]
"""Who is owed word of a tournament, and whether each is to be sent to its node."""


class Relay:
    def __init__(
        self,
        context: Context,
        tables: Tables,
        online: Mapping[str, Connection],
        names: Names,
        peers: Peers,
        lookup: Lookup,
        chat: ResultsChat,
        lobby: Recipient[ToLobby],
    ) -> None:
        self._context = context
        self._tables = tables
        self._directory = tables.directory
        self._registry = tables.tournaments
        self._online = online
        self._names = names
        self._peers = peers
        self._lookup = lookup
        self._chat = chat
        self._lobby = lobby
        self._asking: dict[str, _Owed] = {}  # by the code that the store is being asked about
        self._to_ask: dict[str, _Owed] = {}  # for those who came too late for that answer

    # From a tournament

    def read(self, message: m.FromTournament) -> None:
        match message:
            case m.Listed(entry):
                self._listed(entry)
            case m.Unreserve(code):
                self._registry.granted.pop(code, None)
            case m.RunTables():
                self._run_tables(message)
            case m.WithdrawFrom(table, person):
                self._tables.post(table, Withdraw(person))
            case m.CloseTable(table):
                self._tables.post(table, Close())
            case m.SendBack(connection, table):
                connection.summon(table)
            case m.TournamentEnded():
                self._ended(message)

    def _listed(self, entry: TournamentEntry) -> None:
        registry = self._registry
        listing = entry.listing
        old = registry.entries.get(listing.code)
        for connection in self._connected(
            set(entry.still_in).difference(old.still_in if old else ())
        ):
            assert connection.account is not None
            self._names.sat_down(connection.account)
            self._chat.leave(connection.account.id)
            if (before := registry.followed_by(connection.account.id)) != listing.code:
                registry.post(before, Dropped(connection))
        if listing.ended_at is not None:
            if listing.phase == "finished":
                self._chat.open(listing.code, self._followers(entry))
            registry.remove(listing.code)
            return
        registry.put(entry)
        if entry.rematch_of and listing.host and not (old and old.listing.host):
            invitation = Invitation(
                listing.code, listing.settings.name, listing.host, entry.rematch_of
            )
            for connection in self._connected(p for p in entry.invited if not registry.still_in(p)):
                connection.send(invitation)

    def _run_tables(self, wanted: m.RunTables) -> None:
        for entry in self._directory.tables_of(wanted.code):
            if entry.progress and entry.listing.code in self._tables.running:
                self._registry.post(wanted.code, entry.progress)
        if ids := {c: id_ for c, id_ in wanted.ids.items() if c not in self._tables.running}:
            self._ask(partial(self._lookup.tables, m.RunTables(wanted.code, ids)))

    def tables_loaded(self, loaded: TablesLoaded) -> None:
        for saved in loaded.saved:
            self._tables.adopt(saved)
        for code in loaded.lost:
            self._registry.post(loaded.code, m.TableLost(code))

    def _ended(self, ended: m.TournamentEnded) -> None:
        tournament = ended.tournament
        unread = tournament.mailbox.take()
        requests = waiting_in(unread)
        newcomers = [each.connection for each in unread if isinstance(each, m.Follows)]
        del self._registry.running[tournament.code]
        self._registry.granted.pop(tournament.code, None)
        if self._tables.stopping:
            self._tables.answer_if_stopped()
        elif ended.moved:
            stranded = dict.fromkeys(ended.stranded + newcomers + [s.connection for s in requests])
            self._context.supervisor.start(self._tables.send_after(tournament.code, list(stranded)))
        else:
            self._registry.ended.append(tournament.id)
            self._close_tables(tournament.code)
            for sent in requests:
                self._lobby.post(sent)
            if newcomers:
                self._inquire(tournament.code, dict.fromkeys(newcomers, False))

    def _close_tables(self, code: str) -> None:
        for entry in self._directory.tables_of(code):
            self._tables.post(entry.listing.code, Close())

    # From its tables

    def started(self, code: str) -> None:
        """A tournament, or one of its tables, has begun to run here."""
        if tournament := self._registry.entries.get(code):
            for connection in self._connected(self._followers(tournament)):
                self._registry.post(code, m.Follows(connection))
        elif table := self._directory.entries.get(code):
            self.table_changed(table, None)

    def table_changed(self, entry: Entry, old: Entry | None) -> None:
        progress = entry.progress
        if progress is None or (old and old.progress == progress):
            return
        code = entry.listing.code
        for player_id in entry.seated:
            if not (old and player_id in old.seated):  # at the start, or for a play-off
                self._tables.give_up_seats(player_id, but=code)
                if player_id in self._online:
                    self._online[player_id].summon(code)
        if not self._registry.post(progress.standing.code, progress):
            self._inquire(progress.standing.code, {})

    # From connections

    def welcomed(self, connection: Connection, hello: r.Hello) -> None:
        registry = self._registry
        player_id = connection.account.id if connection.account else ""
        code = registry.followed_by(player_id)
        if code and not connection.closed and not registry.post(code, m.Follows(connection)):
            # Anyone else may have come to this node for a table, and must not be sent back.
            waits = hello.table is None and not self._directory.seat_of(player_id)
            go_there = registry.is_playing(player_id) or (
                waits and bool(registry.still_in(player_id))
            )
            self._inquire(code, {connection: go_there})

    def dropped(self, connection: Connection) -> None:
        if connection.account:
            self._registry.post(
                self._registry.followed_by(connection.account.id), Dropped(connection)
            )

    # Tournaments that do not run here

    def changed_elsewhere(self, entry: TournamentEntry, *, ended: bool) -> None:
        """Entrants who are connected here hear of a new phase or stage, as they would there."""
        registry = self._registry
        code = entry.listing.code
        old = registry.entries.get(code)
        if code in registry.running or entry.id in registry.ended or (ended and not old):
            return
        if not ended:
            self._listed(entry)
        players = self._followers(entry)
        if ended:
            registry.remove(code)
        if ended or (old and old.listing.stage != entry.listing.stage):
            here = (p for p in players if p in self._online)
            if owed := {self._online[p]: registry.is_playing(p) for p in here}:
                self._inquire(code, owed)

    def _inquire(self, code: str, owed: _Owed) -> None:
        if code in self._asking:
            self._to_ask.setdefault(code, {}).update(owed)
        else:
            self._asking[code] = owed
            self._ask(partial(self._lookup.find, code))

    def found(self, found: TournamentFound) -> None:
        """One that is this node's has been started by now, which told its entrants."""
        owed = self._asking.pop(found.code)
        if found.code in self._to_ask:
            self._inquire(found.code, self._to_ask.pop(found.code))
        node = found.home.node if found.home else None
        if not found.home:
            self._close_tables(found.code)  # a crash came between its end and theirs
        for connection, go_there in owed.items():
            if node and go_there:
                with suppress(Refusal):
                    connection.send(self._peers.redirect(node))
                connection.hang_up()
            elif connection.account and (node or found.results):
                fetch = r.FetchTournament(found.code)
                connection.send(answer_from_store(found, fetch, connection.account.id, {}))

    def _ask(self, call: Callable[[], Awaitable[ToLobby]]) -> None:
        """Retry until the store is back: there is no request that we could refuse."""

        async def ask() -> None:
            self._lobby.post(await self._context.journal.until_done(call))

        self._context.supervisor.start(ask())

    def _followers(self, entry: TournamentEntry) -> list[str]:
        """Its entrants, but for those who have gone on to another."""
        code = entry.listing.code
        return [p for p in entry.still_in + entry.out if self._registry.followed_by(p) == code]

    def _connected(self, players: Iterable[str]) -> list[Connection]:
        return [self._online[player_id] for player_id in players if player_id in self._online]
