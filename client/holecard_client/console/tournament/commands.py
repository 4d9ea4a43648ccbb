"""Commands that open, enter, host and follow tournaments."""

from functools import partial

import msgspec

from holecard_client import Refused, replies
from holecard_client.console.catalogue import (
    command,
    leave_table,
    mistake,
    set_up,
    whole_number,
)
from holecard_client.console.controller import Controller
from holecard_client.console.input.intents import fold
from holecard_client.console.table.narration import Note
from holecard_client.console.tournament.form import TournamentForm
from holecard_client.console.tournament.pages import results_page, tournament_page
from holecard_client.console.tournament.room import Room
from holecard_client.following import is_running
from holecard_common.typed.options import unquoted
from holecard_protocol.options import OptionError
from holecard_protocol.requests import PAGE_PLAYERS, PAGE_TABLES
from holecard_protocol.text import read_code
from holecard_protocol.tournament import tournament_of

_RESULT_PAGES = 34  # the server lists no further back
_MOST_ENTRANTS = 10_000  # that are fetched for one page, whatever the server claims


@command("tournament [OPTIONS]", "lobby", "Open a tournament: /tournament Friday hands=6 bots=3")
async def _tournament(controller: Controller, options: str) -> None:
    tournaments = controller.tournaments
    if tournaments.own and tournaments.still_in:
        tournaments.show(tournaments.own)
        if options:
            raise mistake(f"You are in {tournaments.own.name}. /withdraw gives up your place.")
        return
    name = f"{controller.client.name}'s tournament"
    form = TournamentForm(name, controller.launch.rules, controller.files.recall().last_rules())
    await set_up(controller, form, options, lambda: open_tournament(controller, form))


async def open_tournament(controller: Controller, form: TournamentForm) -> None:
    try:
        settings = form.tournament()
        rules = form.rules()
        starts_in_s = form.starts_in_s()
    except OptionError as error:
        raise mistake(str(error)) from None
    await controller.client.create_tournament(settings, rules, starts_in_s=starts_in_s)
    _go_to_room(controller)
    controller.files.remember(rules=msgspec.structs.asdict(rules))


async def _enter(controller: Controller, code: str, *, watch: bool) -> None:
    """One that has started can only be looked at, unless you are in it."""
    if watch:
        await controller.tournaments.look_at(code)
        return
    try:
        await controller.client.enter(code)
    except Refused as refused:
        if refused.code != "not_now" or controller.tournaments.still_in:
            raise
        await controller.tournaments.look_at(code)
        controller.display.tell(str(refused))
    else:
        _go_to_room(controller)


def _go_to_room(controller: Controller) -> None:
    controller.follow_tournament()
    controller.catch_up()
    controller.tournaments.show(controller.tournaments.own)


@command("rematch", "anywhere", "Play your last tournament again, and invite the others.")
async def _rematch(controller: Controller, _: str) -> None:
    controller.catch_up()
    client = controller.client
    room = controller.tournaments.in_view or controller.tournaments.own
    if room and is_running(room.tournament):
        raise mistake(f"{room.name} has not ended yet.")
    codes = [room.code] if room else [t.code for t in (await client.results(mine=True)).tournaments]
    if not codes:
        raise mistake("You have played no tournament here. /tournament opens one.")

    async def enter() -> None:
        if room:
            room.invited = False  # even if it is too late to accept
        await client.rematch(codes[0])
        await client.leave()
        _go_to_room(controller)
        if controller.room and controller.room.hosting:
            controller.note(Note("Everyone who is still connected has been invited."))

    await leave_table(controller, enter)


@command("results [CODE]", "anywhere", "Past tournaments, or every place in one of them.")
async def _results(controller: Controller, typed: str) -> None:
    code = read_code(fold(unquoted(typed)))
    if len(code) > 2 or (code and not code.isdecimal()):
        await _show_everyone(controller, code)
        return
    offset = (whole_number(code or "1", 1, _RESULT_PAGES, "The page") - 1) * PAGE_TABLES
    mine = await controller.client.results(mine=True, offset=offset)
    controller.display.show(results_page(mine, await controller.client.results(offset=offset)))


@command("start", "tournament", "As its host, start it.")
async def _start(controller: Controller, _: str) -> None:
    await controller.client.start_tournament(_hosted(controller))


@command("remove NAME", "tournament", "As its host, remove an entrant before the start.")
async def _remove(controller: Controller, name: str) -> None:
    await controller.client.remove_entrant(name, _hosted(controller))


@command("cancel", "tournament", "As its host, call it off before the start.")
async def _cancel(controller: Controller, _: str) -> None:
    room = _room(controller)
    cancel = partial(controller.client.cancel_tournament, _hosted(controller))
    if room.in_charge:
        controller.display.confirm(f"Cancel {room.name} for everyone?", cancel)
    else:
        await cancel()  # the server says why not


@command("pause", "tournament", "As its host, stop every table and its clocks.")
async def _pause(controller: Controller, _: str) -> None:
    await controller.client.pause(code=_directed(controller))


