"""`make bench-bots`: plays simple betting tricks against five house bots, on the pure engine.

The challenger plays its cards by the best strategy for one player. A fair share of wins is 16.7%.
"""

import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import click

from holecard_client.strategy import best_answer
from holecard_common.flags import Count
from holecard_protocol.credits import TENTHS
from holecard_protocol.view import Seat
from tests.server.tournament.harness import Contest

MOST_PERCENT = 20
MIN = 0
MAX = math.inf


class Spot(NamedTuple):
    """What the challenger sees when it bets."""

    hand: int
    left: int  # hands, with this one
    chips: int
    gap: int  # to the best of the others, and below 0 when ahead
    their_bet: int  # that rival's, or 0 if it is not made yet
    lost_bet: int  # its own last bet, if that lost


def _chase(spot: Spot) -> float:
    """Enough to pass the leader if both win. When ahead, as much as the runner-up."""
    return spot.their_bet + (spot.gap + 25 if spot.gap >= 0 else 0)


TRICKS: dict[str, Callable[[Spot], float]] = {
    "max-last": lambda s: MAX if s.left == 1 else MIN,
    "min": lambda s: MIN,
    "max": lambda s: MAX,
    "half": lambda s: s.chips // 2,
    "max-first": lambda s: MAX if s.hand == 1 else MIN,
    "max-last-three": lambda s: MAX if s.left <= 3 else MIN,
    "martingale": lambda s: 2 * s.lost_bet,
    "reach-2500": lambda s: 2500 - s.chips,
    "max-while-behind": lambda s: MAX if s.gap >= 0 else MIN,
    "max-while-behind-late": lambda s: MAX if s.gap >= 0 and s.left <= 4 else MIN,
    "chase": _chase,
    "chase-late": lambda s: _chase(s) if s.left <= 3 else MIN,
}


def _chips(seat: Seat) -> int:
    return (seat.player.stack_tenths or 0) // TENTHS + (seat.bet or 0)


def _spot(game: Contest) -> Spot:
    contest = game.contest
    me = game.seat("P0")
    rival = max((game.view.seat(n) for n in contest.playing if n != me.number), key=_chips)
    left = 1 if contest.play_off else contest.hands - contest.hand + 1
    lost_bet = (me.last_bet or 0) * ((me.net_tenths or 0) < 0)
    return Spot(
        contest.hand, left, _chips(me), _chips(rival) - _chips(me), rival.bet or 0, lost_bet
    )


def wins(trick: str, seed: int, preset: str) -> bool:
    game = Contest(1, bots=5, hands=12, seed=seed, rules={"preset": preset})
    while not game.contest.finished:
        asked = game.asked("P0")
        if not asked:
            game.wait(10)
        elif asked.kind == "bet":
            wanted = TRICKS[trick](_spot(game))
            game.bet("P0", int(max(asked.min_bet, min(wanted, asked.max_bet))))
        else:
            game.move("P0", best_answer(game.view, asked))
    return "P0" in game.going_on()


def _run(trick: str, seeds: range, preset: str) -> tuple[float, float]:
    """The percentage won, and the milliseconds of CPU that a whole tournament took."""
    began = time.process_time()
    won = sum(wins(trick, seed, preset) for seed in seeds)
    return 100 * won / len(seeds), 1000 * (time.process_time() - began) / len(seeds)


@click.command(help=__doc__)
@click.argument("tricks", nargs=-1, type=click.Choice(list(TRICKS)))
@click.option("--tournaments", type=Count(1), default=2000, show_default=True, help="For each.")
@click.option("--first-seed", type=Count(0), default=0)
@click.option("--preset", default="classic")
def main(tricks: tuple[str, ...], tournaments: int, first_seed: int, preset: str) -> None:
    seeds = range(first_seed, first_seed + tournaments)
    best = 0.0
    with ProcessPoolExecutor() as pool:
        runs = {trick: pool.submit(_run, trick, seeds, preset) for trick in tricks or TRICKS}
        for trick, run in runs.items():
            percent, cpu_ms = run.result()
            error = math.sqrt(percent * (100 - percent) / tournaments)
            click.echo(f"{trick:22} {percent:4.1f}% ± {error:.1f}   {cpu_ms:.0f} ms a tournament")
            best = max(best, percent)
    if best > MOST_PERCENT:
        sys.exit(f"A trick won over {MOST_PERCENT}%.")


if __name__ == "__main__":
    main()
