"""A tournament seen from no table: its waiting room, its other tables, and then its results."""

import math
import re
from collections import deque
from collections.abc import Callable

from holecard_client.console.draw.frame import Choice
from holecard_client.console.input.intents import Command, Held, Intent, Say, fold, read_line
from holecard_client.console.table.model import KEPT_NOTES, Table
from holecard_client.console.table.narration import Note
from holecard_client.console.text.words import all_of, counted, ordinal, time_left, tournament_terms
from holecard_client.console.tournament.ranking import has_chips, rank_of
from holecard_client.following import is_running, is_still_in
from holecard_protocol.replies import Season, Tournament
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.text import clean
from holecard_protocol.tournament import LONGEST_WAIT_S, TournamentTable

_PICK = re.compile(r"(?:w ?)?([0-9]{1,4})")
_NAMED = 4  # more entries than this at once are only counted
_LONGEST_BREAK_S = 3600


class Room:
    def __init__(
        self, tournament: Tournament, now: Callable[[], float], *, owner: bool = False
    ) -> None:
        self._now = now
        self._owner = owner  # you run the server
        self.notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self.tournament = tournament
        self.tables: list[TournamentTable] = []  # of this stage, from `offset` on
        self.offset = 0
        self.page_size = 9
        self.last_table: Table | None = None  # the last one that you had a seat at
        self.invited = False  # to its rematch
        self.chat_open = is_running(tournament)  # it outlasts the finish, until the server says no
        self.why_cancelled = ""
        self.season: Season | None = None  # as it stands after this tournament
        self.season_asked = False
        self._set_clocks()

    def update(self, tournament: Tournament) -> None:
        if tournament.stage != self.tournament.stage:
            self.tables = []
            self.offset = 0
        before = self.tournament
        self.tournament = tournament
        # Other news repeats the old times left, which must not set the countdowns back.
        if _waits(before) != _waits(tournament):
            self._set_clocks()

    def _set_clocks(self) -> None:
        left_s = self.tournament.break_left_s or 0
        self._break_ends_s = self._now() + (left_s if 0 <= left_s <= _LONGEST_BREAK_S else 0)
        wait_s = self.tournament.starts_in_s or 0
        self._starts_s = self._now() + (wait_s if 0 <= wait_s <= LONGEST_WAIT_S else 0)

    @property
    def code(self) -> str:
        return self.tournament.code

    @property
    def name(self) -> str:
        return clean(self.tournament.settings.name)

    @property
    def hosting(self) -> bool:
        tournament = self.tournament
        you = tournament.you
        return tournament.phase == "open" and you is not None and you.name == tournament.host

    @property
    def in_charge(self) -> bool:
        """Whether you may start it, or call it off."""
        return self.hosting or (self._owner and self.tournament.phase == "open")

    @property
    def starts_in_s(self) -> float | None:
        """If it is to start by itself."""
        if self.tournament.phase != "open" or self.tournament.starts_in_s is None:
            return None
        return max(self._starts_s - self._now(), 0)

    @property
    def lacks_season(self) -> bool:
        finished = self.tournament.phase == "finished"
        return finished and bool(self.tournament.season) and not self.season_asked

    @property
    def entered(self) -> bool:
        return self.tournament.you is not None and not self.tournament.you.withdrawn

    @property
    def why_no_chat(self) -> str:
        if not self.chat_open:
            return "The tournament is over, and so is its chat."
        return "" if self.entered else "Only entrants can chat here."

    @property
    def at_tables(self) -> bool:
        """Whether a stage is being played."""
        return self.tournament.phase == "playing" and self.tournament.tables > 0

    @property
    def in_break(self) -> bool:
        return self.tournament.phase == "playing" and not self.tournament.tables

    @property
    def break_left_s(self) -> float:
        return max(self._break_ends_s - self._now(), 0)

    @property
    def _your_table(self) -> str | None:
        you = self.tournament.you
        return you.table if you and is_still_in(self.tournament) else None

    @property
    def is_being_seated(self) -> bool:
        left = self.last_table.view.code if self.last_table else None
        return self._your_table not in (None, left)

    @property
    def is_missed(self) -> bool:
        """Whether a table is playing your hands for you."""
        table = self.last_table
        if not table or table.view.code != self._your_table:
            return False
        rank = rank_of(table.view, table.me)
        contest = table.view.tournament
        return bool(rank and has_chips(rank) and contest and not contest.finished)

    def turn(self, pages: int) -> None:
        offset = self.offset + pages * self.page_size
        if offset < self.tournament.tables:
            self.offset = max(offset, 0)

    def page(self) -> list[TournamentTable]:
        return [table for table in self.tables if table.number > self.offset][: self.page_size]

    def headline(self) -> str:
        """Where you stand, and what you are waiting for."""
        tournament = self.tournament
        you = tournament.you
        if self.starts_in_s is not None:
            when = f"in {time_left(self.starts_in_s)}" if self.starts_in_s else "now"
            lacking = " It needs one more entrant." * (tournament.total == 1)
            return f"It starts by itself {when}.{lacking}"
        if tournament.phase == "open":
            if not self.hosting:
                return f"Waiting for {clean(tournament.host or 'the host')} to start it."
            if tournament.total < 2:
                return "You are the host. It needs one more entrant."
            return "You are the host. Start it when everyone is in."
        if not is_running(tournament):
            return result(tournament)
        if tournament.paused:
            return "PAUSED by the host, who goes on with /resume."
        coming = ""
        if self.in_break:
            left_s = math.ceil(self.break_left_s)
            coming = f" {stage_of(tournament)} starts {f'in {left_s} s' if left_s > 0 else 'now'}."
        if not you or you.withdrawn:
            return f"You are looking on.{coming}"
        if you.place:
            return f"You are out, and came {ordinal(you.place)} of {tournament.total:,}.{coming}"
        if you.out:
            return "You are out. You get your place when every table has finished."
        if self.is_missed:
            return "Your place is held. While you are away, you bet the minimum and stand."
        if you.table:
            return "You are being seated." if self.is_being_seated else "Your table plays on."
        return f"You go on!{coming or ' You will be seated when every table has finished.'}"

    def choices(self) -> list[Choice]:
        tournament = self.tournament
        lobby = ("/lobby", "Lobby")
        if self.in_charge and not self.entered:
            enter = (f"/join {self.code}", "Enter it")
            return [enter, ("/start", "Start"), ("/cancel", "Call it off"), lobby]
        if self.in_charge:
            return [
                ("/start", "Start" if self.starts_in_s is None else "Start now"),
                ("/remove NAME", "Remove"),
                ("/cancel", "Call it off"),
                lobby,
            ]
        if tournament.phase == "open" and self.entered:
            return [("/lobby", "Play elsewhere until it starts"), ("/withdraw", "Give up my place")]
        if tournament.phase == "open":
            return [(f"/join {self.code}", "Enter it"), lobby]
        if not is_running(tournament):
            again = "Accept" if self.invited else "Play again"
            rematch = [("/rematch", again)] if tournament.you else []
            last = [("/last", "Last hand")] if self.last_table and self.last_table.rounds else []
            return [*rematch, *last, ("/results", "Past results"), lobby]
        back = [("/in", "Go back")] if self.is_missed else []
        pick = (f"1-{tournament.tables}", "Watch a table")
        watch = [pick if tournament.tables > 1 else ("1", "Watch the final")] * self.at_tables
        leave = ("/withdraw", "Give up my place") if is_still_in(tournament) else lobby
        return [*back, *watch, *[("/standings", "Everyone")] * (not back), leave]

    def read_line(self, text: str, *, pasted: bool) -> Intent:
        pick = _PICK.fullmatch(fold(text))
        if pick and not pasted and self.at_tables and 0 < int(pick[1]) <= self.tournament.tables:
            return Command("watch", pick[1], f"WATCH TABLE {int(pick[1])}")
        intent = read_line(text, None, None, pasted=pasted, idle="You are not at a table.")
        if isinstance(intent, Say | Held) and self.why_no_chat:
            return Held(self.why_no_chat)
        return intent


