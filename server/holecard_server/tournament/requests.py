"""Takes each request about a tournament to the one that it is for, or opens that tournament."""

from functools import partial
from typing import Protocol

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.replies import Redirect
from holecard_protocol.text import read_code
from holecard_protocol.tournament import TournamentTable
from holecard_server.actor.context import Context
from holecard_server.actor.messages import CloseIfEmpty
from holecard_server.actor.outbox import person_of
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.net.connection import Connection, Sent, not_at_table
from holecard_server.storage.interface import SavedTable
from holecard_server.table.opening import hashed_key
from holecard_server.tournament import opening
from holecard_server.tournament.lookup import Found, Lookup, answer_from_store
from holecard_server.tournament.registry import Registry
from holecard_server.tournament.reports import Reading
from holecard_server.tournament.results_chat import ResultsChat
from holecard_server.tournament.rules import already_ended, in_another, not_entered
from holecard_server.tournament.state import State

_MAY_NAME_ONE = (r.StartTournament, r.CancelTournament, r.RemoveEntrant, r.Pause, r.Mute)


class Node(Protocol):
    """What these requests need of the lobby that calls them."""

    tournaments: Registry

    def start(self, saved: SavedTable) -> None: ...

    def redirect(self, address: str, request_id: r.RequestId | None) -> Redirect: ...

    def standings(self, code: str) -> dict[str, TournamentTable]: ...

    def tables_open(self) -> int: ...


class TournamentRequests:
    def __init__(
        self, context: Context, node: Node, tasks: StoreTasks, lookup: Lookup, chat: ResultsChat
    ) -> None:
        self._context = context
        self._node = node
        self._registry = node.tournaments
        self._tasks = tasks
        self._lookup = lookup
        self._chat = chat
        self._opening: set[Connection] = set()  # whose new ones are on their way to the store

    def serve(self, sent: Sent) -> None:
        """Also takes a `say`, `sit_out`, `pause` or `mute` from someone who is at no table."""
        connection = sent.connection
        request = sent.request
        player_id = person_of(connection).id
        if isinstance(request, r.ListTournaments):
            connection.answered(self._registry.page(request, self._context.wall_clock()))
        elif isinstance(request, r.ListResults):
            work = partial(self._lookup.list_results, request, player_id)
            self._tasks.start(sent, work, connection.answered)
        elif isinstance(request, r.CreateTournament):
            self._create(sent, request)
        elif isinstance(request, r.Rematch):
            connection.origin.check_guess("code")
            self._find(sent, read_code(request.code))
        elif isinstance(request, r.Enter | Reading):
            code = read_code(request.code)
            if code != self._registry.followed_by(player_id):
                connection.origin.check_guess("code")
            own = self._registry.still_in(player_id)
            if isinstance(request, r.Enter) and own and own != code:
                raise in_another()
            self._send(sent, code)
        elif isinstance(request, _MAY_NAME_ONE) and request.code:
            entered = read_code(request.code) == self._registry.followed_by(player_id)
            if not entered and player_id != self._context.limits.owner:
                connection.origin.check_guess("code")
            self._send(sent, read_code(request.code))
        elif isinstance(request, r.Leave) or (isinstance(request, r.SitOut) and request.out):
            raise not_at_table()
        elif code := self._registry.followed_by(player_id):
            if isinstance(request, r.Say):
                connection.said(code, request.text)
            self._send(sent, code)
        elif isinstance(request, r.Say):
            self._chat.say(sent, request.text)
        else:
            raise not_at_table() if isinstance(request, r.TableRequest) else not_entered()

    def _send(self, sent: Sent, code: str) -> None:
        if tournament := self._context.find("tournament", code):
            tournament.mailbox.post(sent)
        else:
            self._find(sent, code)

    def _find(self, sent: Sent, code: str) -> None:
        self._tasks.start(sent, partial(self._lookup.find, code), partial(self._found, sent))

    def _found(self, sent: Sent, found: Found) -> None:
        if found.saved and not found.node:
            self._node.start(found.saved)
        if sent.connection.closed:
            return
        connection = sent.connection
        request = sent.request
        player_id = person_of(connection).id
        was_in = found.results and player_id in found.results.players
        if not (found.home or found.results):
            connection.origin.guessed_wrong("code")
            raise Refusal("no_such_tournament", "There is no tournament with that code.")
        if isinstance(request, r.Rematch) and found.code == read_code(request.code):
            self._rematch(sent, found)
        elif found.home and not found.node:
            self._send(sent, found.code)
        elif isinstance(request, Reading):
            live = self._node.standings(found.code)
            connection.answered(
                answer_from_store(found, request, player_id, live, self._context.wall_clock())
            )
        elif found.node:
            if connection.table:  # its seat would bring it straight back here
                raise Refusal("already_at_table", "Leave your table first.")
            connection.answered(self._node.redirect(found.node, request.id))
        elif found.results and was_in and isinstance(request, r.Enter):
            connection.answered(replace(found.results.page(0, player_id), id=request.id))
        else:
            raise already_ended()

    # Opening

    def _create(self, sent: Sent, request: r.CreateTournament) -> None:
        creator = person_of(sent.connection)
        unique = request.key or self._context.random(16).hex()
        key = hashed_key(f"tournament {creator.id} {unique}".encode())
        state = opening.requested(request, creator.name, key, self._context)
        state.season = opening.season_for(request, creator.id, self._context)
        self._open(sent, state)

    def _rematch(self, sent: Sent, found: Found) -> None:
        results = found.results
        if results is None:
            raise Refusal("not_now", "That tournament has not ended yet.")
        if person_of(sent.connection).id not in results.players:
            raise Refusal("not_entered", "Only those who were in a tournament may have a rematch.")
        self._open(sent, opening.rematch(results, self._context))

    def _open(self, sent: Sent, state: State) -> None:
        registry = self._registry
        limits = self._context.limits
        own = registry.still_in(person_of(sent.connection).id)
        made = registry.with_key(state.key)
        if own and own != made:
            raise in_another()
        if made:
            self._send(sent, made)
            return
        full = registry.count_here() + len(self._opening) >= limits.tournaments
        deserted = registry.most_deserted() if full else ""
        if full and not deserted:
            raise over_limit("tournaments", "This server has no room for another tournament.")
        sent.connection.origin.take_tournament()
        if self._context.post(deserted, CloseIfEmpty()):
            registry.making_way.add(deserted)
        work = partial(self._lookup.open, state, self._node.tables_open())
        self._opening.add(sent.connection)
        done = partial(self._opening.discard, sent.connection)
        self._tasks.start(sent, work, partial(self._found, sent), always=done)
