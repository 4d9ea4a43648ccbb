"""A simulation in words, for the terminal and the report alike."""

import math
from typing import NamedTuple

from holecard_client.counting.counts import COUNTS, Count, DecksLeft, signed
from holecard_client.counting.simulation import Game, Simulation

ACCEPTED_RISK = 0.05
_JUDGED = {"exact": "exact decks", "half": "half decks", "whole": "whole decks"}


class Trip(NamedTuple):
    """What turns units and rounds into money and hours."""

    unit: float
    bankroll: float | None
    hours: float
    rounds_an_hour: int

    @property
    def rounds(self) -> float:
        return self.hours * self.rounds_an_hour


def count_in_words(count: Count, decks_left: DecksLeft, decks: int) -> str:
    name = count.name if count in COUNTS.values() else f"Tags {count.tags_in_words}"
    if count.is_balanced:
        return f"{name}, by the true count in {_JUDGED[decks_left]}"
    return f"{name}, by the running count from {signed(count.start(decks))}"


def game_in_words(game: Game, found: Simulation) -> str:
    indices = len(game.indices.plays) + (game.indices.insurance_at is not None)
    return (
        f"{count_in_words(game.count, game.decks_left, game.rules.decks)}; "
        f"{indices or 'no'} {'index' if indices == 1 else 'indices'}; "
        f"{game.seats} seat{'s' * (game.seats > 1)}. "
        f"{found.rounds:,} round{'s' * (found.rounds > 1)} from seed {found.seed}."
    )


def money(amount: float, sign: str = "") -> str:
    """To three figures, or to the whole number."""
    places = 0 if abs(amount) >= 100 else 1 if abs(amount) >= 10 else 2
    return f"{amount:{sign},.{places}f}"


def findings(found: Simulation, trip: Trip) -> dict[str, str]:
    """By term: its figure, and what it means. Amounts are in money, or in units if a unit is 1."""
    if not found.average_bet:
        return {"Bets": f"{found.ramp}. No round was bet on: the count never got so high."}
    unit = trip.unit
    units = " units" if unit == 1 else ""
    hour = found.risk.mean * trip.rounds_an_hour * unit
    swing = found.sd_per_round * unit
    bets = f"{found.average_bet:.3g} unit{'s' * (found.average_bet != 1)}"
    bets += f" of {unit:,.10g}" * (unit != 1)
    said = {
        "Bets": f"{found.ramp}, or on average {bets}" if found.ramp.steps else f"always {bets}",
        "Win": f"{money(found.win_per_100 * unit, '+')}{units} for 100 rounds, give or take a "
        f"standard error of {money(found.stderr_per_100 * unit)}",
        "An hour": f"{money(hour, '+')}{units}, at {trip.rounds_an_hour:,} rounds an hour",
        "Swing": f"{money(swing)}{units} a round and "
        f"{money(swing * math.sqrt(trip.rounds_an_hour))} an hour: the standard deviation",
    }
    if found.n0:
        said["N0"] = (
            f"{found.n0:,.0f} rounds until the expected {'win' if found.score > 0 else 'loss'} "
            "is one standard deviation"
        )
        said["SCORE"] = (
            f"{found.score:,.1f}: the win for 100 rounds, on a bankroll of 10,000 bet at its best"
            if found.score > 0
            else "none: it compares games that win"
        )
    said |= {"Ruin": _ruin(found, trip, units)} | _trip(found, trip, units)
    if abs(found.win_per_100) < 2 * found.stderr_per_100:
        said["Beware"] = "these rounds are too few to tell whether the game wins or loses"
    return said


def _ruin(found: Simulation, trip: Trip, units: str) -> str:
    if found.win_per_100 <= 0:
        return "certain in the long run, on any bankroll: this game loses"
    needed = f"{money(found.risk.bankroll_for(ACCEPTED_RISK) * trip.unit)}{units}"
    if trip.bankroll is None or found.ruin_percent is None:
        return f"a bankroll of {needed} has a {ACCEPTED_RISK:.0%} risk of ever being lost"
    return (
        f"{found.ruin_percent:.1f}% risk of ever losing all {trip.bankroll:,.10g}; "
        f"with {needed} it is {ACCEPTED_RISK:.0%}"
    )


def _trip(found: Simulation, trip: Trip, units: str) -> dict[str, str]:
    risk = found.risk
    low, high = (money(risk.net_after(trip.rounds, p) * trip.unit, "+") for p in (0.05, 0.95))
    hours = f"{trip.hours:,g} hour{'s' * (trip.hours != 1)}"
    bring = math.ceil(risk.bankroll_for(ACCEPTED_RISK, trip.rounds)) * trip.unit
    amount = "1 unit" if units and bring == 1 else f"{bring:,.15g}{units}"
    said = f"{amount}, for a {ACCEPTED_RISK:.0%} risk of running out on the trip"
    if trip.bankroll is not None:
        ruin = risk.ruin(trip.bankroll / trip.unit, trip.rounds)
        said += f"; with {trip.bankroll:,.10g}, {ruin:.1%}"
    return {"Trip": f"{low} to {high}{units} after {hours}, 9 times in 10", "Bring": said}