def _waits(tournament: Tournament) -> tuple[object, ...]:
    return tournament.stage, tournament.break_left_s, tournament.starts_in_s


def terms(tournament: Tournament) -> str:
    season = f" It counts towards {clean(tournament.season)}." if tournament.season else ""
    return tournament_terms(tournament.settings) + season


def stage_of(tournament: Tournament) -> str:
    final = tournament.tables == 1 if tournament.tables else tournament.remaining <= MAX_SEATS
    return "The final" if final else f"Stage {tournament.stage}"


def result(tournament: Tournament) -> str:
    """Of a tournament that has ended."""
    name = clean(tournament.settings.name)
    you = tournament.you
    if tournament.phase == "cancelled":
        return f"{name} was cancelled."
    if you and you.place == 1:
        return f"YOU WIN {name}!"
    winner = next((clean(e.name) for e in tournament.entrants if e.place == 1), "Nobody")
    yours = f" You came {ordinal(you.place)} of {tournament.total:,}." if you and you.place else ""
    return f"{winner} wins {name}.{yours}"


def news(before: Tournament, after: Tournament) -> list[str]:
    """What has changed, in a tournament that has not ended."""
    if after.phase == "open":
        return [*_comings_and_goings(before, after), *_new_host(before, after)]
    if (before.stage, before.tables) == (after.stage, after.tables):
        return []
    if after.tables:
        tables = f" at {after.tables:,} tables" if after.tables > 1 else ""
        return [f"{stage_of(after)} begins, with {counted(after.remaining, 'player')}{tables}."]
    through = [clean(entrant.name) for entrant in after.entrants if not entrant.out]
    who = all_of(through) if 0 < after.remaining <= MAX_SEATS else f"{after.remaining:,} players"
    return [f"Stage {before.stage} is over: {who} go on."] if before.stage else []


def _comings_and_goings(before: Tournament, after: Tournament) -> list[str]:
    if max(before.total - len(before.entrants), after.total - len(after.entrants)) > 0:
        return []  # a crowd: only its first page is known, and the count says the rest
    old = [entrant.name for entrant in before.entrants]
    new = [entrant.name for entrant in after.entrants]
    changes = {
        "entered": [clean(name) for name in new if name not in old],
        "left": [clean(name) for name in old if name not in new],
    }
    return [
        f"{all_of(names) if len(names) <= _NAMED else f'{len(names)} players'} {verb}."
        for verb, names in changes.items()
        if names
    ]


def _new_host(before: Tournament, after: Tournament) -> list[str]:
    if not after.host or after.host == before.host:
        return []
    if after.you and after.you.name == after.host:
        return ["You are the host now. /start starts it."]
    return [f"{clean(after.host)} is the host now."]
