"""Commands for anyone at a table."""

from holecard_client.console.commands.catalogue import command, mistake, table_of, whole_number
from holecard_client.console.pages import Page, history_page, round_lines, standings_page
from holecard_client.console.visit import Visit

_MEANT_AS_COMMANDS = ("help", "quit", "exit", "leave", "rebuy", "rules", "hint", "learn")


@command("hint", "table", "The best move, and why. ? does the same.")
async def _hint(visit: Visit, _: str) -> None:
    await visit.give_hint()


@command("say TEXT", "table", "Chat, even if the text looks like a move.")
async def _say(visit: Visit, text: str) -> None:
    await visit.client.say(text)
    if text.lower() in _MEANT_AS_COMMANDS:
        visit.display.tell(f"That went to the chat. The command is /{text.lower()}")


@command("last [ROUND]", "table", "Every hand of the last round, or of an earlier one.")
async def _last(visit: Visit, number: str) -> None:
    table = table_of(visit)
    if not table.rounds:
        raise mistake("No round has ended since you came.")
    first, last = table.rounds[0].round, table.rounds[-1].round
    wanted = whole_number(number, first, last, "The round") if number else last
    view = next((view for view in table.rounds if view.round == wanted), None)
    if not view:
        raise mistake(f"You did not see round {wanted} end.")
    visit.display.show(Page(f"Round {wanted}", round_lines(view, table.me)))


@command("history", "table", "Your hands at this table, the latest first.")
async def _history(visit: Visit, _: str) -> None:
    table = table_of(visit)
    visit.display.show(history_page(table.rounds, table.me, visit.hands_file))


@command("standings", "table", "Who is up and who is down.")
async def _standings(visit: Visit, _: str) -> None:
    players = await visit.client.standings()
    visit.display.show(standings_page("Standings", players, visit.client.player_id))


@command("out", "table", "Keep your seat, but sit out.")
async def _out(visit: Visit, _: str) -> None:
    await visit.client.sit_out()


@command("in", "table", "Be dealt in again.")
async def _in(visit: Visit, _: str) -> None:
    await visit.client.sit_out(False)


@command("rebuy", "table", "Start again when you cannot make the minimum bet.")
async def _rebuy(visit: Visit, _: str) -> None:
    await visit.client.rebuy()


@command("sit", "table", "Take a seat at the table that you are watching.")
async def _sit(visit: Visit, _: str) -> None:
    if table_of(visit).seat:
        raise mistake("You have a seat already. /out sits you out.")
    await visit.client.join(table_of(visit).view.code)


@command("lobby", "table", "Leave the table. Your credits wait for you there.")
async def _lobby(visit: Visit, _: str) -> None:
    await visit.client.leave()
