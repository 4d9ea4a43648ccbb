"""Requests that read much more than a move does take turns, so that they cannot crowd moves out.

A lookup waits first for its address's turn and then for the server's, so one address cannot keep
the others waiting for long. None is refused.
"""

from holecard_protocol import requests as r

_DEAR = 5  # pages of the listing: about what any other lookup can cost
_SEARCHED_A_PAGE = 150  # tables that a search may look through for the price of a page

LOOKUPS = frozenset({
    r.ListTables, r.FetchShoe, r.ListStandings,
    r.ListTournaments, r.ListTournamentTables, r.FetchTournament, r.ListResults,
    r.FetchSeason, r.ListPeople,
    r.CreateTournament, r.Enter, r.Rematch,
})  # fmt: skip


def cost_of(lookup: r.Request, tables: int) -> int:
    if type(lookup) is r.ListPeople:  # its rows are made once for everyone
        return 1
    if type(lookup) is not r.ListTables:
        return _DEAR
    return _DEAR + tables // _SEARCHED_A_PAGE if lookup.search else 1
