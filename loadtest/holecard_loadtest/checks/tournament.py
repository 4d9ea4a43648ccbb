"""What a tournament is held to, across its tables: who sits where, who goes on, and the places."""

from collections import Counter

from holecard_loadtest.checks import require
from holecard_protocol.replies import Tournament
from holecard_protocol.tournament import Entrant, TournamentTable
from holecard_protocol.view import TableView

_PHASES = {"open": 0, "playing": 1, "finished": 2, "cancelled": 2}


class Bracket:
    """All that any entrant has been shown. Each method raises `Violation`."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._tables: dict[tuple[int, str], str] = {}  # the table's id, by stage and name
        self._goes_on: dict[tuple[int, str], bool] = {}  # the same, once the table has finished
        self._places: dict[str, int] = {}
        self._progress: dict[str, tuple[int, int]] = {}  # as each entrant last heard of it

    def see_table(self, view: TableView) -> None:
        """Give it each snapshot, and the view when a table finishes."""
        table = view.tournament
        require(table, "an entrant was seated at an ordinary table")
        assert table
        for seat in view.occupied():
            name = seat.player.name
            require(name in self._names, "a stranger has a seat")
            first = self._tables.setdefault((table.stage, name), view.id)
            require(first == view.id, f"{name} is at two tables in stage {table.stage}")
        if table.finished:
            self._see_result(table)

    def see_news(self, name: str, news: Tournament) -> None:
        """Give it each `tournament` that this entrant gets."""
        progress = _PHASES[news.phase], news.stage
        require(progress >= self._progress.get(name, progress), "a stage was taken back")
        self._progress[name] = progress
        for entrant in (*news.entrants, *filter(None, [news.you])):
            if entrant.place:
                shown = self._places.setdefault(entrant.name, entrant.place)
                require(entrant.place == shown, f"the place of {entrant.name} was changed")

    def check_results(self, entrants: list[Entrant]) -> str:
        """Give it every page, once the tournament has finished. Returns the winner's name."""
        names = sorted(entrant.name for entrant in entrants)
        require(names == sorted(self._names), "the results do not name each entrant once")
        places = {entrant.name: entrant.place or 0 for entrant in entrants}
        require(all(places.values()), "an entrant has no place")
        require(self._places.items() <= places.items(), "a place that was shown was taken back")
        sharing = Counter(places.values())
        require(sharing[1] == 1, f"there are {sharing[1]} winners")
        ahead = 0
        for place in sorted(sharing):
            require(place == ahead + 1, f"place {place} comes after {ahead} entrants")
            ahead += sharing[place]
        winner = min(places, key=places.__getitem__)
        self._check_stages(places, winner)
        return winner

    def _see_result(self, table: TournamentTable) -> None:
        for rank in table.ranking:
            shown = self._goes_on.setdefault((table.stage, rank.name), rank.goes_on)
            require(shown == rank.goes_on, "a table's result was changed")

    def _check_stages(self, places: dict[str, int], winner: str) -> None:
        played = Counter(name for _, name in self._tables)
        require(played.keys() == self._names, "an entrant was never seated")
        require(all(stage <= played[name] for stage, name in self._tables), "a stage was skipped")
        final = max(played.values())
        for (stage, name), goes_on in self._goes_on.items():
            went_on = name == winner if stage == final else played[name] > stage
            require(went_on == goes_on, f"the result of stage {stage} was not kept for {name}")
        # By place, the number of stages played must never rise.
        stages = [played[name] for name in sorted(places, key=lambda n: (places[n], played[n]))]
        require(stages == sorted(stages, reverse=True), "someone ranks above one who got further")
