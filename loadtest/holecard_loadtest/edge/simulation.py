"""Plays the calculator's best moves through the engine, in batches that any process can take."""

import functools
import math
import random
from collections import Counter
from collections.abc import Generator, Iterator

from holecard_client.odds import best_move
from holecard_common.processes import in_processes
from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.rules import Rules
from holecard_protocol.shuffle import new_cards
from holecard_protocol.table import Player, Shoe, TableSettings
from holecard_protocol.view import new_view
from holecard_server.engine import dealer
from holecard_server.engine.game import Game
from holecard_server.engine.state import State

BATCH_ROUNDS = 10_000
"""Each batch has random numbers of its own, so changing this changes what every seed gives."""


class Nets(Counter[int]):
    """How many rounds ended on each net, in tenths of the bet. Counts add up in any order."""

    @property
    def rounds(self) -> int:
        return self.total()

    @property
    def edge_percent(self) -> float:
        return -100 * self._sum_of_powers(1) / (TENTHS * self.rounds)

    @property
    def stderr_percent(self) -> float | None:
        """The standard error of the edge. One round is too few to have one."""
        rounds = self.rounds
        if rounds < 2:
            return None
        spread = rounds * self._sum_of_powers(2) - self._sum_of_powers(1) ** 2
        return 100 * math.sqrt(spread / (rounds - 1)) / (TENTHS * rounds)

    def _sum_of_powers(self, power: int) -> int:
        return sum(count * int(net**power) for net, count in self.items())


class LoneSeat(Game):
    """One seat that bets one credit a round, at a shoe whose cards are picked as they are dealt."""

    def __init__(self, rules: Rules, chance: random.Random) -> None:
        super().__init__(State(new_view("", "", TableSettings(seats=1, decision_s=0), rules)))
        self.emit(e.Sat(0, Player("0", "")))
        self._random = chance.random
        self._whole_shoe = new_cards(rules)
        self._open_shoe()

    def play_round(self) -> int:
        """The round's net, in tenths of the bet."""
        view = self.view
        seat = self.view.seat(0)
        if 100 * view.shoe.dealt > view.rules.penetration * len(self._whole_shoe):
            self._open_shoe()
        self._round_start = view.shoe.dealt
        self.facts.clear()
        self.emit(e.BetPlaced(0, 1))
        dealer.deal(self)
        while asked := seat.decision:
            cards = seat.hands[asked.hand].cards
            hands = len(seat.hands)
            advice = best_move(view.rules, cards, view.dealer[0], asked.actions, hands=hands)
            dealer.answer(self, seat, advice.action)
        assert seat.net_tenths is not None
        return seat.net_tenths

    def refill(self) -> None:
        undealt = self._undealt
        if not undealt:  # one seat never holds a whole deck, so this leaves some cards
            on_table = Counter(self.state.cards[self._round_start :])
            undealt += (Counter(self._whole_shoe) - on_table).elements()
        # Only `random()` is sure to give the same numbers in every version of Python.
        picked = int(self._random() * len(undealt))
        undealt[picked], undealt[-1] = undealt[-1], undealt[picked]
        self.state.cards.append(undealt.pop())

    def _open_shoe(self) -> None:
        self.view.shoe = Shoe()
        self.state.cards = []
        self._undealt = self._whole_shoe.copy()


def play_batches(
    rules: Rules, rounds: int, seed: int, processes: int
) -> Generator[Nets, None, None]:
    """Each batch's nets, in no fixed order. Closing the generator stops the processes."""
    starts = range(0, rounds, BATCH_ROUNDS)
    return in_processes(functools.partial(_play, rules, rounds, seed), starts, processes)


def _play(rules: Rules, rounds: int, seed: int, starts: range) -> Iterator[Nets]:
    for start in starts:
        seat = LoneSeat(rules, random.Random(f"{seed} {start}"))
        yield Nets(seat.play_round() for _ in range(min(BATCH_ROUNDS, rounds - start)))
