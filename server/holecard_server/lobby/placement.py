"""Where a player belongs. This is the only place that decides it, and it changes nothing.

Once their tournament has started, an entrant is *bound* to it. Whatever they ask for, they are
taken to their own table, or between stages to the node that runs it. They may watch other tables
on that node. Running out of chips frees them, though their table may call them back for a play-off.

Anyone else goes where they ask. If they name no table, that is the one where their seat is held.
"""

from collections.abc import Container
from typing import NamedTuple

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.text import read_code
from holecard_protocol.tournament import tournament_of
from holecard_server.lobby.directory import Directory
from holecard_server.table import opening
from holecard_server.tournament.registry import Registry


class Destination(NamedTuple):
    table: str = ""  # its code. With none, a sign-in stays in the lobby and a request opens one.
    tournament: str = ""  # its code, if they should be at whichever node runs it


def place(
    player_id: str,
    wish: r.Request | None,
    tables: Directory,
    tournaments: Registry,
    running_here: Container[str],
    passed_over: frozenset[str] = frozenset(),
) -> Destination:
    """With no `wish`, it is their tournament that calls them. Raises `Refusal`."""
    tournament = tournaments.still_in(player_id)
    started = bool(tournament) and tournaments.entries[tournament].listing.phase == "playing"
    own_table = out_of_chips_at = ""
    if started:
        seats = tables.seats_of(player_id)
        own_table = next((code for code in seats if tournament_of(code) == tournament), "")
        out_of_chips_at = "" if own_table else _out_of_chips_at(player_id, tournament, tables)
    bound = started and not out_of_chips_at

    match wish:
        case None | r.Hello() if bound:
            return Destination(own_table, tournament)
        case None:
            return Destination(out_of_chips_at)
        case r.Hello(table=None):
            seat = tables.seat_of(player_id)
            return Destination(seat or out_of_chips_at, "" if seat else tournament)
        case r.Hello(table=str(named)):
            code = read_code(named)
            return Destination("" if code in tournaments.entries else code)
        case r.Join(named, watch):
            code = read_code(named)
            if code in tournaments.entries:
                raise not_a_table()
            near = code in running_here or tournament_of(code) == tournament
            if not bound or (code and code == own_table) or (watch and near):
                return Destination(code)
        case r.QuickJoin() if not bound:
            return Destination(_quick_table(player_id, wish, tables, passed_over))
        case r.Create() if not bound:
            return Destination()
    raise Refusal("not_now", "You are playing in a tournament. Withdraw from it first.")


def not_a_table() -> Refusal:
    return Refusal("is_tournament", "That code is a tournament's, and not a table's.")


def _out_of_chips_at(player_id: str, tournament: str, tables: Directory) -> str:
    """The code of the table that plays on without them, or "" if there is none."""
    for table in tables.tables_of(tournament):
        if table.progress and player_id in table.progress.out_of_chips:
            return table.listing.code
    return ""


def _quick_table(
    player_id: str, request: r.QuickJoin, tables: Directory, passed_over: frozenset[str]
) -> str:
    held = tables.seat_of(player_id)
    if held and held not in passed_over:
        return held
    if liveliest := tables.liveliest(request.mode, passed_over):
        return liveliest
    made = tables.made_by(player_id)
    resent = (entry.listing.code for entry in made if opening.awaits(entry, request))
    return next((code for code in resent if code not in passed_over), "")
