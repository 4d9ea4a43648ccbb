"""The lobby actor: sole owner of who is online, and of which actors run here. It only routes.

Moves do not pass through it, and it never waits: `StoreTasks` do that, and post back what they
find. Only this task touches the state of the parts that it puts together below.
"""

from functools import partial
from itertools import islice

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Notice, Reply, RetiredShoe
from holecard_protocol.table import Shoe
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Question
from holecard_server.actor.messages import (
    Arrived,
    Asking,
    Close,
    CloseIfEmpty,
    Ended,
    LimitsChanged,
    Relisted,
    Run,
)
from holecard_server.actor.outbox import person_of
from holecard_server.actor.store_tasks import Done, StoreTasks, turn_down, unavailable
from holecard_server.lobby import messages as m
from holecard_server.lobby.following import Following
from holecard_server.lobby.house import House
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.presence import Presence
from holecard_server.lobby.routing import Router
from holecard_server.lobby.running import Running
from holecard_server.lobby.sign_in import SignIn
from holecard_server.names.register import Names
from holecard_server.net.connection import DISPLACED, Dropped, Sent, Summoned
from holecard_server.net.connections import Connections
from holecard_server.storage import codec
from holecard_server.storage.entry import Entry, TournamentEntry
from holecard_server.storage.interface import SavedTable
from holecard_server.table.house_stacks import RESET
from holecard_server.table.messages import Reset, SatDown
from holecard_server.telemetry.logs import log_fault
from holecard_server.tournament.messages import Follows, Reserve
from holecard_server.tournament.requests import TournamentRequests


