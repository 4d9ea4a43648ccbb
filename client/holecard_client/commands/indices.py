"""`holecard indices`: the counts at which the best move changes."""

import json
import textwrap

import click
import msgspec

from holecard_client.commands.counting_flags import count_flags
from holecard_client.commands.rules import advised_rules, rules_in_words
from holecard_client.counting.correlations import correlations
from holecard_client.counting.counts import Count, DecksLeft, signed
from holecard_client.counting.findings import count_in_words
from holecard_client.counting.index_finder import Found, find_indices
from holecard_common.commands import Command, room
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules


@click.command(cls=Command)
@advised_rules
@count_flags
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def indices(rules: Rules, count: Count, decks_left: DecksLeft, as_json: bool) -> None:
    """Work out the index numbers for some rules and a count.

    Keep the lines that you mean to learn in a file, and give it to --indices.
    """
    try:
        found = find_indices(rules, count, decks_left)
    except OptionError as error:
        raise click.UsageError(str(error)) from None
    betting, insurance = correlations(rules, count)
    if as_json:
        plays = [
            {
                "hand": i.hand,
                "up": i.up_card,
                "move": i.move,
                "at": i.at,
                "worth": round(r.worth, 5),
            }
            for r in found.ranked
            for i in [r.index]
        ]
        report = {
            "insurance_at": found.insurance_at,
            "indices": plays,
            "betting_correlation": round(betting, 4),
            "insurance_correlation": round(insurance, 4),
            "rules": msgspec.structs.asdict(rules),
        }
        click.echo(json.dumps(report))
        return
    remarks = [
        rules_in_words(rules, counted=True),
        f"{count_in_words(count, decks_left, rules.decks)}. Under these rules its "
        f"betting correlation is {betting:.2f} and its insurance correlation {insurance:.2f}.",
        "Make each move at that count or more, and not below it. Beside it is about what it adds "
        "to 100 rounds, in units, if you spread from 1 to 12.",
    ]
    heading = [f"# {line}" for remark in remarks for line in textwrap.wrap(remark, room() - 2)]
    click.echo("\n".join([*heading, *_listed(found)]))


def _listed(found: Found) -> list[str]:
    worths = {str(each.index): each.worth for each in found.ranked}
    if found.insurance_at is not None:
        worths[f"insurance {signed(found.insurance_at)}"] = found.insurance_worth
    return [f"{line:<28}# {worths[line]:.4f}" for line in sorted(worths, key=lambda k: -worths[k])]
