"""`holecard simulate`: what a game is worth to someone who counts, or who does not."""

import contextlib
import dataclasses
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec

from holecard_client.commands.counting_flags import count_flags, named_or_listed, own_chart, read_by
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.counting import counts, report
from holecard_client.counting.findings import Trip, findings, game_in_words
from holecard_client.counting.indices import IndexList
from holecard_client.counting.ramps import Ramp, Spread, read_bets
from holecard_client.counting.simulation import (
    MOST_ROUNDS,
    Game,
    Simulation,
    make_game,
    new_seed,
    play_batches,
    sum_up,
)
from holecard_client.counting.tally import Tally
from holecard_common.commands import INTERRUPTED, Command, echo, room
from holecard_common.flags import Count, FilePath, Money, Number
from holecard_common.processes import WorkerDied, usable_cores
from holecard_common.saving import whole_file
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules
from holecard_protocol.table import MAX_SEATS

_FLAT_ROUNDS = 5_000_000
_COUNTED_ROUNDS = 100_000_000  # bets that vary swing far more
_MONEY = Money(0.01, 10**9)
_COLUMN = 5
_BAR_ROWS = 2


@click.command(
    cls=Command,
    usual="--preset --rule --count --bets --indices --chart --unit --bankroll --hours --seats "
    "--rounds --json --report",
)
@advised_rules
@count_flags
@click.option(
    "--bets",
    default="1",
    metavar="BETS",
    callback=read_by(read_bets),
    help='Units, then COUNT:UNITS steps: "1 +2:4 +4:8". 0 sits out. 1-12 finds the best steps.',
)
@click.option(
    "--indices",
    default="none",
    metavar="LIST",
    callback=read_by(named_or_listed),
    help="none, i18, i18+fab4, auto, or a file such as `holecard indices` prints.",
)
@click.option("--chart", metavar="FILE", help="Play by your own chart.")
@click.option("--unit", type=_MONEY, default=1, metavar="MONEY", help="What one unit is.")
@click.option("--bankroll", type=_MONEY, metavar="MONEY", help="All that you can lose.")
@click.option(
    "--hours", type=Number(0.1, 100_000), default=4, metavar="N", help="Of a trip.  [default: 4]"
)
@click.option(
    "--pace",
    type=Count(1, 10_000),
    default=100,
    metavar="N",
    help="Rounds in an hour.  [default: 100]",
)
@click.option("--seats", type=Count(1, MAX_SEATS), default=1, metavar="N", help="You play last.")
@click.option(
    "--rounds",
    type=Count(1, MOST_ROUNDS),
    metavar="N",
    help="How many to play: 5 million, or 100 million if the bets vary.",
)
@click.option(
    "--seed", type=int, metavar="S", help="Deals the same cards again, on any number of cores."
)
@click.option(
    "--processes", type=Count(1, 1024), metavar="N", help="One for each core, if not set."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, in units.")
@click.option(
    "--report",
    "page",
    type=FilePath(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write an HTML page with plots, and a strategy card to print.",
)
def simulate(
    rules: Rules,
    count: counts.Count,
    decks_left: counts.DecksLeft,
    bets: Ramp | Spread,
    indices: str | IndexList,
    chart: str | None,
    unit: float,
    bankroll: float | None,
    hours: float,
    pace: int,
    seats: int,
    rounds: int | None,
    seed: int | None,
    processes: int | None,
    as_json: bool,
    page: Path | None,
) -> None:
    """Find what a game wins an hour, and how much to bring."""
    if page and not os.access(page if page.exists() else page.parent, os.W_OK):
        raise click.BadParameter(f"{page} cannot be written.", param_hint="--report")
    own = own_chart(chart, rules)
    try:
        game = make_game(rules, own, count, decks_left, indices, seats)
    except OptionError as error:
        raise click.UsageError(str(error)) from None
    is_flat = isinstance(bets, Ramp) and not bets.steps
    rounds = rounds or (_FLAT_ROUNDS if is_flat else _COUNTED_ROUNDS)
    seed = new_seed() if seed is None else seed

    tally = _play(game, bets, rounds, seed, processes or usable_cores())
    if tally.rounds:
        found = sum_up(tally, game, bets, seed, bankroll and bankroll / unit)
        trip = Trip(unit, bankroll, hours, pace)
        echo([_as_json(rules, found)] if as_json else _as_text(game, found, trip))
        if page:
            _write(page, report.render(rules_in_words(rules, counted=True), game, found, trip))
    if tally.rounds < rounds:
        sys.exit(INTERRUPTED)


def _play(game: Game, bets: Ramp | Spread, rounds: int, seed: int, processes: int) -> Tally:
    """All the rounds, or those that were played before Ctrl-C."""
    tally = Tally()
    is_shown = sys.stderr is not None and sys.stderr.isatty()
    try:
        if is_shown:
            _show("0% played. Ctrl-C stops.")
        with contextlib.closing(play_batches(game, rounds, seed, processes)) as batches:
            for batch in batches:
                tally += batch
                if is_shown and tally.rounds < rounds:
                    so_far = sum_up(tally, game, bets, seed, None)
                    _show(
                        f"{tally.rounds / rounds:.0%} played: {so_far.win_per_100:+.3f} units for "
                        f"100 rounds, give or take {so_far.stderr_per_100:.3f}. Ctrl-C stops."
                    )
    except KeyboardInterrupt:
        pass
    except (WorkerDied, OSError) as error:
        raise click.ClickException(f"The simulation could not go on. {error}") from None
    finally:
        if is_shown:
            _show("")
    if tally.rounds < rounds:
        click.echo(f"Stopped after {tally.rounds:,} of {rounds:,} rounds.", err=True)
    return tally


def _show(progress: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    click.echo(f"\r{progress:<{width}.{width}}\r", err=True, nl=False)


def _write(page: Path, html: str) -> None:
    try:
        with whole_file(page, replace=True, private=False) as draft:
            draft.write_text(html, encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write {page}: {error.strerror}.") from None


def _as_json(rules: Rules, found: Simulation) -> str:
    fields = dataclasses.asdict(found)
    del fields["ramp"]
    by_count = {count: each._asdict() for count, each in found.by_count.items()}
    given = {"bets": str(found.ramp), "rules": msgspec.structs.asdict(rules)}
    return json.dumps(fields | {"by_count": by_count} | given)


def _as_text(game: Game, found: Simulation, trip: Trip) -> list[str]:
    about = f"{rules_in_words(game.rules, counted=True)} {game_in_words(game, found)}"
    lines = textwrap.wrap(about, room())
    for term, said in findings(found, trip).items():
        first, *rest = textwrap.wrap(said, room() - 8)
        lines += [click.style(f"{term:<8}", bold=True) + first, *(" " * 8 + line for line in rest)]
    return [*lines, "", *_plot(found)]


def _plot(found: Simulation) -> list[str]:
    """A narrow window leaves out the lowest counts and the highest."""
    surplus = max(len(found.by_count) + 1 - room() // _COLUMN, 0)
    shown = dict(list(found.by_count.items())[surplus // 2 :][: len(found.by_count) - surplus])
    often, edges = zip(*shown.values(), strict=True)
    above_worst = [edge - min(edges) + (max(edges) - min(edges)) / 15 for edge in edges]

    def figures(label: str, texts: Iterable[str]) -> str:
        return click.style(f"{label:<5}", bold=True) + "".join(f"{t:>{_COLUMN}}" for t in texts)

    return [
        *_bars(often, ["blue"] * len(often)),
        figures("Often", (f"{share:.{int(share < 9.95)}f}%" for share in often)),
        *_bars(above_worst, ["green" if edge > 0 else "red" for edge in edges]),
        figures("Edge%", (f"{edge:+.{int(abs(edge) < 9.95)}f}" for edge in edges)),
        figures("Count", map(counts.signed, shown)),
    ]


def _bars(heights: Sequence[float], colours: list[str]) -> list[str]:
    has_blocks = "utf" in (getattr(sys.stdout, "encoding", None) or "").lower()
    blocks = " ▁▂▃▄▅▆▇█" if has_blocks else " __--==##"
    eighths = [round(8 * _BAR_ROWS * height / (max(heights) or 1)) for height in heights]
    return [
        " " * _COLUMN
        + "".join(
            click.style(" " + blocks[min(max(each - 8 * row, 0), 8)] * (_COLUMN - 1), fg=colour)
            for each, colour in zip(eighths, colours, strict=True)
        )
        for row in reversed(range(_BAR_ROWS))
    ]
