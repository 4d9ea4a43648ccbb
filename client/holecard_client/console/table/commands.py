"""Commands for anyone at a table."""

from holecard_client.console.catalogue import (
    command,
    leave_table,
    mistake,
    table_of,
    whole_number,
)
from holecard_client.console.controller import Controller
from holecard_client.console.pages import Page, history_page, round_blocks, standings_page
from holecard_client.console.table.narration import round_name

_MEANT_AS_COMMANDS = ("help", "quit", "exit", "leave", "rebuy", "rules", "hint", "learn")


@command("say TEXT", "tournament", "Chat, at your table or with everyone in the room.")
@command("say TEXT", "table", "Chat, even if the text looks like a move.")
async def _say(controller: Controller, text: str) -> None:
    room = controller.tournaments.in_view
    if room and not controller.client.view:
        controller.catch_up()  # a table that has closed may still be on the screen
        if room.why_no_chat:
            raise mistake(room.why_no_chat)
        await controller.tournaments.say(room, text)
    else:
        await controller.client.say(text)
    if text.lower() in _MEANT_AS_COMMANDS:
        controller.display.tell(f"That went to the chat. The command is /{text.lower()}")


@command("last [HAND]", "tournament", "The last hand at your table, or an earlier one.")
@command("last [ROUND]", "table", "Every hand of the last round, or of an earlier one.")
async def _last(controller: Controller, number: str) -> None:
    table = controller.room.last_table if controller.room else controller.table
    if not table or not table.rounds:
        raise mistake("No round has ended since you came.")
    first = table.rounds[0].round
    last = table.rounds[-1].round
    wanted = whole_number(number, first, last, "The round") if number else last
    view = next((view for view in table.rounds if view.round == wanted), None)
    if not view:
        raise mistake(f"You did not see round {wanted} end.")
    controller.display.show(Page(round_name(view), round_blocks(view, table.me)))


@command("history", "table", "Your hands at this table, the latest first.")
async def _history(controller: Controller, _: str) -> None:
    table = table_of(controller)
    controller.display.show(history_page(table.rounds, table.me, controller.hands_file))


@command("standings", "table", "Who is up and who is down.")
async def _standings(controller: Controller, _: str) -> None:
    players = await controller.client.standings()
    controller.display.show(standings_page("Standings", players, controller.client.player_id))


@command("out", "table", "Keep your seat, but sit out.")
async def _out(controller: Controller, _: str) -> None:
    await controller.client.sit_out()


@command("in", "table", "Be dealt in again.")
async def _in(controller: Controller, _: str) -> None:
    await controller.client.sit_out(False)


@command("rebuy", "table", "Get more credits, when you cannot make the minimum bet.")
async def _rebuy(controller: Controller, _: str) -> None:
    await controller.client.rebuy()


@command("sit", "table", "Take a seat at the table that you are watching.")
async def _sit(controller: Controller, _: str) -> None:
    if table_of(controller).seat:
        raise mistake("You have a seat already. /out sits you out.")
    await controller.client.join(table_of(controller).view.code)


@command("lobby", "table", "Leave the table. Your credits wait for you there.", also=["leave"])
async def _lobby(controller: Controller, _: str) -> None:
    await leave_table(controller, controller.client.leave)
