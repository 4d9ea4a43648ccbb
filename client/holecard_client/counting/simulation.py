"""Plays a counted game for many rounds, in batches that any process can take."""

import contextlib
import functools
import math
import secrets
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from holecard_client.counting.counts import Count, DecksLeft, read_count
from holecard_client.counting.index_finder import named_indices
from holecard_client.counting.indices import IndexList, list_named, read_indices
from holecard_client.counting.lanes.shoes import Shoes, play_shoes
from holecard_client.counting.lanes.tables import Tables
from holecard_client.counting.ramps import Ramp, Spread, read_bets
from holecard_client.counting.risk import Risk
from holecard_client.counting.tally import AtCount, Tally
from holecard_client.odds.by_chart import Chart
from holecard_client.odds.edge import house_edge
from holecard_client.odds.own_chart.reader import read_chart
from holecard_common.processes import in_processes
from holecard_common.typed.rule_names import RulesLike, as_rules
from holecard_protocol.options import OptionError
from holecard_protocol.rules import OPTIONS, Rules
from holecard_protocol.table import MAX_SEATS

MOST_ROUNDS = 10**12
BATCH_SHOES = 1 << 16
"""Each batch has random numbers of its own, so changing this changes what every seed gives."""

_TRIAL_SHOES = 512  # which tell how many rounds a shoe holds
_CARDS_FOR_A_HAND = 6  # about twice the average, so that hardly a round takes more
_SPARE = 1.01  # a batch shuffles this many times the shoes that it should need
_BATCHES_FOR_A_PROCESS = 2  # with fewer, starting a process takes longer than it saves
_REFUSED = ("spanish_21", "second_chances", "bonus_hands", "charlie")


@dataclass(frozen=True)
class Game:
    """All that decides how the cards are played."""

    rules: Rules
    chart: Chart
    count: Count
    decks_left: DecksLeft
    indices: IndexList
    seats: int


@dataclass(frozen=True)
class Simulation:
    """What `simulate` found. Amounts are in units."""

    rounds: int
    """Those that were sat out count too."""
    win_per_100: float
    stderr_per_100: float
    sd_per_round: float
    average_bet: float
    n0: float | None
    """The rounds that it takes for the expected net to be one standard deviation."""
    score: float
    """1,000,000 / `n0`, and below 0 for a game that loses."""
    ruin_percent: float | None
    """The chance of ever losing the bankroll. With none given, it is None unless it is 100."""
    by_count: dict[int, AtCount]
    """`percent_of_rounds` and `player_edge_percent`, from each count up to the next."""
    ramp: Ramp
    """The bets that were given, or the best for the spread. As text, it can be given again."""
    seed: int

    @property
    def risk(self) -> Risk:
        """Has `ruin(bankroll, rounds)` and `bankroll_for(chance, rounds)`."""
        return Risk(self.win_per_100 / 100, self.sd_per_round)


def simulate(
    rules: RulesLike,
    *,
    count: str | Sequence[float] | Count = "hi-lo",
    decks_left: DecksLeft = "half",
    bets: str | float | Ramp | Spread = "1",
    indices: str | IndexList = "none",
    chart: str | Chart | None = None,
    seats: int = 1,
    rounds: int = 10_000_000,
    seed: int | None = None,
    bankroll: float | None = None,
    processes: int = 1,
) -> Simulation:
    """What a counted game is worth. The arguments are the flags of `holecard simulate`.

    `indices` and `chart` take a file's text, and `bankroll` is in units. More `processes` need the
    guard that `multiprocessing` asks of a script. Raises `ValueError`.
    """
    if not isinstance(count, Count):
        count = read_count(count if isinstance(count, str) else " ".join(map(str, count)))
    bets = bets if isinstance(bets, Ramp | Spread) else read_bets(str(bets))
    if not 1 <= rounds <= MOST_ROUNDS:
        raise OptionError(f"A simulation has 1 to {MOST_ROUNDS:,} rounds.")
    game = make_game(as_rules(rules), chart, count, decks_left, indices, seats)
    seed = new_seed() if seed is None else seed
    with contextlib.closing(play_batches(game, int(rounds), seed, processes)) as batches:
        tally = sum(batches, Tally())
    return sum_up(tally, game, bets, seed, bankroll)


