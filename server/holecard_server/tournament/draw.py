"""The draw: how many tables a stage has, who sits where, and how each table starts."""

import math
from collections.abc import Container

from holecard_protocol.credits import TENTHS
from holecard_protocol.table import MAX_SEATS, Player, Stakes, TableSettings
from holecard_protocol.tournament import Rank, TournamentSettings, TournamentTable, table_code
from holecard_protocol.view import Seat, new_view
from holecard_server.engine.state import State as TableState
from holecard_server.engine.table import RandomBytes
from holecard_server.engine.tournament.ranking import by_lot
from holecard_server.tournament.state import DrawnTable, State

_DECISIONS_A_TABLE = 100_000  # more than its 105 hands can ask, so no number ever repeats
_PACE_S = 2.0


def tables_for(entrants: int) -> int:
    return math.ceil(entrants / MAX_SEATS)


def go_on(tables: int) -> int:
    """How many go on from each table of a stage, or in the final win."""
    return 2 if tables in (2, 3) else 1


def draw(state: State, random: RandomBytes) -> list[DrawnTable]:
    """Those who remain, at random and as evenly as can be."""
    members = by_lot(state.remaining(), random)
    count = tables_for(len(members))
    chips_tenths = state.settings.chips * TENTHS
    tables = []
    for index in range(count):
        seated = members[index::count]
        standing = TournamentTable(
            code=state.code,
            table=table_code(state.code, state.tables_drawn + index + 1),
            stage=state.stage,
            number=index + 1,
            tables=count,
            go_on=go_on(count),
            hands=state.settings.hands,
            hand=0,
            button=int.from_bytes(random(8)) % len(seated),
            playing=(),
            # A house bot never misses a decision.
            ranking=tuple(
                Rank(seat, member.name, 1, chips_tenths, decided=member.bot)
                for seat, member in enumerate(seated)
            ),
        )
        tables.append(DrawnTable(random(12).hex(), [member.id for member in seated], standing))
    return tables


def table_settings(settings: TournamentSettings, seats: int = MAX_SEATS) -> TableSettings:
    stakes = Stakes(
        min_bet=settings.min_bet,
        max_bet=settings.max_bet,
        starting_credits=settings.chips,
        rebuys=False,
    )
    return TableSettings(
        name=settings.name, seats=seats, listed=False, stakes=stakes, decision_s=settings.decision_s
    )


def first_state(state: State, table: DrawnTable, online: Container[str]) -> TableState:
    """The table before its first hand, with everyone in their seat."""
    standing = table.standing
    settings = table_settings(state.settings, len(table.players))
    view = new_view(table.id, standing.table, settings, state.rules)
    view.tournament = standing
    view.decisions = (state.tables_drawn - standing.tables + standing.number) * _DECISIONS_A_TABLE
    for number, player_id in enumerate(table.players):
        member = state.members[player_id]
        player = Player(member.id, member.name, member.bot, state.settings.chips * TENTHS, 0)
        here = member.bot or member.id in online
        view.seats[number] = Seat(number, player, 0, "here" if here else "away", member.absent)
    return TableState(view, key=table.id, pace_s=min(_PACE_S, state.settings.break_s))
