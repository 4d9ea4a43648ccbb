"""`holecard-server replay`: deals in, a result for each out."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO

import click
import msgspec

from holecard_protocol.files import decode_text
from holecard_protocol.flags import RulesCommand, rules_flags, version_flag
from holecard_protocol.rules import Rules
from holecard_protocol.text import clean
from holecard_server.engine.replay import BadDeal, replay

_JSON = msgspec.json.Encoder(decimal_format="number")  # a float would round a large net


@click.command("replay", cls=RulesCommand)
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each deal.")
@rules_flags
@version_flag
def replay_command(file: BinaryIO, as_json: bool, rules: Rules) -> None:
    """Play the deals in FILE, one JSON object a line, through the tables' engine.

    FILE may be - for standard input. A deal's own rules override those named here. The exit status
    is 1 if any deal cannot be played.

    \b
    {"cards": "As 9d Kh 5c", "seats": [{"bet": 5, "actions": []}]}
    """
    failed = False
    for number, result in replay_lines(file.read(), rules):
        failed |= "error" in result
        if as_json:
            click.echo(msgspec.json.format(_JSON.encode(result), indent=0))
        else:
            click.echo(f"Line {number}: {_in_words(result)}")
    raise SystemExit(failed)


def replay_lines(data: bytes, rules: Rules) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each deal's line number and result."""
    for number, line in enumerate(decode_text(data).split("\n"), 1):
        if line := line.strip().strip("\ufeff\x1a"):
            try:
                deal = _parse(line)
                if not _is_shoe_record(deal):
                    yield number, replay(deal, rules)
            except BadDeal as bad:
                yield number, {"error": {"code": bad.code, "message": clean(str(bad))}}


def _parse(line: str) -> object:
    try:
        return json.loads(line, parse_float=Decimal)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.lower()} at column {error.colno}"
    except (ValueError, ArithmeticError, RecursionError):
        reason = "a number is too large, or it nests too deeply"
    raise BadDeal("invalid_deal", f"The line is not one JSON object: {reason}.")


def _is_shoe_record(deal: object) -> bool:
    """A hand history has these between its deals, for `holecard verify`."""
    return isinstance(deal, dict) and deal.get("record") == "shoe" and "seats" not in deal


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