class Lobby:
    def __init__(
        self,
        context: Context,
        connections: Connections,
        names: Names,
        peers: Peers,
        saved_tables: list[SavedTable],
    ) -> None:
        """Raises `Unreadable`."""
        admission = connections.admission
        self._context = context
        self._connections = connections
        self._peers = peers
        self._tasks = tasks = StoreTasks(context)
        self._running = running = Running(context, peers)
        self._presence = presence = Presence(running, names, admission.bans, peers)
        self._router = router = Router(context, running, peers, tasks)
        self._house = House(context, running.tables, peers, router, tasks)
        self._following = following = Following(context, running, presence.online, names, tasks)
        self._sign_in = SignIn(admission, names, running, peers, tasks, presence, router, following)
        self._tournament_requests = TournamentRequests(
            context, running, tasks, following.lookup, following.chat
        )
        for saved in saved_tables:
            running.start(saved)

    async def run(self) -> None:
        mailbox = self._context.lobby
        while True:
            await mailbox.wait()
            for message in mailbox.take():
                try:
                    self._read(message)
                except Exception as error:
                    _failed(message, error)
            self._connections.admission.tables_listed = self._running.tables_open()

    def _read(self, message: m.ToLobby) -> None:
        running = self._running
        presence = self._presence
        following = self._following
        match message:
            # From tables and tournaments
            case Relisted(Entry() as table):
                old = running.tables.entries.get(table.listing.code)
                running.tables.put(table)
                following.table_relisted(table, old)
            case Relisted(TournamentEntry() as tournament):
                following.relisted(tournament)
            case SatDown(connection, code):
                presence.sat_down(connection, code)
            case Reserve():
                running.reserve(message)
            case Run(saved=saved):
                message.answer(running.adopt(saved))
            case Ended():
                running.ended(message)
            # From connections, or handed back by an actor that could not take them
            case Sent():
                self._serve(message)
            case Arrived():
                self._router.route(message)
            case Follows(connection, code):
                following.follow(connection, code)
            case Summoned(connection):
                self._router.summoned(connection)
            case Dropped(connection):
                presence.dropped(connection)
                following.dropped(connection)
            # From itself
            case Done(then):
                then()
            case m.Started(code):
                following.started(code)
            # From the operator, and the other nodes
            case m.Order():
                self._obey(message)
            case m.SignedInElsewhere():
                presence.elsewhere(message)
            case m.BansChanged():
                presence.enforce(message)
            case m.FindPlayer(player_id=player_id):
                at = presence.online[player_id].table if player_id in presence.online else None
                message.answer(at.code if at else running.held_for(player_id))
            case m.TablesChanged():
                running.changed_elsewhere(message.open, message.closed)
                for tournament, ended in message.tournaments:
                    following.changed_elsewhere(tournament, ended=ended)
                message.answer(None)
            # From the server
            case m.TakeCensus():
                message.answer(self._census(message.start, message.stop))
            case m.RenewNames():
                presence.renew_names()
                message.answer(None)
            case m.OpenHouseTables() if not running.stopping:
                self._house.open_tables(message)
            case LimitsChanged():
                running.limits_changed()
            case m.StopTables():
                running.stop(message)

    def _serve(self, sent: Sent) -> None:
        connection = sent.connection
        request = sent.request
        if isinstance(request, r.ListTables):
            online = len(self._presence.online) + self._peers.online()
            asker, now = person_of(connection).id, self._context.wall_clock()
            connection.answered(self._running.tables.page(request, online, asker, now))
        elif self._running.stopping and connection.account:
            return  # it is about to be hung up on or sent on, and asks again when it is back
        elif self._running.stopping or not self._context.journal.available.is_set():
            raise unavailable()
        elif isinstance(request, r.Hello):
            self._sign_in.greet(sent, request)
        elif isinstance(request, r.Rename):
            self._sign_in.rename(sent, request, self._context)
        elif isinstance(request, r.FetchShoe):
            self._tasks.start(sent, partial(self._fetch_shoe, request), connection.answered)
        elif isinstance(request, r.Join | r.Create | r.QuickJoin):
            if isinstance(request, r.Join):
                connection.origin.check_guess("code")
            self._router.route(Arrived(connection, request))
        else:
            self._tournament_requests.serve(sent)

    def _obey(self, order: m.Order) -> None:
        connection = self._presence.online.get(order.argument)
        match order.kind:
            case "announce":
                self._connections.tell_all(Notice("announcement", order.argument))
            case "close":
                if order.why == RESET:
                    self._context.post(order.argument, Reset())
                self._context.post(order.argument, Close())
            case "evict":
                self._context.post(order.argument, CloseIfEmpty())
            case "eject":
                self._running.eject(order.argument, order.why, connection)
            case "displace" if connection:
                connection.hang_up(DISPLACED)
            case "mute" | "unmute" if connection:
                connection.send(Notice(f"{order.kind}d", order.why))

    def _census(self, start: int, stop: int | None) -> m.Census:
        online = self._presence.online
        tables = self._running.tables.entries
        tournaments = self._running.tournaments
        actors = self._context.running
        running = (actor for actor in actors.values() if actor.kind == "table")
        return m.Census(
            list(islice(online.values(), start, stop)),
            list(islice(running, start, stop)),
            list(islice(tables.values(), start, stop)),
            len(online),
            self._running.tables_here(),
            len(tables),
            [actors[code] for code in tournaments.here],
            list(tournaments.entries.values()),
        )

    async def _fetch_shoe(self, request: r.FetchShoe) -> Reply:
        kept = await self._context.journal.store.shoe(request.table_id, request.shoe)
        if kept is None:
            raise Refusal("no_such_shoe", "That shoe is still in play, or is no longer kept.")
        return RetiredShoe(request.table_id, codec.read(kept, Shoe), id=request.id)


def _failed(message: m.ToLobby, error: Exception) -> None:
    """Whoever was waiting for the message to be handled still gets an answer."""
    waiting = message.asking if isinstance(message, Done | Reserve) else message
    if isinstance(waiting, Asking):
        turn_down(waiting, error)
    elif isinstance(waiting, Question):
        waiting.fail(error)
    else:
        log_fault("lobby_fault", error)
