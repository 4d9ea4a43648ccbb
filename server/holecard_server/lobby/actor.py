"""The lobby actor: sole owner of who is online, which tables exist, and who holds which seat.

Moves do not pass through it, and it never waits: `store_tasks` do that, and post back what they
find. Only this task touches its state, in `sign_in`, `routing`, `tables` and `tournaments`.
"""

from functools import partial
from itertools import islice

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Left, Notice, Reply, RetiredShoe
from holecard_protocol.table import Shoe
from holecard_protocol.text import read_code
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Mailbox, Question
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.lobby import messages as m
from holecard_server.lobby.following import Relay
from holecard_server.lobby.names import Names
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.routing import Router
from holecard_server.lobby.running import Tables
from holecard_server.lobby.sign_in import SignIn
from holecard_server.net.connection import DISPLACED, Connection, Dropped, Sent, Summoned
from holecard_server.net.connections import Connections
from holecard_server.operator.commands import Operator
from holecard_server.storage import codec
from holecard_server.storage.interface import SavedTable, StoreError
from holecard_server.table.messages import (
    Arrived,
    Close,
    CloseIfEmpty,
    Ended,
    LimitsChanged,
    Relisted,
    SatDown,
)
from holecard_server.telemetry.logs import log, log_fault
from holecard_server.tournament.lookup import Lookup
from holecard_server.tournament.messages import FromTournament, Reserve
from holecard_server.tournament.requests import TournamentRequests
from holecard_server.tournament.results_chat import ResultsChat


