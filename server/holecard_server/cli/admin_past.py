"""`admin hands` and `admin chat`: what happened, for settling a dispute or a complaint."""

import json
from collections.abc import Iterator
from typing import Any

import click

from holecard_common.flags import Duration
from holecard_protocol.requests import LONGEST_BAN_S
from holecard_server.cli.admin import ask, json_flag, name_argument, show_rows, subcommand
from holecard_server.cli.admin_link import Target


@subcommand
@click.option("--player", default="", metavar="NAME", help="By their name then, or their name now.")
@click.option("--table", default="", metavar="CODE", help="A table's code, or a tournament's.")
@click.option(
    "--since",
    type=Duration(0, LONGEST_BAN_S, min_open=True),
    help="How far back, such as 30m or 1d. Default: all that is kept.",
)
def hands(target: Target, player: str, table: str, since: float | None) -> None:
    """Print settled rounds as a hand history, which `replay` and `holecard verify` take."""
    if not (player.strip() or table.strip()):
        raise click.UsageError("Give --player NAME or --table CODE.")
    rounds: list[tuple[str, str]] = []
    shoes: dict[str, None] = {}
    damaged = False
    for line in _lines(target, player, table, since):
        if "seats" in line:
            rounds.append((line["time"], json.dumps(line)))
        elif "record" in line:
            shoes[json.dumps(line)] = None  # two pages may both have it
        else:
            damaged = True
    rounds.sort(key=lambda each: each[0])
    for text in [*(text for _, text in rounds), *shoes]:
        click.echo(text)
    if damaged:
        raise click.ClickException("Some rounds or shoes are damaged in the store, and left out.")
    if not rounds:
        click.echo("The hand log has no such round.", err=True)


def _lines(
    target: Target, player: str, table: str, since: float | None
) -> Iterator[dict[str, Any]]:
    start = "0 0"
    while start:
        place = [*map(int, start.split())]
        page = ask(target, "hands", player, table=table, for_s=since, start=place)
        yield from page.rows
        start = page.message


@subcommand
@name_argument("who")
@json_flag
def chat(target: Target, who: str, as_json: bool) -> None:
    """Show recent chat. WHO is a name, a table's or a tournament's code, or lobby."""
    show_rows(target, "chat", as_json, who, none="No recent chat has that name or code.")
