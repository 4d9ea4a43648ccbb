"""The command that shows a season."""

from holecard_client.console.catalogue import command
from holecard_client.console.club.season import season_page
from holecard_client.console.controller import Controller
from holecard_common.typed.options import unquoted
from holecard_protocol.requests import PAGE_PLAYERS

_MOST_ROWS = 2000  # the most that one page fetches, whatever total the server claims


@command("season [NAME]", "anywhere", "The season's table of points, or an earlier season's.")
async def _season(controller: Controller, name: str) -> None:
    client = controller.client
    season = await client.season(unquoted(name)[:200])
    rows = list(season.rows)
    for offset in range(PAGE_PLAYERS, min(season.total, _MOST_ROWS), PAGE_PLAYERS):
        rows += (await client.season(season.name, offset)).rows
    controller.display.show(season_page(season, rows))
