"""Passes what the client hears to the model and the display, and sends what the player types."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from holecard_client import Client, HolecardError, Message, Status, TableView, events, replies
from holecard_client.coach.advisor import Advisor
from holecard_client.console.coach.coaching import Coach
from holecard_client.console.input.intents import Answer
from holecard_client.console.lobby.form import Form
from holecard_client.console.lobby.invitation import Invitation
from holecard_client.console.lobby.model import Lobby
from holecard_client.console.local_files import LocalFiles
from holecard_client.console.lounge.model import Lounge
from holecard_client.console.pages import Page, round_blocks, standings_page
from holecard_client.console.solo.bankroll import Bankroll
from holecard_client.console.solo.deal_hold import DealHold
from holecard_client.console.table.clocks import Clocks
from holecard_client.console.table.model import Table
from holecard_client.console.table.narration import Note, narrate
from holecard_client.console.table.pacer import Pacer
from holecard_client.console.table.status import hand_left_behind, has_bet, result_on_return
from holecard_client.console.tournament.following import Followed, Tournaments
from holecard_client.console.tournament.room import Room
from holecard_client.fairness.checks import Verdict
from holecard_protocol.rules import Rules
from holecard_protocol.text import clean


class Display(Protocol):
    def changed(self) -> None: ...
    def moved(self) -> None:
        """You came to a table or to a tournament's room, or left one."""

    def note(self, note: Note) -> None: ...
    def tell(self, text: str) -> None:
        """A word for you alone, such as why something was refused."""

    def show(self, page: Page) -> None: ...
    def show_lobby(self) -> None: ...
    def set_up(self, form: Form) -> None: ...
    def confirm(self, question: str, then: Callable[[], Awaitable[None]]) -> None: ...
    def ring(self) -> None: ...


class Owner(Protocol):
    """What whoever runs `holecard host` can ask of the server itself."""

    def signed_in(self, player_id: str) -> None: ...
    async def mute(self, name: str, muted: bool) -> str: ...


@dataclass(frozen=True)
class Launch:
    """Where you play, and what the command line chose."""

    place: str
    rules: Rules = field(default_factory=Rules)
    remote: bool = False
    warnings: list[str] = field(default_factory=list)
    invitation: Invitation | None = None
    issue_token: Callable[[str], Awaitable[str]] | None = None  # if you run the server
    owner: Owner | None = None  # if you run the server
    over_ssh: bool = False  # the console runs on the server's machine, for a visitor
    bankroll: Bankroll | None = None  # if the server is the private one of a solo game
    advisor: Advisor | None = None  # if consoles share one. Whoever made it closes it

    def inviting(self, code: str) -> str:
        """How friends enter the tournament with this code."""
        if self.invitation:
            return f"Friends type: {self.invitation.commands_for(code)[0]}"
        if self.remote:
            return f"Friends on this server enter it with /join {code}"
        return "Only house bots can enter here. To play friends, run: holecard host"

    def company(self, view: TableView) -> str:
        """How to get some, for a player who is alone at a table."""
        if self.invitation:
            return f"Friends type: {self.invitation.commands_for(view.code)[0]}"
        if self.remote:
            return f"Friends join with the code {view.code}. /bots 2 brings house bots."
        bets = "" if view.settings.stakes else " For bets, /credits."
        return f"New to this? /learn.{bets} For company, /bots 2."


