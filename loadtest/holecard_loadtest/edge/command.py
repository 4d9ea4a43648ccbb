"""`holecard-loadtest simulate`: measure the house edge by playing through the engine."""

import contextlib
import json
import secrets
import sys

import click
import msgspec

from holecard_client.commands.rules import rules_in_words
from holecard_client.odds import Odds, house_edge
from holecard_common.commands import INTERRUPTED, Command
from holecard_common.flags import Count, rules_flags
from holecard_common.processes import WorkerDied, usable_cores
from holecard_loadtest.edge.simulation import Nets, play_batches
from holecard_protocol.rules import Rules


@click.command(cls=Command)
@click.option(
    "--rounds",
    type=Count(1, 10**12),
    default=1_000_000,
    show_default=True,
    metavar="N",
    help="How many rounds to play.",
)
@click.option(
    "--seed", type=int, metavar="S", help="Deals the same cards again, on any number of cores."
)
@click.option(
    "--processes",
    type=Count(1, 1024),
    metavar="N",
    help="How many processes play.  [default: one for each core]",
)
@rules_flags
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def simulate(
    rules: Rules, rounds: int, seed: int | None, processes: int | None, as_json: bool
) -> None:
    """Play the best moves through the engine, and compare the edge with `holecard odds`."""
    seed = secrets.randbelow(10**9) if seed is None else seed
    nets = Nets()
    try:
        odds = house_edge(rules)
        with (
            contextlib.closing(
                play_batches(rules, rounds, seed, processes or usable_cores())
            ) as batches,
            click.progressbar(
                length=rounds, label="Playing", file=sys.stderr, hidden=not sys.stderr.isatty()
            ) as bar,
        ):
            for batch in batches:
                nets.update(batch)
                bar.update(batch.rounds)
    except KeyboardInterrupt:
        click.echo(f"Stopped after {nets.rounds:,} of {rounds:,} rounds.", err=True)
    except (WorkerDied, OSError) as error:
        raise click.ClickException(f"The simulation could not go on. {error}") from None
    if nets:
        click.echo((_as_json if as_json else _as_text)(rules, seed, nets, odds))
    if nets.rounds < rounds:
        sys.exit(INTERRUPTED)


def _as_json(rules: Rules, seed: int, nets: Nets, odds: Odds) -> str:
    return json.dumps(
        {
            "rounds": nets.rounds,
            "edge_percent": nets.edge_percent,
            "stderr_percent": nets.stderr_percent,
            "calculated_percent": round(odds.edge_percent, 6),
            "seed": seed,
            "rules": msgspec.structs.asdict(rules),
        }
    )


def _as_text(rules: Rules, seed: int, nets: Nets, odds: Odds) -> str:
    simulated = f"{nets.edge_percent:.3f}%"
    calculated = f"{odds.edge_percent:.3f}%" + (" (estimate)" if odds.estimate else "")
    if nets.stderr_percent:
        apart = abs(nets.edge_percent - odds.edge_percent) / nets.stderr_percent
        simulated += f", with a standard error of {nets.stderr_percent:.3f}"
        calculated += f", which is {apart:.1f} standard errors away"
    lines = [
        rules_in_words(rules),
        f"Rounds:          {nets.rounds:,}, from seed {seed}",
        f"House edge:      {simulated}",
        f"Calculated edge: {calculated}",
    ]
    if rules.penetration:
        lines.append("The calculator shuffles every round. To match it, add --rule penetration=0.")
    return "\n".join(lines)
