"""Takes each request about a tournament to the one that it is for, or opens that tournament."""

from functools import partial

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.text import read_code
from holecard_protocol.tournament import TournamentSettings
from holecard_server.actor.context import Context
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.config.tables import check_table
from holecard_server.lobby.messages import TournamentFound
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.running import Tables
from holecard_server.net.connection import Sent, not_at_table
from holecard_server.table import opening
from holecard_server.tournament import draw
from holecard_server.tournament.lookup import Lookup, answer_from_store
from holecard_server.tournament.messages import Reserve, Reserved
from holecard_server.tournament.reports import Reading
from holecard_server.tournament.results_chat import ResultsChat
from holecard_server.tournament.rules import has_ended, in_another, not_entered
from holecard_server.tournament.state import State
from holecard_server.tournament.step import person_of


class TournamentRequests:
    def __init__(
        self,
        context: Context,
        tables: Tables,
        peers: Peers,
        tasks: StoreTasks,
        lookup: Lookup,
        chat: ResultsChat,
    ) -> None:
        self._context = context
        self._tables = tables
        self._registry = tables.tournaments
        self._peers = peers
        self._tasks = tasks
        self._lookup = lookup
        self._chat = chat

    def serve(self, sent: Sent) -> None:
        """Also takes a `say` or `sit_out` from someone who is at no table."""
        connection = sent.connection
        request = sent.request
        player_id = person_of(connection).id
        if isinstance(request, r.ListTournaments):
            connection.answered(self._registry.page(request))
        elif isinstance(request, r.ListResults):
            work = partial(self._lookup.list_results, request, player_id)
            self._tasks.start(connection, request.id, work)
        elif isinstance(request, r.CreateTournament):
            self._create(sent, request)
        elif isinstance(request, r.Rematch):
            connection.origin.check_guess("code")
            self._find(sent, read_code(request.code))
        elif isinstance(request, r.Enter | Reading):
            code = read_code(request.code)
            if code != self._registry.followed_by(player_id):
                connection.origin.check_guess("code")
            if isinstance(request, r.Enter) and self._registry.still_in(player_id) not in (
                "",
                code,
            ):
                raise in_another()
            self._send(sent, code)
        elif (code := self._registry.followed_by(player_id)) and request != r.SitOut(id=request.id):
            self._send(sent, code)
        elif isinstance(request, r.Say):
            self._chat.say(sent, request.text)
        else:
            raise not_at_table() if isinstance(request, r.TableRequest) else not_entered()

    def _send(self, sent: Sent, code: str) -> None:
        if not self._registry.post(code, sent):
            self._find(sent, code)

    def _find(self, sent: Sent, code: str) -> None:
        self._tasks.start(sent.connection, sent.request_id, partial(self._lookup.find, code, sent))

    def found(self, found: TournamentFound, sent: Sent) -> None:
        """One that is this node's has been started by now."""
        connection = sent.connection
        request = sent.request
        player_id = person_of(connection).id
        was_in = found.results and player_id in found.results.players
        if not (found.home or found.results):
            connection.origin.guessed_wrong("code")
            raise Refusal("no_such_tournament", "There is no tournament with that code.")
        if isinstance(request, r.Rematch) and found.code == read_code(request.code):
            self._rematch(sent, found)
        elif found.home and not found.home.node:
            self._send(sent, found.code)
        elif isinstance(request, Reading):
            tables = self._tables.directory.tables_of(found.code)
            live = {t.listing.code: t.progress.standing for t in tables if t.progress}
            connection.answered(answer_from_store(found, request, player_id, live))
        elif found.home and found.home.node:
            if connection.table:  # its seat would bring it straight back here
                raise Refusal("already_at_table", "Leave your table first.")
            connection.answered(self._peers.redirect(found.home.node, request.id))
        elif found.results and was_in and isinstance(request, r.Enter):
            connection.answered(replace(found.results.page(0, player_id), id=request.id))
        else:
            raise has_ended()

    # Opening

    def _create(self, sent: Sent, request: r.CreateTournament) -> None:
        creator = person_of(sent.connection)
        settings = request.settings or TournamentSettings()
        name = opening.checked_name(settings.name, creator.name, "tournament")
        unique = request.key or self._context.random(16).hex()
        state = State(
            id="",
            code="",
            key=opening.hashed_key(f"tournament {creator.id} {unique}".encode()),
            settings=replace(settings, name=name),
            rules=opening.checked_rules(request.rules),
        )
        self._open(sent, state)

    def _rematch(self, sent: Sent, found: TournamentFound) -> None:
        results = found.results
        if results is None:
            raise Refusal("not_now", "That tournament has not ended yet.")
        if person_of(sent.connection).id not in results.players:
            raise Refusal("not_entered", "Only those who were in a tournament may have a rematch.")
        state = State(
            id="",
            code="",
            # The same for everyone who asks, so that they all enter one rematch.
            key=opening.hashed_key(f"rematch {found.code}".encode()),
            settings=results.summary.settings,
            rules=results.summary.rules,
            rematch_of=found.code,
            invited=results.stayed,
        )
        self._open(sent, state)

    def _open(self, sent: Sent, state: State) -> None:
        registry = self._registry
        limits = self._context.limits
        own = registry.still_in(person_of(sent.connection).id)
        made = next((code for code, e in registry.entries.items() if e.key == state.key), "")
        if own and own != made:
            raise in_another()
        if made:
            self._send(sent, made)
            return
        check_table(draw.table_settings(state.settings), state.rules, limits)
        if state.settings.bots >= limits.entrants:
            raise over_limit(
                "entrants", f"A tournament here has {limits.entrants} entrants at most."
            )
        if len(registry.running) >= limits.tournaments:
            raise over_limit("tournaments", "This server has no room for another tournament.")
        sent.connection.origin.take_tournament()
        work = partial(self._lookup.open, state, sent, len(self._tables.directory.entries))
        self._tasks.start(sent.connection, sent.request_id, work)

    # Starting

    def reserve(self, reserve: Reserve) -> None:
        """Later stages need fewer tables than the first, so this is the only time to ask."""
        tables = self._tables
        short = tables.count() + reserve.tables - self._context.limits.tables
        if short > 0 and short > tables.empty_here():
            raise over_limit(
                "tables",
                f"The tournament needs {reserve.tables:,} tables, and this server has room for "
                f"only {max(reserve.tables - short + tables.empty_here(), 0):,}.",
            )
        if not self._registry.post(reserve.code, Reserved(reserve.sent, reserve.tables)):
            self.serve(reserve.sent)  # it has ended or moved meanwhile
            return
        self._registry.granted[reserve.code] = reserve.tables
        for _ in range(short):
            tables.make_room()
