"""Commands that find a table or make one."""

import msgspec

from holecard_client import Refused
from holecard_client.console.catalogue import command, leave_table, mistake, set_up
from holecard_client.console.controller import Controller
from holecard_client.console.input.intents import fold
from holecard_client.console.lobby.form import Form
from holecard_client.console.lobby.model import is_full
from holecard_client.console.table.narration import Note
from holecard_client.console.table.status import leaving_warning
from holecard_client.console.tournament.commands import go_to, is_tournament, open_tournament
from holecard_client.console.tournament.form import TournamentForm
from holecard_protocol.options import OptionError

_CODE_CHARS = 12  # more than any code has


@command(
    "tables [WORDS]", "lobby", "List tables by name, and by: free, credits, open.", also=["find"]
)
async def _tables(controller: Controller, words: str) -> None:
    controller.tournaments.show(None)
    controller.lobby.search(words)
    await controller.lobby.refresh(controller.client)
    await controller.lounge.refresh()
    controller.display.show_lobby()


@command("next", "lobby", "The next page of tables.")
async def _next(controller: Controller, _: str) -> None:
    controller.lobby.move(controller.lobby.page_size)
    await _tables(controller, controller.lobby.filter)


@command("back", "lobby", "The page before.")
async def _back(controller: Controller, _: str) -> None:
    controller.lobby.move(-controller.lobby.page_size)
    await _tables(controller, controller.lobby.filter)


@command(
    "quick [MODE]",
    "lobby",
    "Sit at any table with room. MODE: free or credits.",
    words=["free", "credits"],
)
async def _quick(controller: Controller, mode: str) -> None:
    if fold(mode) not in ("", "free", "credits"):
        raise mistake("Write it as /quick, /quick free or /quick credits")
    await controller.client.quick_join(
        "free" if fold(mode) == "free" else "credits" if mode else None
    )


@command("create [OPTIONS]", "lobby", "Set up a table, or say it all: /create Ours 2D H17")
async def _create(controller: Controller, options: str) -> None:
    name = f"{controller.client.name}'s table"
    form = Form(name, controller.launch.rules, controller.files.recall().last_rules())
    if controller.launch.rules.second_chances:
        form.values["mode"] = "free"
    await set_up(controller, form, options, lambda: create(controller, form))


async def create(controller: Controller, form: Form) -> None:
    if isinstance(form, TournamentForm):
        await open_tournament(controller, form)
        return
    try:
        settings = form.settings()
        rules = form.rules()
    except OptionError as error:
        raise mistake(str(error)) from None
    await controller.client.create(settings, rules)
    controller.files.remember(rules=msgspec.structs.asdict(rules))


@command("join CODE", "anywhere", "Sit at the table, or enter the tournament, with this code.")
async def join(controller: Controller, code: str) -> None:
    await _go_to(controller, fold(code).upper(), watch=False)


@command("watch CODE", "anywhere", "Look on at that table, without a seat.")
async def watch(controller: Controller, code: str) -> None:
    await _go_to(controller, fold(code).upper(), watch=True)


async def _go_to(controller: Controller, code: str, *, watch: bool) -> None:
    """The server tries a code only once you have left your table, so look before leaving."""
    full = mistake(f"That table is full. /watch {code} lets you look on.")

    moving = controller.table is not None and controller.table.view.code != code

    async def enter() -> None:
        try:
            await go_to(controller, code, watch=watch)
        except Refused as refused:
            raise (full if refused.code == "table_full" else refused) from None
        if moving and controller.table and controller.hand_left:  # the lobby said it, and is gone
            controller.table.notes.append(Note(controller.hand_left, "notice"))

    if not moving:
        await enter()
        return
    if await is_tournament(controller, code):
        await leave_table(controller, enter)
        return
    found = await controller.client.tables(code[:_CODE_CHARS])
    listed = next((table for table in found.tables if table.code == code), None)
    if not listed:
        unknown = f"No listed table has the code {code:.{_CODE_CHARS}}."
        question = f"{unknown} {leaving_warning(controller.table)}Leave here and try it?"
        controller.display.confirm(question, enter)
    elif is_full(listed) and not watch:
        raise full
    else:
        await leave_table(controller, enter)
