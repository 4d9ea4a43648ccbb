"""A tournament's turns, rankings and places, worked out again without the server's rules."""

import math

import msgspec

from holecard_protocol import events as e
from holecard_protocol.tournament import Rank
from holecard_protocol.wire import unpack
from tests.sim.books import Books


class TournamentTableBooks(Books):
    def __init__(self, view):
        super().__init__(view)
        seats = view.occupied()
        self._fresh = seats[0].player.stack_tenths
        self._worth_tenths = {seat.player.id: self._fresh for seat in seats}
        self.chips = {seat.number: self._fresh for seat in seats}  # before going out, if they did
        self._out_on = {}  # by seat: the round
        self._play_offs = {seat.number: [] for seat in seats}
        self._decided = {seat.number for seat in seats if seat.player.bot}
        self._withdrawn = []
        self._turns = []

    def before(self, event, cards, now):
        view, contest = self._view, self._view.tournament
        match event:
            case e.Sat() | e.SeatFreed() | e.Rebought() | e.HostChanged():
                raise AssertionError(f"at a tournament's table: {event}")
            case e.Restacked():
                assert event.stack_tenths == self._fresh and event.seats == self._tied(), (
                    "wrong seats"
                )
                self._worth_tenths |= {view.seat(n).player.id: self._fresh for n in event.seats}
            case e.BettingOpened():
                due = self._tied() if contest.play_off else self._left()
                assert sorted(contest.playing) == due and len(due) > 1, "the wrong seats play"
                assert contest.hand <= contest.hands and contest.play_off <= 5
                assert contest.play_off or len(due) > contest.go_on, "it should have ended"
                self._turns = []
            case e.BetPlaced():
                waiting = [seat for seat in contest.playing if not view.seat(seat).ready]
                assert event.seat == min(waiting, key=self._from_button), "a bet out of turn"
                assert not event.timeout or event.amount == view.settings.stakes.min_bet
            case e.Asked(kind="turn"):
                self._turns.append(self._from_button(event.seat))
                assert self._turns == sorted(self._turns), "a turn out of order"
            case e.Moved(timeout=True):
                assert event.action in ("stand", "decline")
            case e.PresenceChanged(presence="left"):
                self._withdrawn.append(event.seat)
        super().before(event, cards, now)

    def after(self, event):
        super().after(event)
        view = self._view
        if type(event) is e.Settled:
            for result in event.results:
                is_out = result.stack_tenths < view.settings.stakes.min_bet * 10
                if view.tournament.play_off:
                    self._play_offs[result.seat].append(0 if is_out else result.stack_tenths)
                elif is_out:
                    self._out_on[result.seat] = view.round
                else:
                    self.chips[result.seat] = result.stack_tenths
        elif type(event) is e.Ranked and event.tournament.finished:
            self._check_result(event.tournament)

    def _answered(self, event, answer, now):
        seat = self._view.seat(event.seat)
        if not event.timeout:
            self._decided.add(event.seat)
        # Nobody waits for someone who is sat out, or in a hand that a withdrawal made needless.
        if not (event.timeout and (seat.sitting_out or self._withdrawn)):
            super()._answered(event, answer, now)

    def _from_button(self, seat):
        return (seat - self._view.tournament.button) % len(self._view.seats)

    def _left(self):
        return [s for s in self.chips if s not in self._out_on and s not in self._withdrawn]

    def _beats(self, one, other):
        if one in self._withdrawn:
            return other in self._withdrawn[: self._withdrawn.index(one)]
        merits = [
            (s in self._decided, self._out_on.get(s, math.inf), self.chips[s], self._play_offs[s])
            for s in (one, other)
        ]
        return other in self._withdrawn or merits[0] > merits[1]

    def _place(self, seat):
        return 1 + sum(self._beats(other, seat) for other in self.chips)

    def _tied(self):
        go_on = self._view.tournament.go_on
        places = {seat: self._place(seat) for seat in self.chips if seat not in self._withdrawn}
        inside = [place for place in places.values() if place <= go_on]
        return [s for s in places if places[s] == max(inside)] if len(inside) > go_on else []

    def _check_result(self, contest):
        tied = self._tied()
        assert contest.lots == bool(tied) and (not tied or contest.play_off == 5), "misplaced lots"
        assert contest.hand == contest.hands or len(self._left()) <= contest.go_on, "ended early"
        stayed = len(self.chips) - len(self._withdrawn)
        assert sum(rank.goes_on for rank in contest.ranking) == min(contest.go_on, stayed)
        for rank in contest.ranking:
            assert rank.seat in tied or rank.place == self._place(rank.seat), f"misplaced: {rank}"
            assert rank.goes_on == (rank.place <= contest.go_on and not rank.withdrawn)


