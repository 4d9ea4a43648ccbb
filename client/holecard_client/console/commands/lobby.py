"""Commands that find a table or make one."""

import msgspec

from holecard_client import Refused
from holecard_client.console.commands.catalogue import command, mistake
from holecard_client.console.entry import Answer
from holecard_client.console.form import Form
from holecard_client.console.lobby import is_full
from holecard_client.console.visit import Visit
from holecard_protocol.options import OptionError
from holecard_protocol.table import TableSettings

_CODE_CHARS = 12  # more than any code has


@command("tables [WORDS]", "lobby", "List tables by name, and by: free, credits, open.")
async def _tables(visit: Visit, words: str) -> None:
    visit.lobby.search(words)
    await visit.lobby.refresh(visit.client)
    visit.display.show_lobby()


@command("next", "lobby", "The next page of tables.")
async def _next(visit: Visit, _: str) -> None:
    visit.lobby.move(visit.lobby.page_size)
    await _tables(visit, visit.lobby.filter)


@command("back", "lobby", "The page before.")
async def _back(visit: Visit, _: str) -> None:
    visit.lobby.move(-visit.lobby.page_size)
    await _tables(visit, visit.lobby.filter)


@command("quick [MODE]", "lobby", "Sit at any table with room. MODE: free or credits.")
async def _quick(visit: Visit, mode: str) -> None:
    if mode.lower() not in ("", "free", "credits"):
        raise mistake("Write it as /quick, /quick free or /quick credits")
    await visit.client.quick_join("free" if mode.lower() == "free" else "credits" if mode else None)


@command("create [OPTIONS]", "lobby", "Set up a table, or say it all: /create Ours decks=2")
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
        raise mistake(str(error)) from None
    await create(visit, form)


async def create(visit: Visit, form: Form) -> None:
    try:
        settings, rules = form.settings(), form.rules()
    except OptionError as error:
        raise mistake(str(error)) from None
    await visit.client.create(settings, rules)
    visit.home.remember(rules=msgspec.structs.asdict(rules))


@command("solo", "lobby", "Play by yourself, with no bets and no clock.")
async def _solo(visit: Visit, _: str) -> None:
    await solo(visit)


async def solo(visit: Visit) -> None:
    settings = TableSettings(name="Solo", listed=False, decision_s=0)
    await visit.client.create(settings, visit.venue.rules)
    if visit.table and (question := visit.table.question):
        await visit.answer(Answer(question.asked, "ready"))


@command("join CODE", "anywhere", "Sit at the table with this code.")
async def join(visit: Visit, code: str) -> None:
    await _go_to(visit, code.upper(), watch=False)


@command("watch CODE", "anywhere", "Look on at that table, without a seat.")
async def watch(visit: Visit, code: str) -> None:
    await _go_to(visit, code.upper(), watch=True)


async def _go_to(visit: Visit, code: str, *, watch: bool) -> None:
    """The server tries a code only once you have left your table, so look before leaving."""
    full = mistake(f"That table is full. /watch {code} lets you look on.")

    async def enter() -> None:
        try:
            await visit.client.join(code, watch=watch)
        except Refused as refused:
            raise (full if refused.code == "table_full" else refused) from None

    if visit.table and visit.table.view.code != code:
        found = await visit.client.tables(code[:_CODE_CHARS])
        listed = next((table for table in found.tables if table.code == code), None)
        if not listed:
            question = f"No listed table has the code {code:.{_CODE_CHARS}}. Leave here and try it?"
            visit.display.confirm(question, enter)
            return
        if is_full(listed) and not watch:
            raise full
    await enter()
