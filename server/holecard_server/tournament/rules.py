"""A tournament's rules: entering, hosting, withdrawing, who goes on, and everyone's place.

As in the engine, a command is decided into facts, or is refused before anything changes.
"""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.text import name_key
from holecard_protocol.tournament import Rank, TournamentTable
from holecard_server.engine import house_bots
from holecard_server.engine.hosting import MAX_MUTED
from holecard_server.engine.namesakes import told_apart
from holecard_server.engine.table import Person, RandomBytes
from holecard_server.engine.tournament import ranking
from holecard_server.tournament import draw
from holecard_server.tournament import state as s


def not_entered() -> Refusal:
    return Refusal("not_entered", "You are not in a tournament.")


def already_ended() -> Refusal:
    return Refusal("not_now", "That tournament has ended.")


def in_another() -> Refusal:
    return Refusal("not_now", "You are already in a tournament. Withdraw from that one first.")


class Tournament:
    def __init__(self, state: s.State, random: RandomBytes, clock: Callable[[], float]) -> None:
        self.state = state
        self._random = random
        self.clock = clock
        self._facts: list[s.Fact] = []
        self._name_keys = {name_key(member.name) for member in state.members.values()}  # ever used

    def take_facts(self) -> list[s.Fact]:
        """What has happened since this was last called."""
        facts = self._facts
        self._facts = []
        return facts

    def _emit(self, fact: s.Fact) -> None:
        self.state.apply(fact)
        self._facts.append(fact)

    # Before the start

    def enter(self, person: Person, most: int) -> None:
        """The house bots come with the first to enter, who is the host unless it is the house's."""
        state = self.state
        if person.id in state.members:
            self.come_back(person)
            return
        if state.phase != "open":
            raise Refusal(
                "not_now",
                f"That tournament has already started. "
                f"Its code is {state.code}, and you may watch it.",
            )
        if person.id in state.barred:
            raise Refusal("kicked", "The host has removed you from that tournament.")
        first = not state.members
        if len(state.members) >= most:
            raise over_limit("entrants", f"That tournament is full, with {most:,} entrants.")
        self._mark_namesakes(person)
        self._emit(s.Entered(*person))
        if first and not state.house:
            self._emit(s.HostChosen(person.id))
        if first:
            for number in range(state.settings.bots):
                self._emit(s.Entered(f"bot-{number}", house_bots.name(number), bot=True))

    def _mark_namesakes(self, person: Person) -> None:
        """An entry can outlast its player's name, which now belongs to this person."""
        if name_key(person.name) in self._name_keys:
            others = [member for member in self.state.members.values() if member.id != person.id]
            _, *names = told_apart([person.name, *(member.name for member in others)])
            for member, name in zip(others, names, strict=True):
                if name != member.name:
                    self._name_keys.add(name_key(name))
                    self._emit(s.Renamed(member.id, name))
        self._name_keys.add(name_key(person.name))

    def remove(self, person: Person, successor: str | None) -> None:
        self._check_open()
        self._unenter(person.id, successor, barred=not self.state.members[person.id].bot)

    def named(self, name: str, spectators: Sequence[Person] = ()) -> Person:
        wanted = name_key(name)
        entrants = (Person(member.id, member.name) for member in self.state.members.values())
        for person in (*entrants, *spectators):
            if name_key(person.name) == wanted:
                return person
        here = ", or is at this table" if spectators else ""
        raise Refusal("no_such_player", f"Nobody of that name has entered{here}.")

    def hand_over(self, player_id: str) -> None:
        self._emit(s.HostChosen(player_id))

    def check_start(self) -> int:
        """How many tables the start needs."""
        self._check_open()
        if len(self.state.members) < 2 or not self.state.people():
            raise Refusal("not_now", "A tournament needs two entrants or more.")
        return draw.tables_for(len(self.state.members))

    def start(self) -> None:
        self.check_start()
        self._emit(s.StageBegan(1))

    def call_off(self) -> None:
        self._check_open()
        self.cancel()

    def _check_open(self) -> None:
        if self.state.phase != "open":
            raise Refusal("not_now", "The tournament has already started.")

    def _unenter(self, player_id: str, successor: str | None, *, barred: bool = False) -> None:
        """If that was the host, `successor` hosts, or else the earliest entrant."""
        state = self.state
        self._emit(s.Unentered(player_id, barred))
        if state.house:
            return
        if not state.people():
            self.cancel()
        elif player_id == state.host:
            self.hand_over(successor or state.people()[0].id)

    # At any time

    def cancel(self) -> None:
        self._emit(s.Ended("cancelled", self.clock()))

    def pause(self, paused: bool) -> None:
        if self.state.phase != "playing":
            raise Refusal("not_now", "The tournament has not started yet.")
        if paused != self.state.paused:
            self._emit(s.Paused(paused))

    def mute(self, person: Person, muted: bool) -> None:
        if muted and len(self.state.muted) >= MAX_MUTED:
            raise Refusal("not_now", f"At most {MAX_MUTED} people can be muted.")
        self._emit(s.Muted(*person, muted))

    def come_back(self, person: Person) -> None:
        member = self.state.members[person.id]
        if member.name != person.name:
            self._mark_namesakes(person)
            self._emit(s.Renamed(*person))
        if member.gone or (member.absent and not member.table):
            self._emit(s.CameBack(person.id))

    def withdraw(self, person: Person, successor: str | None = None) -> None:
        if self.state.phase == "open":
            self._unenter(person.id, successor)
        else:
            self._emit(s.Withdrew(person.id))
            if person.id == self.state.host and successor:
                self.hand_over(successor)
            self._end_stage_if_due()

    # A stage

    def draw(self) -> list[s.DrawnTable]:
        tables = draw.draw(self.state, self._random)
        self._emit(s.Drawn(tables))
        return tables

    def take_result(self, standing: TournamentTable, absent: Sequence[int] = ()) -> None:
        """A table's result counts once, however often it is reported.

        If the table was lost before it finished, its last standing is its result.
        """
        table = self.state.tables.get(standing.table)
        if table is None or table.standing.finished:
            return
        if not standing.finished:
            ranks = [self._with_withdrawal(table, rank) for rank in standing.ranking]
            standing = replace(standing, ranking=ranking.ranked(ranks))
            standing = ranking.finished(standing, self._random)
        self._emit(s.TableFinished(standing, list(absent)))
        self._end_stage_if_due()

    def cut_short(self, live: Mapping[str, TournamentTable]) -> None:
        """Only house bots are still in. Each table counts as it stands, and lots do the rest."""
        for code, table in list(self.state.tables.items()):
            self.take_result(live.get(code, table.standing))
        if not self.state.has_ended:
            bots = ranking.by_lot(self.state.remaining(), self._random)
            # Those who withdrew in a break have no place yet. The last to go ranks best.
            late = (m for m in self.state.members.values() if m.withdrawn and m.place is None)
            order = [*bots, *sorted(late, key=lambda member: -member.withdrawn)]
            self._emit(s.Placed({member.id: place for place, member in enumerate(order, 1)}))
            self._emit(s.Ended("finished", self.clock()))

    def _with_withdrawal(self, table: s.DrawnTable, rank: Rank) -> Rank:
        return replace(rank, withdrawn=self.state.members[table.players[rank.seat]].withdrawn)

    def _end_stage_if_due(self) -> None:
        state = self.state
        if not all(table.standing.finished for table in state.tables.values()):
            return
        going_on = state.remaining()
        if not state.tables and len(going_on) > 1:  # in the break, with a stage still to play
            return
        ranks = {t.players[r.seat]: r for t in state.tables.values() for r in t.standing.ranking}
        in_stage = [member for member in state.members.values() if member.place is None]
        if not going_on:
            # Everyone who would go on has withdrawn. The last to do so was by then alone.
            qualified = {player for player, rank in ranks.items() if rank.goes_on}
            going_on = [max(in_stage, key=lambda m: (m.id in qualified, m.withdrawn))]

        def merit(member: s.Member) -> tuple[int, ...]:
            if member.withdrawn:
                return False, member.withdrawn
            return True, -ranks[member.id].place, ranks[member.id].chips_tenths

        losers = [member for member in in_stage if member.out and member is not going_on[0]]
        places = {m.id: len(going_on) + place for place, m in ranking.places(losers, merit)}
        if len(going_on) == 1:
            self._emit(s.Placed({going_on[0].id: 1} | places))
            self._emit(s.Ended("finished", self.clock()))
        else:
            self._emit(s.Placed(places))
            self._emit(s.StageBegan(state.stage + 1))