def new_seed() -> int:
    return secrets.randbelow(10**9)


def make_game(
    rules: Rules,
    chart: str | Chart | None,
    count: Count,
    decks_left: DecksLeft,
    indices: str | IndexList,
    seats: int,
) -> Game:
    """Raises `OptionError`."""
    for key in _REFUSED:
        if getattr(rules, key):
            raise OptionError(
                f"The simulator does not play {OPTIONS[key].label} ({key}). "
                "`holecard odds` gives the edge of such a game."
            )
    if not 1 <= seats <= MAX_SEATS:
        raise OptionError(f"A table has 1 to {MAX_SEATS} seats.")
    if decks_left not in get_args(DecksLeft):
        raise OptionError("The decks left are judged as exact, half or whole.")
    if isinstance(chart, str):
        chart = read_chart(chart, rules)
    if isinstance(indices, str):
        name = list_named(indices)
        indices = named_indices(name, rules, count, decks_left) if name else read_indices(indices)
    return Game(rules, chart or house_edge(rules).chart, count, decks_left, indices, seats)


def tables_for(game: Game) -> Tables:
    return Tables(game.rules, game.chart, game.count, game.decks_left, game.indices)


def play_batches(
    game: Game, rounds: int, seed: int, processes: int
) -> Generator[Tally, None, None]:
    """Each batch's tally, in no fixed order. Closing the generator stops the processes."""
    trial = _deal(game, tables_for(game), _TRIAL_SHOES, _chance(seed, "trial"))
    per_shoe = trial.rounds / _TRIAL_SHOES
    batches = math.ceil(rounds / (BATCH_SHOES * per_shoe))
    work = functools.partial(_play, game, seed, per_shoe, rounds, batches)
    yield from in_processes(work, range(batches), min(processes, batches // _BATCHES_FOR_A_PROCESS))


def _play(
    game: Game, seed: int, per_shoe: float, rounds: int, batches: int, numbers: range
) -> Iterator[Tally]:
    tables = tables_for(game)
    for number in numbers:
        chance = _chance(seed, number)
        due = (rounds + number) // batches
        while due:
            tally = _deal(game, tables, math.ceil(_SPARE * due / per_shoe), chance, due)
            due -= tally.rounds
            yield tally


def _deal(
    game: Game, tables: Tables, shoes: int, chance: np.random.Generator, most: int = MOST_ROUNDS
) -> Tally:
    used = game.rules.penetration * tables.size // 100 + _CARDS_FOR_A_HAND * (game.seats + 1)
    shuffled = Shoes.shuffled(shoes, tables.size, chance, used)
    return Tally.of(play_shoes(tables, game.seats, shuffled, chance, most))


def _chance(seed: int, batch: object) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(list(f"{seed} {batch}".encode())))


def sum_up(
    tally: Tally, game: Game, bets: Ramp | Spread, seed: int, bankroll: float | None
) -> Simulation:
    ramp = tally.best_ramp(bets) if isinstance(bets, Spread) else bets
    mean, deviation = risk = tally.risk(ramp)
    n0 = (deviation / mean) ** 2 if mean and deviation else None
    has_answer = bankroll is not None or mean <= 0
    return Simulation(
        rounds=tally.rounds,
        win_per_100=100 * mean,
        stderr_per_100=100 * deviation / math.sqrt(tally.rounds),
        sd_per_round=deviation,
        average_bet=tally.totals(ramp)[0] / tally.rounds,
        n0=n0,
        score=math.copysign(1e6 / n0, mean) if n0 else 0.0,
        ruin_percent=100 * risk.ruin(bankroll or 0) if has_answer else None,
        by_count=tally.by_count(is_balanced=game.count.is_balanced),
        ramp=ramp,
        seed=seed,
    )
