"""How a command is declared, found and completed."""

import difflib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from holecard_client import Refused
from holecard_client.console.controller import Controller
from holecard_client.console.input.intents import Command, may_answer
from holecard_client.console.lobby.form import Form
from holecard_client.console.table.model import Table
from holecard_client.console.table.status import leaving_warning
from holecard_common.typed.numerals import NumeralError, read_amount
from holecard_common.typed.options import QUOTES, unquoted
from holecard_protocol.options import OptionError
from holecard_protocol.text import clean, name_key

Scope = Literal["anywhere", "lobby", "table", "host", "tournament", "solo", "server"]
Handler = Callable[[Controller, str], Awaitable[None]]

_ELSEWHERE: dict[Scope, str] = {
    "lobby": "is for the lobby. /lobby takes you there",
    "table": "is for when you are at a table",
    "host": "is for the table's host",
    "tournament": "is for when you are in a tournament",
    "solo": "is for the solo game that `holecard` starts by itself",
    "server": "is for whoever runs `holecard host`",
}
HEADINGS: dict[Scope, str] = {
    "table": "At a table",
    "solo": "In a solo game",
    "host": "For the table's host",
    "tournament": "In a tournament",
    "lobby": "In the lobby",
    "anywhere": "Anywhere",
    "server": "For whoever runs the server",
}


@dataclass(frozen=True)
class SlashCommand:
    name: str
    takes: str  # in brackets if it may be left out
    scope: Scope
    about: str
    run: Handler
    words: Sequence[str]

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.takes}".strip()


_DECLARED: list[SlashCommand] = []  # a name may have one for each scope
_ALIASES: dict[str, str] = {}


def command(
    usage: str, scope: Scope, about: str, *, also: Sequence[str] = (), words: Sequence[str] = ()
) -> Callable[[Handler], Handler]:
    """Declares a command, for the input line, Tab and `/help`.

    `usage` is its name and what it takes, such as `last [ROUND]`. `also` has other names for it.
    Tab completes its argument from `words`, or with a player for `NAME` and a table for `CODE`.
    """

    def declare(run: Handler) -> Handler:
        name, _, takes = usage.partition(" ")
        _DECLARED.append(SlashCommand(name, takes, scope, about, run, words))
        _ALIASES.update(dict.fromkeys(also, name))
        return run

    return declare


def declared() -> list[SlashCommand]:
    return sorted(_DECLARED, key=lambda slash: slash.scope == "tournament")


def _by_name(controller: Controller) -> dict[str, SlashCommand]:
    """Of those with one name: one that can be used here, and a tournament's if one is in view."""
    scopes = _scopes(controller)
    in_view = controller.tournaments.in_view is not None

    def fit(slash: SlashCommand) -> tuple[bool, bool]:
        return bool(scopes[slash.scope]), (slash.scope == "tournament") == in_view

    best: dict[str, SlashCommand] = {}
    for slash in _DECLARED:
        best[slash.name] = max(best.get(slash.name, slash), slash, key=fit)
    return best


def available(controller: Controller) -> list[SlashCommand]:
    scopes = _scopes(controller)
    slashes = _by_name(controller).values()
    return [s for scope in HEADINGS for s in slashes if s.scope == scope and scopes[scope]]


def _scopes(controller: Controller) -> dict[Scope, object]:
    return {
        "anywhere": True,
        "lobby": not controller.table,
        "table": controller.table,
        "host": controller.table and controller.table.in_charge,
        "tournament": controller.tournaments.in_view or controller.tournaments.own,
        "solo": controller.launch.bankroll,
        "server": controller.launch.issue_token,
    }


async def run(controller: Controller, typed: Command) -> None:
    """Raises `HolecardError` with a sentence for the player."""
    slash = _by_name(controller).get(_ALIASES.get(typed.name, typed.name))
    if not slash:
        raise mistake(f"There is no /{typed.name:.30}. {_instead(typed.name)}")
    if slash not in available(controller):
        raise mistake(f"/{slash.name} {_ELSEWHERE[slash.scope]}.")
    missing = slash.takes[:1].isalpha() and not typed.argument
    if missing or (typed.argument and not slash.takes):
        raise mistake(f"Write it as {slash.usage}")
    try:
        await _run(slash, controller, typed.argument)
    except Refused as refused:
        if (
            refused.code == "no_such_player" and slash.takes == "NAME" and slash.scope != "server"
        ):  # seats shorten long names
            raise mistake(f"{refused} Tab completes a name.") from None
        raise