@command("resume", "tournament", "Go on after a pause.")
async def _resume(controller: Controller, _: str) -> None:
    await controller.client.pause(False, code=_directed(controller))


@command("mute NAME", "tournament", "As its host, stop an entrant's chat.")
async def _mute(controller: Controller, name: str) -> None:
    await controller.client.mute(name, code=_directed(controller))
    controller.display.tell(f"{name} is muted in this tournament.")


@command("unmute NAME", "tournament", "Let them chat again.")
async def _unmute(controller: Controller, name: str) -> None:
    await controller.client.mute(name, False, code=_directed(controller))
    controller.display.tell(f"{name} can chat again.")


@command("withdraw", "tournament", "Give up your place for good.")
async def _withdraw(controller: Controller, _: str) -> None:
    room = _own(controller)

    async def withdraw() -> None:
        await controller.client.withdraw()
        controller.follow_tournament()
        controller.catch_up()
        controller.display.tell(f"You have withdrawn from {room.name}.")

    if not controller.tournaments.still_in:
        raise mistake("You are out already, so there is no place to give up. /lobby leaves.")
    if room.tournament.phase == "open":
        await withdraw()
    else:
        question = "Withdraw for good, and rank last in this stage? /lobby would keep your place."
        controller.display.confirm(question, withdraw)


@command("standings", "tournament", "Every entrant, table and place.")
async def _standings(controller: Controller, _: str) -> None:
    await _show_everyone(controller, _room(controller).code)


@command("watch TABLE", "tournament", "Look on at one of its tables, by number.")
async def _watch(controller: Controller, typed: str) -> None:
    room = _room(controller)
    code = read_code(fold(unquoted(typed)))
    if code.isdecimal() and len(code) < 4:
        if not room.at_tables:
            raise mistake("No table is playing just now.")
        number = whole_number(code, 1, room.tournament.tables, "The table")
        tables = (await controller.client.tournament_tables(room.code, number - 1)).tables
        if not tables or tables[0].finished:
            raise mistake(f"Table {number} has finished.")
        code = tables[0].table
    you = room.tournament.you
    if you and code == you.table:
        await controller.client.enter(room.code)
    else:
        await leave_table(controller, lambda: go_to(controller, code, watch=True))


async def is_tournament(controller: Controller, code: str) -> bool:
    """Whether the code is a tournament's, or that of one of its tables."""
    try:
        await controller.client.fetch_tournament(tournament_of(code) or code)
    except Refused:
        return False
    return True


async def go_to(controller: Controller, code: str, *, watch: bool) -> None:
    """To the table or the tournament that has this code."""
    try:
        await controller.client.join(code, watch=watch)
    except Refused as refused:
        if refused.code != "is_tournament":
            raise
        await controller.client.leave()
        await _enter(controller, code, watch=watch)


@command("in", "tournament", "Go back to your table, and play your own hands again.")
async def _in(controller: Controller, _: str) -> None:
    room = _own(controller)
    if controller.client.seat:
        await controller.client.sit_out(False)
    elif room.tournament.you and room.tournament.you.table:
        await controller.client.enter(room.code)
    else:
        raise mistake("You have no table just now.")


@command("lobby", "tournament", "Leave the table, or the room. Your place is kept.")
async def _lobby(controller: Controller, _: str) -> None:
    if not controller.table:
        controller.tournaments.show(None)
    elif controller.client.view:
        await leave_table(controller, controller.client.leave)
    else:
        controller.catch_up()  # the table has closed, and was only left up to be read


async def _show_everyone(controller: Controller, code: str) -> None:
    client = controller.client
    tournament = await client.fetch_tournament(code)
    entrants = list(tournament.entrants)
    total = min(tournament.total, _MOST_ENTRANTS)
    for offset in range(PAGE_PLAYERS, total, PAGE_PLAYERS):
        entrants += (await client.fetch_tournament(code, offset)).entrants
    tables = []
    for offset in range(0, min(_playing_tables(tournament), total), PAGE_TABLES):
        tables += (await client.tournament_tables(code, offset)).tables
    controller.display.show(tournament_page(tournament, entrants, tables))


def _playing_tables(tournament: replies.Tournament) -> int:
    return tournament.tables if tournament.phase == "playing" else 0


def _room(controller: Controller) -> Room:
    room = controller.tournaments.in_view or controller.tournaments.own
    assert room
    return room


def _hosted(controller: Controller) -> str:
    """The code for a host's request. The server's owner need not have entered."""
    return (_room if controller.launch.owner else _own)(controller).code


def _directed(controller: Controller) -> str:
    """As `_hosted`, but refused at an ordinary table, which would take the request as its own."""
    if controller.table and not controller.tournaments.in_view:
        raise mistake("Only this table's host may do that here.")
    return _hosted(controller)


def _own(controller: Controller) -> Room:
    """These requests name no tournament, so they must not be sent while another is in view."""
    room = _room(controller)
    if room is not controller.tournaments.own:
        raise mistake("You have not entered this tournament.")
    return room
