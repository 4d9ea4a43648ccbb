"""`holecard-server replay`: deals in, a result for each out."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import click
import msgspec

from holecard_common.commands import Command
from holecard_common.flags import OpenFile, rules_flags
from holecard_common.lines import json_lines
from holecard_protocol.rules import Rules
from holecard_protocol.text import clean
from holecard_server.engine.replay import BadDeal, replay

_JSON = msgspec.json.Encoder(decimal_format="number")  # a float would round a large net


@click.command("replay", cls=Command)
@click.argument("file", type=OpenFile("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each deal.")
@rules_flags
def replay_command(file: BinaryIO, as_json: bool, rules: Rules) -> None:
    """Play the deals in FILE, one JSON object a line, through the tables' engine.

    FILE may be - for standard input. A deal's own rules override those named here. The exit status
    is 1 if any deal cannot be played.

    \b
    {"cards": "As 9d Kh 5c", "seats": [{"bet": 5, "actions": []}]}
    """
    failed = False
    try:
        for number, result in replay_lines(file, rules):
            failed |= "error" in result
            if as_json:
                click.echo(msgspec.json.format(_JSON.encode(result), indent=0))
            else:
                click.echo(f"Line {number}: {_in_words(result)}")
    except OSError as error:
        raise click.ClickException(f"Cannot read the deals: {error.strerror}.") from None
    raise SystemExit(failed)


def replay_lines(file: BinaryIO, rules: Rules) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each deal's line number and result."""
    for line in json_lines(file):
        try:
            if line.fields is None:
                raise BadDeal("invalid_deal", str(line.fault))
            if not _is_shoe_record(line.fields):
                yield line.number, replay(line.fields, rules)
        except BadDeal as bad:
            yield line.number, {"error": {"code": bad.code, "message": clean(str(bad))}}


def _is_shoe_record(deal: dict[str, Any]) -> bool:
    """A hand history has these between its deals, for `holecard verify`."""
    return deal.get("record") == "shoe" and "seats" not in deal


def _in_words(result: dict[str, Any]) -> str:
    if "error" in result:
        return f"cannot be played ({result['error']['code']}). {result['error']['message']}"
    lines = [f"dealer {' '.join(result['dealer'])}"]
    for number, seat in enumerate(result["seats"], 1):
        hands = ", ".join(f"{' '.join(hand['cards'])} {hand['outcome']}" for hand in seat["hands"])
        lines.append(
            f"  seat {number}: {hands}" + (f"; net {seat['net']:+}" if "net" in seat else "")
        )
    return "\n".join(lines)