class Lobby:
    def __init__(
        self,
        mailbox: Mailbox[m.ToLobby],
        context: Context,
        connections: Connections,
        names: Names,
        peers: Peers,
        operator: Operator,
        saved_tables: list[SavedTable],
    ) -> None:
        """Raises `Unreadable`."""
        self._mailbox = mailbox
        self._context = context
        self._connections = connections
        self._names = names
        self._peers = peers
        self._operator = operator
        self._tasks = StoreTasks(context, mailbox)
        self._tables = Tables(context, peers, mailbox)
        self._directory = self._tables.directory
        self._router = Router(context, self._tables, peers, self._tasks, mailbox)
        self._sign_in = SignIn(
            connections.admission, names, self._tables, peers, self._tasks, self._router.route
        )
        self._tournaments = self._tables.tournaments
        lookup = Lookup(context, peers)
        online = self._sign_in.online
        chat = ResultsChat(online, context.wall_clock)
        self._requests = TournamentRequests(context, self._tables, peers, self._tasks, lookup, chat)
        self._relay = Relay(context, self._tables, online, names, peers, lookup, chat, mailbox)
        for saved in saved_tables:
            self._tables.start(saved)

    async def run(self) -> None:
        while True:
            await self._mailbox.wait()
            for message in self._mailbox.take():
                try:
                    self._read(message)
                except Exception as error:
                    self._failed(message, error)
            self._context.meters.tables = len(self._directory.entries)

    def _read(self, message: m.ToLobby) -> None:
        online = self._sign_in.online
        match message:
            # From tables
            case Relisted(entry):
                old = self._directory.entries.get(entry.listing.code)
                self._directory.put(entry)
                self._relay.table_changed(entry, old)
            case Arrived():
                self._router.route(message)
            case SatDown(connection, code):
                self._sat_down(connection, code)
            case Ended():
                self._tables.ended(message)
            # From connections
            case Sent(connection, request):
                self._serve(connection, request)
            case Dropped(connection):
                self._sign_in.dropped(connection)
                self._relay.dropped(connection)
            case Summoned(connection, code):
                there = connection.table and connection.table.code == code
                if there or code not in self._tables.running:
                    connection.answered()
                else:
                    self._router.route(Arrived(connection, None, code))
            # From its own store tasks
            case m.SignedIn():
                self._sign_in.welcome(message)
                self._relay.welcomed(message.connection, message.hello)
            case m.Found():
                self._router.found(message)
            case m.Failed(connection, request_id, error):
                self._router.forget(connection)
                if not connection.closed:
                    _turn_down(connection, request_id, error)
            # About tournaments
            case Reserve():
                self._requests.reserve(message)
            case m.TournamentFound():
                self._tournament_found(message)
            case m.TablesLoaded():
                self._relay.tables_loaded(message)
            case m.Started(code):
                self._relay.started(code)
            case _ if isinstance(message, FromTournament):
                self._relay.read(message)
            # From the operator, and the other nodes
            case m.Order("announce", text):
                self._connections.tell_all(Notice("announcement", text))
            case m.Order("close", code):
                self._tables.post(code, Close())
                self._tournaments.post(code, Close())
            case m.Order("displace", player_id) if player_id in online:
                online[player_id].hang_up(DISPLACED)
            case m.Order("evict", code):
                self._tables.post(code, CloseIfEmpty())
            case m.Order("eject", player_id, why):
                self._tables.eject(player_id, why, online.get(player_id))
            case m.SatElsewhere(player_id, code):
                self._tables.give_up_seats(player_id, but=code)
            case m.Order("mute" | "unmute" as kind, player_id, why) if player_id in online:
                online[player_id].send(Notice(f"{kind}d", why))
            case m.BansChanged():
                self._sign_in.enforce(message)
            case m.FindPlayer(player_id=player_id):
                table = online[player_id].table if player_id in online else None
                message.answer(table.code if table else self._tables.place_of(player_id))
            case m.TablesChanged():
                self._tables.changed_elsewhere(message)
                for tournament, ended in message.tournaments:
                    self._relay.changed_elsewhere(tournament, ended=ended)
                message.answer(None)
            case m.Adopted():
                message.answer(self._tables.adopt(message.saved))
            # From the server
            case m.TakeCensus():
                message.answer(self._census(message.start, message.stop))
            case m.RenewNames():
                self._names.renew_ageing(c.account for c in online.values() if c.account)
                self._sign_in.forget_unseated()
                message.answer(None)
            case m.OpenHouseTables() if not self._tables.stopping:
                self._router.open_house_tables(message)
            case LimitsChanged():
                self._tables.limits_changed()
            case m.StopTables():
                self._tables.stop(message)

    def _census(self, start: int, stop: int | None) -> m.Census:
        online = self._sign_in.online
        running = self._tables.running
        entries = self._directory.entries
        return m.Census(
            list(islice(online.values(), start, stop)),
            list(islice(running.values(), start, stop)),
            list(islice(entries.values(), start, stop)),
            len(online),
            len(running),
            len(entries),
            list(self._tournaments.running.values()),
            list(self._tournaments.entries.values()),
        )

    def _serve(self, connection: Connection, request: r.Request) -> None:
        if isinstance(request, r.ListTables):
            online = len(self._sign_in.online) + self._peers.online()
            connection.answered(self._directory.page(request, online))
        elif isinstance(request, r.Admin):
            self._operator.check_key(connection, request)
            obey = partial(self._operator.obey, request, connection.host)
            self._tasks.start(connection, request.id, obey, urgent=True)
        elif self._tables.stopping and connection.account:
            return  # it is about to be hung up on or sent on, and asks again when it is back
        elif self._tables.stopping or not self._context.journal.available.is_set():
            raise _unavailable()
        elif isinstance(request, r.Hello):
            self._sign_in.greet(connection, request)
        elif isinstance(request, r.FetchShoe):
            self._tasks.start(connection, request.id, partial(self._fetch_shoe, request))
        elif isinstance(request, r.Join):
            connection.origin.check_guess("code")
            self._router.route(Arrived(connection, request, read_code(request.code)))
        elif isinstance(request, r.Create):
            self._router.create(Arrived(connection, request), request)
        elif isinstance(request, r.QuickJoin):
            self._router.route(Arrived(connection, request))
        else:
            self._requests.serve(Sent(connection, request))

    def _tournament_found(self, found: m.TournamentFound) -> None:
        if self._tables.stopping:
            return
        if found.saved and found.home and not found.home.node:
            self._tables.start(found.saved)
        if found.sent is None:
            self._relay.found(found)
        elif not found.sent.connection.closed:
            self._requests.found(found, found.sent)

    def _sat_down(self, connection: Connection, code: str) -> None:
        """A name holds one seat."""
        assert connection.account is not None
        player_id = connection.account.id
        self._names.sat_down(connection.account)
        self._peers.sat_down(connection, code)
        # This table may have been slower to save than one that a newer connection has sat at.
        newest = self._sign_in.online.get(player_id, connection)
        seats = self._directory.seats_of(player_id)
        if newest is not connection and newest.table and newest.table.code in seats:
            code = newest.table.code
        self._tables.give_up_seats(player_id, but=code)
        self._sign_in.sat_down(connection)

    async def _fetch_shoe(self, request: r.FetchShoe) -> Reply:
        kept = await self._context.journal.store.shoe(request.table_id, request.shoe)
        if kept is None:
            raise Refusal("no_such_shoe", "That shoe is still in play, or is no longer kept.")
        return RetiredShoe(request.table_id, codec.read(kept, Shoe), id=request.id)

    def _failed(self, message: m.ToLobby, error: Exception) -> None:
        """Whoever was waiting for the message to be handled still gets an answer."""
        cause: m.ToLobby | None = message
        if isinstance(message, m.Found):
            cause = message.arrival
        elif isinstance(message, m.TournamentFound | Reserve):
            cause = message.sent
        match cause:
            case m.SignedIn(connection, hello) if connection.waiting:
                _turn_down(connection, hello.id, error)
            case Arrived(connection, None) if connection.waiting:
                # It is resuming, and would meet the same error each time that it came back.
                log_fault("lobby_fault", error)
                connection.answered(Left("expired", "Your table cannot be reached."))
            case Sent(connection) | Arrived(connection) as asking if connection.waiting:
                _turn_down(connection, asking.request_id, error)
            case Question() as question:
                question.fail(error)
            case _ if not isinstance(error, Refusal):
                log_fault("lobby_fault", error)


def _unavailable() -> Refusal:
    return Refusal("unavailable", "The server cannot save just now. Try again in a moment.")


def _turn_down(connection: Connection, request_id: r.RequestId | None, error: Exception) -> None:
    if isinstance(error, StoreError):
        log.error("store_failed", reason=str(error))
        error = _unavailable()
    elif not isinstance(error, Refusal):
        log_fault("lobby_fault", error)
        error = Refusal("server_fault", "The server failed to do that.")
    if error.code == "banned":
        connection.hang_up(error)
    else:
        connection.refuse(error, request_id)
        connection.answered()
