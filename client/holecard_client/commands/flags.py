"""The options that every command which opens a console takes."""

import functools
from collections.abc import Callable
from typing import Any

import click

from holecard_protocol.errors import Refusal
from holecard_protocol.text import player_name


def _name(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    try:
        return None if text is None else player_name(text)
    except Refusal as refusal:
        raise click.BadParameter(refusal.message) from None


def console_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes the command `name`, `plain` and `ascii_cards`."""
    options = (
        click.option("--name", metavar="NAME", callback=_name, help="Your name. It is remembered."),
        click.option(
            "--plain", is_flag=True, help="A sentence for each event. Automatic on a pipe."
        ),
        click.option("--ascii", "ascii_cards", is_flag=True, help="Write cards as Ks 10h."),
    )
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)