class TournamentBooks:
    """Follows the facts that one tournament saves."""

    def __init__(self, tables):
        self._all_tables = tables  # the ledger's, by id
        self.step = 0
        self.phase = "open"
        self.stage = 0
        self.names = {}  # by player
        self.places = {}  # by player
        self.tables = {}  # of every stage, by code
        self.sizes = []  # of each stage's tables
        self._playing = set()  # codes
        self._results = {}  # of this stage, by player: their place at their table, and their chips
        self._qualified = set()
        self._withdrawn = []

    def add(self, line):
        match unpack(line):
            case {"type": "entered", "player": player, "name": name}:
                assert self.phase == "open" and player not in self.names, "entered late, or twice"
                self.names[player] = name
            case {"type": "renamed", "player": player, "name": name}:
                self.names[player] = name
            case {"type": "unentered", "player": player}:
                assert self.phase == "open", "an entrant vanished"
                del self.names[player]
            case {"type": "stage_began", "stage": stage}:
                assert stage == self.stage + 1 and not self._playing, (
                    "a stage began early, or twice"
                )
                self.phase, self.stage, self._results = "playing", stage, {}
                self._qualified = self.names.keys() - self.places.keys()
            case {"type": "drawn", "tables": tables}:
                self._drawn([self._all_tables[table["id"]] for table in tables])
            case {"type": "table_finished", "result": {"table": code, "ranking": ranking}}:
                self._finished(code, ranking)
            case {"type": "withdrew", "player": player} if player in self._qualified:
                self._qualified.remove(player)
                self._withdrawn.append(player)
            case {"type": "placed", "places": places}:
                self._placed(places)
            case {"type": "ended", "phase": phase}:
                self.phase = phase

    def _drawn(self, tables):
        assert not self._playing and len(self.sizes) < self.stage, "a stage was drawn twice"
        seated = [seat.player.id for table in tables for seat in table.view.seats]
        assert sorted(seated) == sorted(self._qualified), "someone is at two tables, or at none"
        sizes = [len(table.view.seats) for table in tables]
        assert len(sizes) == math.ceil(len(seated) / 6) and max(sizes) - min(sizes) <= 1
        self.sizes.append(sizes)
        for table in tables:
            assert table.view.tournament.go_on == {2: 2, 3: 2}.get(len(tables), 1)
            assert table.view.code not in self.tables
            self.tables[table.view.code] = table
            self._playing.add(table.view.code)

    def _only_bots_are_in(self):
        return all(player.startswith("bot-") for player in self._qualified)

    def _finished(self, code, ranking):
        assert code in self._playing, "a result was taken twice"
        self._playing.remove(code)
        table = self.tables[code]
        saved = table.view.tournament
        ranks = [msgspec.convert(rank, Rank) for rank in ranking]
        # With no person left in, it counts as the tournament last heard of it.
        as_it_stood = self._only_bots_are_in() and tuple(ranks) != saved.ranking
        assert saved.finished or as_it_stood, "a result was taken from an unfinished table"
        for rank in ranks if as_it_stood else saved.ranking:
            player = table.view.seat(rank.seat).player.id
            chips = rank.chips_tenths if as_it_stood else table.books.chips[rank.seat]
            self._results[player] = (-rank.place, chips)
            if not rank.goes_on:
                self._qualified.discard(player)

    def _placed(self, places):
        assert not self._playing and not places.keys() & self.places.keys(), "a place was changed"
        if len(self._qualified) > 1 and self._qualified <= places.keys():
            assert self._only_bots_are_in(), "it was cut short with a person still in"
            order = sorted(places, key=places.get)
            late = [player for player in reversed(self._withdrawn) if player not in self.places]
            assert order[len(self._qualified) :] == late, "the places are wrong"
            assert sorted(places.values()) == list(range(1, len(places) + 1)), "lots went wrong"
            self.places |= places
            return
        winners = [player for player, place in places.items() if place == 1]
        assert len(winners) == (len(self._qualified) < 2)
        assert not winners or self._qualified <= set(winners)
        ahead = self._qualified | set(winners)
        merits = {
            player: (0, self._withdrawn.index(player))
            if player in self._withdrawn
            else (1, *self._results[player])
            for player in self.names.keys() - self.places.keys() - ahead
        }
        due = {
            player: len(ahead) + 1 + sum(other > merit for other in merits.values())
            for player, merit in merits.items()
        }
        assert places == due | dict.fromkeys(winners, 1), "the places are wrong"
        self.places |= places

    def check_shown(self, message):
        """A `tournament` holds nothing that was not saved."""
        saved = {self.names[player]: place for player, place in self.places.items()}
        assert message.stage <= self.stage and message.phase in ("open", "playing", self.phase)
        for entrant in message.entrants:
            assert entrant.place in (None, saved.get(entrant.name)), "shown before it was saved"
