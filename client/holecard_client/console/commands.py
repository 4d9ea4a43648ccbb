"""The slash commands. Help and completion are made from their declarations."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

import msgspec

from holecard_client import Refused
from holecard_client.console.entry import Answer, Command
from holecard_client.console.form import Form
from holecard_client.console.pages import (
    LEARN,
    Page,
    Term,
    history_page,
    round_lines,
    rules_page,
    standings_page,
)
from holecard_client.console.table import Table
from holecard_client.console.visit import Visit
from holecard_protocol.options import OptionError, nearest
from holecard_protocol.table import MAX_SEATS, TableSettings
from holecard_protocol.text import clean, name_key

Scope = Literal["anywhere", "lobby", "table", "host", "server"]
Handler = Callable[[Visit, str], Awaitable[None]]

_ELSEWHERE: dict[Scope, str] = {
    "lobby": "is for the lobby. /lobby takes you there",
    "table": "is for when you are at a table",
    "host": "is for the table's host",
    "server": "is for whoever runs `holecard host`",
}
_HEADINGS: dict[Scope, str] = {
    "table": "At a table",
    "host": "For the table's host",
    "lobby": "In the lobby",
    "anywhere": "Anywhere",
    "server": "For whoever runs the server",
}


@dataclass(frozen=True)
class Slash:
    name: str
    takes: str  # in brackets if it may be left out
    scope: Scope
    about: str
    run: Handler

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.takes}".strip()


COMMANDS: dict[str, Slash] = {}
_ALIASES = {"leave": "lobby", "exit": "quit", "find": "tables", "?": "help", "": "help"}


def _command(usage: str, scope: Scope, about: str) -> Callable[[Handler], Handler]:
    def declare(run: Handler) -> Handler:
        name, _, takes = usage.partition(" ")
        COMMANDS[name] = Slash(name, takes, scope, about, run)
        return run

    return declare


def available(visit: Visit) -> list[Slash]:
    scopes = {
        "anywhere": True,
        "lobby": not visit.table,
        "table": visit.table,
        "host": visit.table and visit.table.hosting,
        "server": visit.venue.issue_token,
    }
    return [slash for slash in COMMANDS.values() if scopes[slash.scope]]


async def run(visit: Visit, command: Command) -> None:
    """Raises `HolecardError` with a sentence for the player."""
    slash = COMMANDS.get(_ALIASES.get(command.name, command.name))
    if not slash:
        guess = nearest(f"/{command.name}", [f"/{slash.name}" for slash in available(visit)])
        raise _mistake(f"There is no /{command.name:.30}.{guess or ' /help lists the commands.'}")
    if slash not in available(visit):
        raise _mistake(f"/{slash.name} {_ELSEWHERE[slash.scope]}.")
    missing = slash.takes[:1].isalpha() and not command.argument
    if missing or (command.argument and not slash.takes):
        raise _mistake(f"Write it as {slash.usage}")
    await slash.run(visit, command.argument)


def completions(visit: Visit, text: str) -> list[str]:
    """The whole lines that `text`, which starts with a slash, could grow into."""
    name, space, argument = text[1:].partition(" ")
    slashes = [slash for slash in available(visit) if slash.name.startswith(name.lower())]
    if not space:
        return [f"/{slash.name}{' ' * bool(slash.takes)}" for slash in slashes]
    takes = next((slash.takes for slash in slashes if slash.name == name.lower()), "")
    seats = visit.table.view.occupied() if visit.table else []
    words = {
        "NAME": [seat.player.name for seat in seats if seat.player.id != visit.client.player_id],
        "CODE": [table.code for table in visit.lobby.tables],
        "[off]": ["off"],
        "[MODE]": ["free", "credits"],
    }.get(takes, [])
    return [f"/{name} {clean(w)}" for w in words if name_key(w).startswith(name_key(argument))]


def suggestion(visit: Visit, text: str) -> str:
    """What the command being typed does, or what it could become."""
    name, space, _ = text[1:].lower().partition(" ")
    slashes = [slash for slash in available(visit) if slash.name.startswith(name)]
    exact = [slash for slash in slashes if slash.name == name]
    if exact or (len(slashes) == 1 and not space):
        return f"{(exact or slashes)[0].usage}   {(exact or slashes)[0].about}"
    return "" if space else " ".join(f"/{slash.name}" for slash in slashes)


def _mistake(message: str) -> Refused:
    return Refused("bad_message", message)


def _table(visit: Visit) -> Table:
    assert visit.table
    return visit.table


def _number(text: str, low: int, high: int, what: str) -> int:
    digits = text.removeprefix("$").replace(",", "")
    if not re.fullmatch("[0-9]{1,15}", digits) or not low <= int(digits) <= high:
        raise _mistake(f"{what} is a whole number from {low:,} to {high:,}.")
    return int(digits)


# At a table


@_command("hint", "table", "The best move, and why. ? does the same.")
async def _hint(visit: Visit, _: str) -> None:
    await visit.give_hint()


@_command("say TEXT", "table", "Chat, even if the text looks like a move.")
async def _say(visit: Visit, text: str) -> None:
    await visit.client.say(text)


@_command("last [ROUND]", "table", "Every hand of the last round, or of an earlier one.")
async def _last(visit: Visit, number: str) -> None:
    table = _table(visit)
    if not table.rounds:
        raise _mistake("No round has ended since you came.")
    first, last = table.rounds[0].round, table.rounds[-1].round
    wanted = _number(number, first, last, "The round") if number else last
    view = next((view for view in table.rounds if view.round == wanted), None)
    if not view:
        raise _mistake(f"You did not see round {wanted} end.")
    visit.display.show(Page(f"Round {wanted}", round_lines(view, table.me)))


@_command("history", "table", "Your hands at this table, the latest first.")
async def _history(visit: Visit, _: str) -> None:
    table = _table(visit)
    visit.display.show(history_page(table.rounds, table.me, visit.hands_file))


@_command("standings", "table", "Who is up and who is down.")
async def _standings(visit: Visit, _: str) -> None:
    players = await visit.client.standings()
    visit.display.show(standings_page("Standings", players, visit.client.player_id))


@_command("out", "table", "Keep your seat, but sit out.")
async def _out(visit: Visit, _: str) -> None:
    await visit.client.sit_out()


@_command("in", "table", "Be dealt in again.")
async def _in(visit: Visit, _: str) -> None:
    await visit.client.sit_out(False)


@_command("rebuy", "table", "Start again when you cannot make the minimum bet.")
async def _rebuy(visit: Visit, _: str) -> None:
    await visit.client.rebuy()


@_command("sit", "table", "Take a seat at the table that you are watching.")
async def _sit(visit: Visit, _: str) -> None:
    if _table(visit).seat:
        raise _mistake("You have a seat already. /out sits you out.")
    await visit.client.join(_table(visit).view.code)


@_command("lobby", "table", "Leave the table. Your credits wait for you there.")
async def _lobby(visit: Visit, _: str) -> None:
    await visit.client.leave()


# For the table's host


@_command("bots COUNT", "host", "Fill seats with house bots. 0 sends them away.")
async def _bots(visit: Visit, count: str) -> None:
    await visit.client.set_bots(_number(count, 0, MAX_SEATS - 1, "The number of bots"))


@_command("pause", "host", "Stop the game and its clocks.")
async def _pause(visit: Visit, _: str) -> None:
    await visit.client.pause()


@_command("resume", "host", "Go on after a pause.")
async def _resume(visit: Visit, _: str) -> None:
    await visit.client.pause(False)


@_command("min BET", "host", "Change the minimum bet, between rounds.")
async def _min(visit: Visit, bet: str) -> None:
    await visit.client.set_minimum(_number(bet, 1, 10**12, "The minimum bet"))


@_command("mute NAME", "host", "Stop someone's chat.")
async def _mute(visit: Visit, name: str) -> None:
    await visit.client.mute(name)


@_command("unmute NAME", "host", "Let them chat again.")
async def _unmute(visit: Visit, name: str) -> None:
    await visit.client.mute(name, False)


@_command("kick NAME", "host", "Remove someone from the table.")
async def _kick(visit: Visit, name: str) -> None:
    await visit.client.kick(name)


@_command("host NAME", "host", "Hand the table over to another player.")
async def _host(visit: Visit, name: str) -> None:
    await visit.client.hand_over(name)


@_command("close", "host", "Close Table: end it after this round, with final standings.")
async def _close(visit: Visit, _: str) -> None:
    visit.display.confirm("Close the table for everyone?", visit.client.close_table)


# In the lobby


@_command("tables [WORDS]", "lobby", "List tables by name, and by: free, credits, open.")
async def _tables(visit: Visit, words: str) -> None:
    visit.lobby.search(words)
    await visit.lobby.refresh(visit.client)
    visit.display.show_lobby()


@_command("next", "lobby", "The next page of tables.")
async def _next(visit: Visit, _: str) -> None:
    visit.lobby.move(visit.lobby.page_size)
    await _tables(visit, visit.lobby.filter)


@_command("back", "lobby", "The page before.")
async def _back(visit: Visit, _: str) -> None:
    visit.lobby.move(-visit.lobby.page_size)
    await _tables(visit, visit.lobby.filter)


@_command("quick [MODE]", "lobby", "Sit at any table with room. MODE: free or credits.")
async def _quick(visit: Visit, mode: str) -> None:
    if mode.lower() not in ("", "free", "credits"):
        raise _mistake("Write it as /quick, /quick free or /quick credits")
    await visit.client.quick_join("free" if mode.lower() == "free" else "credits" if mode else None)


@_command("create [OPTIONS]", "lobby", "Set up a table, or say it all: /create Ours decks=2")
async def _create(visit: Visit, options: str) -> None:
    name = f"{visit.client.name}'s table"
    form = Form(name, visit.venue.rules, visit.home.recall().last_rules())
    if visit.venue.rules.second_chances:
        form.values["mode"] = "free"
    if not options:
        visit.display.set_up(form)
        return
    try:
        form.fill(options)
    except OptionError as error:
        raise _mistake(str(error)) from None
    await create(visit, form)


async def create(visit: Visit, form: Form) -> None:
    try:
        settings, rules = form.settings(), form.rules()
    except OptionError as error:
        raise _mistake(str(error)) from None
    await visit.client.create(settings, rules)
    visit.home.remember(rules=msgspec.structs.asdict(rules))


@_command("solo", "lobby", "Play by yourself, with no bets and no clock.")
async def _solo(visit: Visit, _: str) -> None:
    await solo(visit)


async def solo(visit: Visit) -> None:
    settings = TableSettings(name="Solo", listed=False, decision_s=0)
    await visit.client.create(settings, visit.venue.rules)
    if visit.table and (question := visit.table.question):
        await visit.answer(Answer(question.asked, "ready"))


@_command("join CODE", "lobby", "Sit at the table with this code.")
async def join(visit: Visit, code: str) -> None:
    try:
        await visit.client.join(code)
    except Refused as refused:
        if refused.code != "table_full":
            raise
        raise _mistake(f"That table is full. /watch {code.upper()} lets you look on.") from None


@_command("watch CODE", "lobby", "Look on without a seat.")
async def watch(visit: Visit, code: str) -> None:
    await visit.client.join(code, watch=True)


# Anywhere


@_command("rules", "anywhere", "This table's rules, and their house edge.")
async def _rules(visit: Visit, _: str) -> None:
    table = visit.table.view if visit.table else visit.lobby.chosen
    if not table:
        raise _mistake("There is no table in view. /learn has the rules of the game.")
    visit.display.show(rules_page(table.settings, table.rules))


@_command("learn [off]", "anywhere", "The game in one screen, then a hint on every turn.")
async def _learn(visit: Visit, off: str) -> None:
    visit.learning = off.lower() not in ("off", "no", "stop")
    if not visit.learning:
        visit.display.tell("Hints are off. ? still gives one.")
        return
    visit.display.show(LEARN)
    if visit.table and visit.table.question and visit.table.view.phase == "playing":
        await visit.give_hint()


@_command("help", "anywhere", "This page.")
async def _help(visit: Visit, _: str) -> None:
    body: list[str | Term] = [
        ("h s d p r", "Hit, stand, double, split, surrender. Then Enter."),
        ("25, min, half, all", "A bet. Enter alone repeats your last one."),
        ("y n", "Take or refuse an offer."),
        ("Anything else", "Chat. The word left of > says what Enter will do."),
        ("Esc, Up", "Set the line aside, and bring it back."),
        ("Tab, PgUp", "Complete a command. Read earlier chat."),
        ("Ctrl-C", "Clear the line, or leave."),
    ]
    for scope, heading in _HEADINGS.items():
        if scope != "server" or visit.venue.issue_token:
            body += ["", heading]
            body += [(s.usage, s.about) for s in COMMANDS.values() if s.scope == scope]
    visit.display.show(Page("Help", body))


@_command("quit", "anywhere", "Leave Holecard.")
async def _quit(visit: Visit, _: str) -> None:
    if visit.venue.issue_token:
        visit.display.confirm(quit_question(visit), visit.quit)
    else:
        await visit.quit()


def quit_question(visit: Visit) -> str:
    if visit.venue.issue_token:
        return "You run this server: quitting stops the game for everyone. Quit?"
    return "Leave the table and quit?" if visit.table else "Quit Holecard?"


# For whoever runs the server


@_command("invite", "server", "What friends type to get here.")
async def _invite(visit: Visit, _: str) -> None:
    opening, *commands = visit.venue.invitations
    table = f" --table {visit.table.view.code}" if visit.table else ""
    lines = [[("strong", f"    {command}{table}")] for command in commands]
    visit.display.show(Page("Invite friends", [opening, "", *lines]))


@_command("token NAME", "server", "A fresh token, for a friend whose name is taken.")
async def _token(visit: Visit, name: str) -> None:
    assert visit.venue.issue_token
    if name_key(name) == name_key(visit.client.name):
        raise _mistake("That is your own name, and this console holds its token.")
    token = await visit.venue.issue_token(name)
    use = f"Give this to {name} alone. Their console asks for it, and the old one stops working."
    visit.display.show(Page(f"A fresh token for {name}", [use, "", [("strong", f"    {token}")]]))
