"""What players and the operator ask of the club."""

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Report, Season
from holecard_protocol.requests import Admin, FetchSeason
from holecard_server.actor.context import Context
from holecard_server.actor.outbox import person_of
from holecard_server.club.schedule import Schedule, mark_to_keep
from holecard_server.club.seasons import Seasons, scores_to_keep
from holecard_server.lobby.peers import Page
from holecard_server.net.connection import Sent

WITH_RESULTS = (scores_to_keep, mark_to_keep)
"""What the club saves in the commit that ends a tournament."""


class Club:
    def __init__(self, context: Context) -> None:
        self.schedule = Schedule(context)
        self._seasons = Seasons(context.journal.store)

    async def serve(self, sent: Sent) -> Season:
        assert isinstance(sent.request, FetchSeason)
        return await self._seasons.page(sent.request, person_of(sent.connection).id)

    async def season_rows(self, request: Admin) -> Page:
        season = await self._seasons.page(FetchSeason(request.argument, request.offset))
        shown = ("place", "name", "points", "played", "wins")
        return Page(
            [{key: getattr(row, key) for key in shown} for row in season.rows], season.total
        )

    async def schedule_one(self, request: Admin) -> Report:
        if not (request.tournament and request.tournament.starts_in_s):
            raise Refusal("bad_message", "`schedule` needs a `tournament` with `starts_in_s`.")
        code = await self.schedule.open_one(request.tournament)
        return Report(
            f"It is open for entries. Its code is {code}.", [{"code": code}], id=request.id
        )