async def _run(slash: SlashCommand, controller: Controller, argument: str) -> None:
    """Quotes are optional. Some names have their own, so a name is first tried as it was typed."""
    try:
        await slash.run(controller, unquoted(argument) if slash.takes == "CODE" else argument)
    except Refused as refused:
        bare = unquoted(argument.removeprefix("@"))
        if refused.code != "no_such_player" or bare == argument:
            raise
        await slash.run(controller, bare)


def _instead(name: str) -> str:
    if name == "bet" or may_answer(name):
        return "Moves and bets take no slash."
    names = [slash.name for slash in declared()]
    close = difflib.get_close_matches(name[:30], names, n=1, cutoff=0.7)
    close = close or [other for other in names if other.startswith(name)]
    return f"Did you mean /{close[0]}?" if close else "/help lists the commands."


def completions(controller: Controller, text: str) -> list[str]:
    """The whole lines that `text`, which starts with a slash, could grow into."""
    name, space, argument = text[1:].partition(" ")
    slashes = [slash for slash in available(controller) if slash.name.startswith(name.lower())]
    if not space:
        return [f"/{slash.name}{' ' * bool(slash.takes)}" for slash in slashes]
    slash = next((slash for slash in slashes if slash.name == name.lower()), None)
    if not slash:
        return []
    seats = controller.table.view.occupied() if controller.table else []
    me = controller.client.player_id
    tournaments = controller.tournaments
    names = [seat.player.name for seat in seats if seat.player.id != me]
    if slash.scope == "tournament" and (room := tournaments.in_view or tournaments.own):
        names = [e.name for e in room.tournament.entrants if e.name != controller.client.name]
    elif not controller.table:
        names = [
            p.name for p in controller.lounge.people.people if p.name != controller.client.name
        ]
    words = {
        "NAME": names,
        "CODE": [table.code for table in controller.lobby.tables],
    }.get(slash.takes, slash.words)
    starts = (name_key(argument), name_key(argument.lstrip(f"@{QUOTES}")))
    return [f"/{name} {clean(word)}" for word in words if name_key(word).startswith(starts)]


def suggestion(controller: Controller, text: str) -> str:
    """What the command being typed does, or what it could become."""
    name, space, _ = text[1:].lower().partition(" ")
    slashes = [slash for slash in available(controller) if slash.name.startswith(name)]
    exact = [slash for slash in slashes if slash.name == name]
    if exact or (len(slashes) == 1 and not space):
        return f"{(exact or slashes)[0].usage}   {(exact or slashes)[0].about}"
    return "" if space else " ".join(f"/{slash.name}" for slash in slashes)


def mistake(message: str) -> Refused:
    return Refused("bad_message", message)


async def leave_table(controller: Controller, go: Callable[[], Awaitable[None]]) -> None:
    """Do something that gives up your seat, asking first if you have credits at stake."""
    if warning := leaving_warning(controller.table):
        controller.display.confirm(f"{warning}Leave the table?", go)
    else:
        await go()


async def set_up(
    controller: Controller, form: Form, line: str, create: Callable[[], Awaitable[None]]
) -> None:
    """Show the form or, given a line that fills it in, create what it describes."""
    if not line:
        controller.display.set_up(form)
        return
    try:
        advice = form.fill(line)
    except OptionError as error:
        raise mistake(str(error)) from None
    await create()
    if advice:
        controller.display.tell(advice)


def table_of(controller: Controller) -> Table:
    assert controller.table
    return controller.table


def whole_number(text: str, low: int, high: int, what: str) -> int:
    limits = f"{what} is a whole number from {low:,} to {high:,}."
    try:
        number = read_amount(text)
    except NumeralError as error:
        raise mistake(f"{limits} {error}") from None
    if not low <= number <= high:
        raise mistake(limits)
    return number