class Controller:
    display: Display

    def __init__(self, client: Client, launch: Launch, files: LocalFiles, *, paced: bool) -> None:
        self.client = client
        self.launch = launch
        self.files = files
        self.lobby = Lobby()
        self.lounge = Lounge(client, is_open=not launch.bankroll)
        self.table: Table | None = None
        self.standings: Page | None = None  # of the table that closed last
        self.hands_file: str | None = None
        self.alarm = ""  # a shoe failed its check
        self.parting_words: list[str] = []  # to print once the screen is gone
        self.hand_left = ""  # what became of the hand that you last left in play
        self._loop = asyncio.get_running_loop()
        self.over: asyncio.Future[bool] = self._loop.create_future()  # whether to give up the seat
        self._clocks = Clocks(self._loop.time)
        self._pacer: Pacer[Message | Note | Followed] = Pacer(self._loop, self._show)
        self._paced = paced
        self._tasks: set[asyncio.Task[None]] = set()
        self._deal_hold = DealHold(client, self.start)
        self._left: TableView | None = None  # the last table that you had a seat at, as you left it
        self._rung: tuple[str, int, str] | None = None
        self._warnings_told = 0
        self.coach = Coach(self, launch.advisor, launch.bankroll)
        self.tournaments = Tournaments(self, owner=launch.owner is not None)
        client.listen(self._hear)

    @property
    def room(self) -> Room | None:
        """A tournament's room, if that is on the screen in place of the lobby."""
        return None if self.table else self.tournaments.shown

    @property
    def solo(self) -> bool:
        """Whether you play by yourself, with nobody to invite or to chat with."""
        return bool(self.launch.bankroll or (self.table and self.coach.is_solo(self.table.view)))

    @property
    def hand_is_kept(self) -> bool:
        """Whether a hand that is in play now would wait for the next run, and not be stood."""
        view = self.client.view
        at_bankroll = view and self.coach.holds_bankroll(view) and has_bet(view, self.client.seat)
        return bool(at_bankroll or self.launch.issue_token)

    def end(self, *, leave: bool = True) -> None:
        if not self.over.done():
            self.over.set_result(leave)

    async def quit(self) -> None:
        self.end()

    def set_reading(self, reading: bool) -> None:
        """Say whether a page or a question hides the table. Call it at every change."""
        # The coach's words keep the next deal waiting, too.
        reading |= bool(self.table and (self.table.correction or self.table.asks_count))
        if not self.over.done():
            self._deal_hold.update(reading)
        if self.table and self._deal_hold.holding:
            self.table.deal_held = True

    def may_suspend(self) -> bool:
        if self.launch.issue_token:
            self.display.tell("Ctrl-Z is off while you host: it would freeze everyone's game.")
        return not (self.launch.issue_token or self.launch.over_ssh)

    def fail(self, error: BaseException) -> None:
        if not self.over.done():
            self.over.set_exception(error)

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]:
        """Run a request beside the keyboard. If it is refused, the player is told."""
        task = asyncio.create_task(self._attempt(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def finish_work(self) -> None:
        while others := self._tasks - {asyncio.current_task()}:
            await asyncio.wait(others)

    async def stop_work(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def answer(self, answer: Answer) -> asyncio.Task[None]:
        if self.table:
            self.table.answered = answer.asked.decision
            self.coach.answering(self.table, answer)
        self.display.changed()
        return self.start(self._send(answer))

    def note(self, note: Note) -> None:
        """Add a line to the chat, for you alone."""
        if (place := self.table or self.room) and not note.drawn:
            place.notes.append(note)
        elif not place and note.speaker is not None:
            self.lounge.notes.append(note)
        self.display.note(note)

    def moved(self) -> None:
        self.display.moved()

    def ring(self) -> None:
        self.display.ring()

    def follow_tournament(self) -> None:
        """Take up what the client knows of your tournament, once the table has been shown."""
        if change := self.tournaments.change():
            self._put(change)

    def _put(self, message: Message | Followed) -> None:
        self._pacer.put(message)
        if not self._paced:
            self._pacer.catch_up()

    def tell_warnings(self, *others: str) -> None:
        """Tell `others`, and any trouble with the console's files that has not been told."""
        warnings = [*others, *self.files.warnings[self._warnings_told :]]
        self._warnings_told = len(self.files.warnings)
        if self.over.done():
            self.parting_words += warnings
        elif warnings:
            self.display.tell(" ".join(warnings))

    def report_shoe(self, verdict: Verdict) -> None:
        here = self.table is not None and self.table.view.id == verdict.table
        sentence = clean(verdict.sentence if here else f"Table {verdict.code}: {verdict.sentence}")
        failed = verdict.status == "FAILED"
        if self.launch.bankroll and not failed:  # this console dealt the shoe itself
            return
        unseen = self.over.done() or (self.table is not None and not here and not failed)
        if failed or unseen:
            self.parting_words.append(sentence)
        if unseen:
            return
        if failed:
            self.alarm = sentence
            self.display.ring()
        self._pacer.put(Note(sentence, "alarm" if failed else "verdict"))

    def catch_up(self) -> None:
        self._pacer.catch_up()

    async def _attempt(self, work: Awaitable[object]) -> None:
        try:
            await work
        except HolecardError as error:
            if not self.over.done():
                self.display.tell(clean(str(error)))
        except Exception as error:
            self.fail(error)
        self.display.changed()

    async def _send(self, answer: Answer) -> None:
        table = self.table
        asked = answer.asked
        taken = False
        try:
            if answer.action == "bet":
                taken = await self.client.bet(asked, answer.amount)
            else:
                taken = await self.client.move(asked, answer.action)
            if not taken and answer.action != "ready":
                self.display.tell("That came too late: the decision was no longer open.")
        finally:
            if table and not taken and table.answered == asked.decision:
                table.answered = None

    def _hear(self, message: Message) -> None:
        if isinstance(message, replies.Welcome) and self.launch.owner:
            self.launch.owner.signed_in(message.player)
        self._clocks.hear(message)
        self.coach.hear(message)
        self.follow_tournament()
        if isinstance(message, events.Event | replies.Invitation) or (
            isinstance(message, replies.Left) and message.reason == "closed"
        ):
            self._put(message)
            return
        if isinstance(message, replies.Snapshot | replies.Left):
            self._pacer.catch_up()
        self._show(message)

    def _show(self, message: Message | Note | Followed) -> None:
        match message:
            case events.Event() if self.table:
                self._show_event(self.table, message)
            case Note():
                self.note(message)
            case replies.Snapshot():
                self._arrive(message)
            case replies.Left():
                self._depart(message)
            case replies.Chat():
                name = clean(message.name)
                style = "you" if name == self.client.name else ""
                said = Note(clean(message.text), style, name + " (watching)" * message.watching)
                if message.lobby and (self.table or self.room):
                    self.lounge.notes.append(said)
                else:
                    (self.tournaments.hear_chat if message.tournament else self.note)(said)
            case Followed():
                self.tournaments.follow(message.tournament)
            case replies.Invitation():
                self.tournaments.invite(message)
            case replies.Notice():
                if self.table and message.kind in ("outage", "recovered"):
                    stopped = "The server cannot save just now. Play and the clocks wait for it."
                    self.table.trouble = stopped if message.kind == "outage" else ""
                if message.kind == "cancelled" and self.tournaments.own:
                    self.tournaments.own.why_cancelled = clean(message.message)  # told with the end
                elif not (message.kind in ("paused", "resumed") and self.tournaments.at_table):
                    lasting = message.kind == "removed"
                    self.note(Note(clean(message.message), "notice", lasting=lasting))
            case replies.Error():
                self.display.tell(clean(message.message))
            case Status():
                self._show_status(message)
            case _:
                return
        self.display.changed()

    def _show_event(self, table: Table, event: events.Event) -> None:
        table.show(event)
        if isinstance(event, events.Paused) and table.deal_held:
            table.deal_held = event.paused or self._deal_hold.holding
            return
        with contextlib.suppress(LookupError):  # a hostile server's hand may have no sentence
            for note in narrate(table.view, event, table.me):
                self.note(note)
        self.coach.follow(table, event)
        if isinstance(event, events.Closed) and not table.view.tournament:
            self.standings = _final_standings(table, event)
        elif isinstance(event, events.Asked) and table.seat and table.seat.decision is event:
            self._notice_turn(table)

    def _notice_turn(self, table: Table) -> None:
        question = table.question
        in_turn = ("turn", "offer", "bet") if table.view.tournament else ("turn", "offer")
        if not question or question.asked.kind not in in_turn:
            return
        turn = (table.view.id, table.view.round, question.asked.kind)
        if turn != self._rung:
            self._rung = turn
            self.display.ring()
        if self.coach.learning:
            self.start(self.coach.give_hint(table, unasked=True))

    def _arrive(self, snapshot: replies.Snapshot) -> None:
        if self.table and self.table.view.id == snapshot.view.id:
            had_seat = self.table.seat is not None
            self.table.resume(snapshot)
            if had_seat and not self.table.seat:
                self.note(Note("Your seat is no longer held, so you are watching.", "notice"))
        else:
            self.table = Table(snapshot, self.client.player_id, self._clocks)
            self.table.owner = self.launch.owner is not None
            self.standings = None
            self.alarm = ""
            self.tournaments.arrive(self.table)
            self.display.moved()
            if self._left and (result := result_on_return(self._left, self.table)):
                self.note(Note(result, "notice"))
            if self.table.hosting and len(snapshot.view.occupied()) == 1:
                self.note(Note(self.launch.company(snapshot.view), "hint"))
        self.coach.arrive(self.table)
        self._notice_turn(self.table)

    def _depart(self, left: replies.Left) -> None:
        self.hand_left = hand_left_behind(self.table) if self.table else ""
        if self.table and self.table.seat:
            self._left = self.table.view
        if self.table:
            self.tournaments.depart(self.table)
        self.table = None
        self.display.moved()
        expected = ("left", "closed", "withdrawn") if self.room else ("left",)
        why = "" if left.reason in expected else clean(left.message)
        if self.standings and left.reason == "closed":
            self.display.show(self.standings)
        elif news := f"{why} {self.hand_left}".strip():
            if self.over.done():
                self.parting_words.append(news)
            else:
                self.note(Note(news, lasting=True))

    def _show_status(self, status: Status) -> None:
        if status.state == "closed":
            self.end(leave=False)
        elif status.state == "reconnecting":
            if self.table:
                held = " Your seat is held." if self.table.seat else ""
                self.table.trouble = f"Connection lost: reconnecting.{held}"
            self.note(Note(clean(f"{status.error} Reconnecting."), "notice"))
        elif self.lobby.loaded is not None or self.table or self.room:
            self.note(Note("Connected again."))


def _final_standings(table: Table, closed: events.Closed) -> Page:
    title = f"{clean(table.view.settings.name)} is closed: final standings"
    body = [*standings_page(title, closed.standings, table.me).body]
    for verdict in [note for note in table.notes if note.style == "verdict"][-1:]:
        body += ["", verdict.text]
    if table.rounds:
        body += ["", "The last round:", *round_blocks(table.rounds[-1], table.me)]
    return Page(title, body)
