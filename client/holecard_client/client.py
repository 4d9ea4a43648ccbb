"""The client that bots and the console use: requests as methods, and the table's view."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Literal, Self, TypeGuard, TypeVar

from holecard_client.entropy import Entropy
from holecard_client.errors import HolecardError, ProtocolError, Refused
from holecard_client.following import follow, is_running, is_still_in
from holecard_client.session import Message, Session, Status
from holecard_common.address import Address, parse_address
from holecard_common.tls import read_fingerprint
from holecard_common.typed.rule_names import RulesLike, as_rules
from holecard_protocol import events, replies, requests
from holecard_protocol.apply import apply
from holecard_protocol.credits import TENTHS
from holecard_protocol.events import Asked, Event
from holecard_protocol.options import OptionError
from holecard_protocol.rules import changes
from holecard_protocol.table import Player, Shoe, Stakes, TableSettings
from holecard_protocol.text import clean, read_code
from holecard_protocol.tournament import TournamentSettings
from holecard_protocol.view import Seat, TableView

Listener = Callable[[Message], object]
Mode = Literal["free", "credits"]
_R = TypeVar("_R", bound=replies.Reply)


class Client:
    """One player on one server. Use it as `async with Client(address, name) as client`.

    With no `name` it takes a fresh, temporary one. After a drop it keeps trying to come back for
    `reconnect_s`, and requests wait meanwhile.
    """

    def __init__(
        self,
        address: str | Address,
        name: str | None = None,
        *,
        token: str | None = None,
        password: str | None = None,
        ca: str | os.PathLike[str] | None = None,
        fingerprint: str | None = None,
        reconnect_s: float = 600,
        temporary: bool = False,
    ) -> None:
        self.name = name if name is not None else f"bot-{os.urandom(4).hex()}"
        self.token = token
        self.player_id = ""
        self.view: TableView | None = None
        self.tournament: replies.Tournament | None = None
        self._entered: str | None = None  # the code of our tournament, by the last welcome
        self._password = password
        self._temporary = temporary or name is None
        self._waiting = False  # for a seat, when the last snapshot came
        self._hears_lobby = False
        self._entropy = Entropy()
        self._listeners: list[Listener] = []
        self._listening: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly
        self._stirred = asyncio.Event()
        self._resumed = asyncio.Event()
        self._offered = 0  # the last decision that `decisions` gave out
        self._returning = False  # to our table, on a new link
        self._session = Session(
            parse_address(address) if isinstance(address, str) else address,
            self._hello,
            self._received,
            ca=None if ca is None else os.fspath(ca),
            reconnect_s=reconnect_s,
            fingerprint=fingerprint and read_fingerprint(fingerprint),
        )

    async def connect(self) -> None:
        """Sign in. If a seat was held for this name, `view` is its table."""
        await self._session.open()
        await self._resumed.wait()
        if self.status.state == "closed" and self.status.error:
            raise self.status.error
        if self._entered and not self.tournament:
            self.tournament = await self.fetch_tournament(self._entered)

    async def close(self) -> None:
        """Hang up. A seat that was not left is held for a while."""
        await self._session.close()

    async def rename(self, name: str) -> None:
        """Take another name. Your token, seat, stacks and results stay yours."""
        await self._session.request(requests.Rename(name))

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self.status.state == "online":
                await asyncio.wait_for(self.leave(), 2)
        except (HolecardError, TimeoutError):
            pass  # the seat is held, and then expires
        finally:
            await self.close()

    # Looking on

    @property
    def status(self) -> Status:
        """Whether the client is `online`, `reconnecting` or `closed`, and why."""
        return self._session.status

    @property
    def new_fingerprint(self) -> str:
        """The certificate's, if no authority signed it and it was trusted on first use, or ""."""
        return self._session.trust.first_seen

    @property
    def seat(self) -> Seat | None:
        """Your seat, or None if you have none."""
        return self.view.seat_of(self.player_id) if self.view else None

    def listen(self, listener: Listener) -> Callable[[], None]:
        """Call `listener` with each message, once `view` reflects it. Returns a way to stop.

        Each call of an async function runs as a task, so `view` may have moved on by then.
        """
        self._listeners = [*self._listeners, listener]

        def stop() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return stop

    def entropy_for(self, shoe: Shoe) -> str | None:
        """What this client revealed for a recent shoe."""
        return self._entropy.given_to(shoe)

    # The lobby

    async def tables(
        self,
        search: str = "",
        *,
        mode: Mode | None = None,
        open_only: bool = False,
        offset: int = 0,
        limit: int = requests.PAGE_TABLES,
    ) -> replies.Tables:
        """A page of the lobby's tables. `open_only` leaves out those that are full."""
        request = requests.ListTables(search, mode, open_only, offset, limit)
        return await self._ask(request, replies.Tables)

    async def people(self, offset: int = 0) -> replies.People:
        """Up to 100 of those who are online, with where each is."""
        return await self._ask(requests.ListPeople(offset), replies.People)

    async def hear_lobby(self, hear: bool = True) -> None:
        """Be sent the lobby's chat whenever you are at no table. With False, stop."""
        await self._session.request(requests.HearLobby(hear))
        self._hears_lobby = hear

    async def say_in_lobby(self, text: str) -> None:
        """Send a line of chat to those who hear the lobby."""
        await self._session.request(requests.SayInLobby(text))

    async def create(
        self,
        settings: TableSettings | None = None,
        rules: RulesLike | None = None,
    ) -> TableView:
        """Open a table and host it. `rules` may be `{"preset": "vegas"}` or `"vegas H17"`."""
        return await self._go_to_table(requests.Create(_new_key(), settings, _named(rules)))

    async def join(self, code: str, *, watch: bool = False) -> TableView:
        """Sit at the table with this code, or watch it. Leaves any other table first."""
        return await self._go_to_table(requests.Join(read_code(code), watch))

    async def quick_join(self, mode: Mode | None = None) -> TableView:
        """Sit at a listed table with room, or at a new one if there is none."""
        return await self._go_to_table(requests.QuickJoin(mode))

    async def fetch_shoe(self, table_id: str, number: int) -> Shoe:
        """A shoe that has been retired, with its seed."""
        return (await self._ask(requests.FetchShoe(table_id, number), replies.RetiredShoe)).shoe

    # Playing

    async def decisions(self, *, rebuy: bool = True) -> AsyncIterator[Asked]:
        """Each decision that is asked of you, until you are at no table and in no tournament.

        When you run out of credits it rebuys. If it may not, it ends.
        """
        self._offered = 0  # an earlier loop may have ended without answering
        while self.view or is_still_in(self.tournament):
            self._stirred.clear()
            seat = self.seat
            if self.status.state == "closed":
                if self.status.error:
                    raise self.status.error
                return
            asked = seat.decision if seat and self.view and not self.view.paused else None
            if asked and asked.decision != self._offered:
                self._offered = asked.decision
                yield asked
            elif (stakes := self._stakes_out_of_reach()) and stakes.rebuys and rebuy:
                await self._try(requests.Rebuy(), "not_now", "not_seated", "not_at_table")
            elif stakes and not is_still_in(self.tournament):
                return
            else:
                await self._stirred.wait()

    async def bet(self, asked: Asked, amount: int) -> bool:
        """False if the decision was no longer open."""
        return await self._try(requests.Bet(asked.decision, amount), *_OVERTAKEN)

    async def move(self, asked: Asked, action: str) -> bool:
        """Answer with one of `asked.actions`. False if the decision was no longer open."""
        return await self._try(requests.Move(asked.decision, action), *_OVERTAKEN)

    async def leave(self) -> None:
        """Go back to the lobby. A hand in play stands. In the lobby it does nothing."""
        if self.view:
            await self._try(requests.Leave(), "not_at_table")

    async def say(self, text: str) -> None:
        """Send a line of chat to the table or, with no table, to your tournament."""
        await self._session.request(requests.Say(text))

    async def sit_out(self, out: bool = True) -> None:
        """Keep the seat but take no cards. With False, be dealt in again."""
        await self._session.request(requests.SitOut(out))

    async def rebuy(self) -> None:
        """Add the starting credits to a stack that cannot make the minimum bet."""
        await self._session.request(requests.Rebuy())

    async def standings(self, offset: int = 0) -> list[Player]:
        """Up to 100 of those who have sat here, the best first."""
        return (await self._ask(requests.ListStandings(offset), replies.Standings)).players

    # Hosting

    async def pause(self, paused: bool = True, *, code: str | None = None) -> None:
        """As the host, stop the game and its clocks. With False, go on."""
        await self._session.request(requests.Pause(paused, code))

    async def kick(self, name: str) -> None:
        """As the host, remove someone for as long as the table lasts."""
        await self._session.request(requests.Kick(name))

    async def mute(self, name: str, muted: bool = True, *, code: str | None = None) -> None:
        """As the host, stop someone's chat. With False, allow it again."""
        await self._session.request(requests.Mute(name, muted, code))

    async def hand_over(self, name: str) -> None:
        """As the host, make another player the host."""
        await self._session.request(requests.HandOver(name))

    async def set_minimum(self, min_bet: int) -> None:
        """As the host, change the minimum bet, between rounds."""
        await self._session.request(requests.SetMinimum(min_bet))

    async def set_bots(self, count: int) -> None:
        """As the host, ask for this many house bots. 0 sends them away."""
        await self._session.request(requests.SetBots(count))

    async def close_table(self) -> None:
        """As the host, close the table once this round has ended."""
        await self._session.request(requests.CloseTable())

    # Tournaments

    async def create_tournament(
        self,
        settings: TournamentSettings | None = None,
        rules: RulesLike | None = None,
        *,
        starts_in_s: float | None = None,
        season: str | None = None,
    ) -> replies.Tournament:
        """Open a tournament, enter it and host it. With `starts_in_s`, it starts by itself.

        Only the owner of `holecard host` may name a `season`, or with "" do without theirs.
        """
        request = requests.CreateTournament(
            _new_key(), settings, _named(rules), starts_in_s, season
        )
        return await self._enter(request)

    async def enter(self, code: str) -> replies.Tournament:
        """Enter the tournament with this code. If you are in it, go back to your table."""
        return await self._enter(requests.Enter(read_code(code)))

    async def rematch(self, code: str) -> replies.Tournament:
        """Enter the rematch of a tournament that you were in, and open it if nobody has."""
        return await self._enter(requests.Rematch(read_code(code)))

    async def start_tournament(self, code: str | None = None) -> None:
        """As the host, start your tournament. The server's owner may give the code of any."""
        await self._session.request(requests.StartTournament(code))

    async def cancel_tournament(self, code: str | None = None) -> None:
        """As the host, call off your tournament before it starts."""
        resent = ["not_entered"] if is_running(self.tournament) else []
        await self._try(requests.CancelTournament(code), *resent)

    async def remove_entrant(self, name: str, code: str | None = None) -> None:
        """As the host, remove someone before the start."""
        await self._session.request(requests.RemoveEntrant(name, code))

    async def withdraw(self) -> None:
        """Give up your place in your tournament, and hear no more of it."""
        await self._try(requests.Withdraw(), "not_entered")
        self.tournament = None
        self._stirred.set()

    async def fetch_tournament(self, code: str, offset: int = 0) -> replies.Tournament:
        """Any tournament, with up to 100 of its entrants and their places."""
        request = requests.FetchTournament(read_code(code), offset)
        return await self._ask(request, replies.Tournament)

    async def tournament_tables(self, code: str, offset: int = 0) -> replies.TournamentTables:
        """The standings at up to 30 tables of a tournament's present stage."""
        request = requests.ListTournamentTables(read_code(code), offset)
        return await self._ask(request, replies.TournamentTables)

    async def tournaments(
        self, offset: int = 0, *, search: str = "", open_only: bool = False
    ) -> replies.Tournaments:
        """A page of the listed tournaments that have not ended, the open ones first."""
        request = requests.ListTournaments(offset, search, open_only)
        return await self._ask(request, replies.Tournaments)

    async def results(self, *, mine: bool = False, offset: int = 0) -> replies.Results:
        """A page of finished tournaments: those that were listed, or those that you were in."""
        return await self._ask(requests.ListResults(mine, offset), replies.Results)

    async def season(self, name: str = "", offset: int = 0) -> replies.Season:
        """Up to 100 rows of a season's table. With no name, it is the one that was played last."""
        return await self._ask(requests.FetchSeason(name, offset), replies.Season)

    async def _enter(self, request: requests.TournamentRequest) -> replies.Tournament:
        entered = await self._ask_from_lobby(request, replies.Tournament)
        if not self.tournament or self.tournament.code != entered.code:
            self.tournament = entered
        return self.tournament

    async def _ask_from_lobby(self, request: requests.Request, kind: type[_R]) -> _R:
        """Leave the table only if the server has no other reason to refuse."""
        try:
            return await self._ask(request, kind)
        except Refused as refused:
            if refused.code != "already_at_table":
                raise
        await self.leave()
        return await self._ask(request, kind)

    async def _ask(self, request: requests.Request, kind: type[_R]) -> _R:
        reply = await self._session.request(request)
        if not isinstance(reply, kind):
            raise ProtocolError("The server answered a question that was not asked.")
        return reply

    async def _try(self, request: requests.Request, *harmless: str) -> bool:
        try:
            await self._session.request(request)
        except Refused as refused:
            if refused.code not in harmless:
                raise
            return False
        return True

    async def _go_to_table(self, request: requests.Request) -> TableView:
        code = request.code if isinstance(request, requests.Join) else None
        if self.view and self.view.code != code and not self.view.tournament:
            await self.leave()
        await self._ask_from_lobby(request, replies.Snapshot)
        if not self.view:
            raise Refused("table_closing", "That table has just closed.")
        return self.view

    def _stakes_out_of_reach(self) -> Stakes | None:
        """The table's stakes, if bets are being taken and we cannot make the minimum."""
        seat = self.seat
        view = self.view
        if not seat or not view or view.phase != "betting" or view.closing or seat.ready:
            return None
        stakes = view.settings.stakes
        if not stakes or view.tournament:  # out of chips, one may still tie and play off
            return None
        return stakes if (seat.player.stack_tenths or 0) < stakes.min_bet * TENTHS else None

    # Keeping the view

    def _hello(self) -> requests.Hello:
        # Only the first hello asks the server where our seat is. After that we know best.
        held = self.view.code if self.view and self.seat else "" if self._resumed.is_set() else None
        return requests.Hello(
            requests.VERSION, self.name, self.token, self._password, held, self._temporary
        )

    def _received(self, message: Message) -> None:
        if isinstance(message, Event):
            if not self._apply(message):
                return
        elif self._returning and _is_about_table(message):
            self._cannot_return(message)
            return
        elif isinstance(message, replies.Error) and message.code == "not_at_table":
            return  # our own pledge or reveal, overtaken by leaving: nobody asked for it
        elif not isinstance(message, replies.Ok):
            self._follow(message)
            self._note(message)
        for listener in self._listeners:
            try:
                if (call := listener(message)) is not None and asyncio.iscoroutine(call):
                    task = asyncio.create_task(_run_listener(call))
                    self._listening.add(task)
                    task.add_done_callback(self._listening.discard)
            except Exception as error:  # a listener's bug must not cost the seat
                _report_listener(error)
        if isinstance(message, replies.Welcome) and self._has_lost_tournament_seat(message):
            self._received(replies.Left("closed", "That table has finished."))

    def _apply(self, event: Event) -> bool:
        view = self.view
        try:
            if view is None or event.seq != view.seq + 1:
                raise ValueError("its number is out of turn")
            apply(view, event)
        except (LookupError, ValueError) as error:
            self._session.drop(ProtocolError(f"Event {event.seq} makes no sense: {error}."))
            return False
        if type(event) is Asked:
            seat = view.seats[event.seat]
            if seat and seat.player.id == self.player_id:
                self._stirred.set()
        elif isinstance(event, _STIRRING):
            if isinstance(event, events.Paused):
                self._offered = 0
            elif isinstance(event, events.ShoeCommitted) or (
                isinstance(event, events.Sat) and event.player.id == self.player_id
            ):
                self._join_shuffle(view)
            self._stirred.set()
        return True

    def _follow(self, message: replies.Reply | Status) -> None:
        if isinstance(message, Status):
            return
        known = self.tournament
        self.tournament = follow(known, message)
        if self.tournament is not known:
            self._stirred.set()
        if not isinstance(message, replies.Welcome):
            return
        self._entered = message.tournament
        if not known or not is_running(known):
            return
        if message.tournament != known.code:  # it has probably ended while we were away
            self._session.send(requests.FetchTournament(known.code))
        elif known.phase == "open" and message.nodes and not self._is_here_for_a_table():
            self._session.send(requests.Enter(known.code))  # its waiting room may be another node's

    def _is_here_for_a_table(self) -> bool:
        on_the_way = self._session.awaits(requests.Join, requests.Create, requests.QuickJoin)
        return on_the_way or self.view is not None

    def _has_lost_tournament_seat(self, welcome: replies.Welcome) -> bool:
        return bool(self.view and self.view.tournament and self.seat and not welcome.table)

    def _note(self, message: replies.Reply | Status) -> None:
        if isinstance(message, replies.Welcome):
            self.name = message.name
            self.token = message.token
            self.player_id = message.player
            self._returning = bool(message.table or self.view)
            if self._hears_lobby:
                self._session.send(requests.HearLobby())
            if message.table:
                if self.seat:
                    # A restart forgets pledges, and a bet that is resent next may start a shoe.
                    self._session.send(self._entropy.pledge())
                return
            if self.view and not self._has_lost_tournament_seat(message):
                # Nothing is held for someone without a seat. This goes ahead of resent requests.
                self._session.send(requests.Join(self.view.code, watch=not self._waiting))
        elif isinstance(message, replies.Named):
            self.name = message.name
            return
        elif isinstance(message, replies.Snapshot):
            self.view = message.view
            self._offered = 0
            self._returning = False
            self._waiting = message.waiting
            self._join_shuffle(message.view)
        elif isinstance(message, replies.Left):
            self.view = None
            self._returning = False
        elif not (isinstance(message, Status) and message.state == "closed"):
            return
        self._resumed.set()
        self._stirred.set()

    def _join_shuffle(self, view: TableView) -> None:
        if self.seat:
            reveal = self._entropy.reveal(view.shoe) if view.phase == "shuffling" else None
            self._session.send(reveal or self._entropy.pledge())

    def _cannot_return(self, error: replies.Error) -> None:
        why = clean(error.message)
        if error.code in ("unavailable", "server_fault"):  # the table may well still be there
            self._session.drop(Refused(error.code, why))
        else:
            self._received(replies.Left("kicked" if error.code == "kicked" else "closed", why))


async def _run_listener(call: Awaitable[object]) -> None:
    try:
        await call
    except Exception as error:
        _report_listener(error)


def _report_listener(error: Exception) -> None:
    context = {"message": "A listener failed", "exception": error}
    asyncio.get_running_loop().call_exception_handler(context)


def _new_key() -> str:
    """It makes a resent request open nothing twice."""
    return os.urandom(16).hex()


def _named(rules: RulesLike | None) -> dict[str, object]:
    try:
        return changes(as_rules(rules))
    except OptionError:
        if not isinstance(rules, Mapping):
            raise
        return dict(rules)  # the server refuses it, unless it is newer and knows better


def _is_about_table(message: Message) -> TypeGuard[replies.Error]:
    return isinstance(message, replies.Error) and message.code != "no_such_tournament"


_OVERTAKEN = ("stale_decision", "paused", "not_at_table", "not_seated")
_STIRRING = (
    events.BettingOpened, events.Paused, events.Sat, events.ShoeCommitted, events.MinimumChanged
)  # fmt: skip
