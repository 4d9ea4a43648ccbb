"""House tables, and what is left of one when the operator edits it.

Players check each shoe against its table's rules, so a table's rules never change. An edited table
closes, with the reason `CHANGED`, and the same commit opens its successor under the same code.
"""

import hashlib

from msgspec.structs import replace

from holecard_protocol.table import Stakes
from holecard_protocol.view import new_view
from holecard_protocol.wire import encode
from holecard_server.config.settings import HouseTable
from holecard_server.engine.state import State
from holecard_server.engine.table import Table

CHANGED = "changed"


def house_key(table: HouseTable) -> str:
    return hashlib.sha256(encode(table)).hexdigest()[:32]


def new_state(table: HouseTable) -> State:
    """With no id or code yet."""
    view = new_view("", "", table.settings, table.rules)
    view.house = True
    return State(view, key=house_key(table))


def successor(closed: Table) -> State:
    """If the edit was forgotten in a restart it is a copy, which the lobby then edits in turn."""
    old = closed.view
    state = new_state(closed.edit or HouseTable(old.settings, old.rules))
    state.view.id = closed.random(12).hex()
    state.view.code = old.code
    if _spelled_out(state.view.settings.stakes) == _spelled_out(old.settings.stakes):
        players = [*closed.state.past_players.values(), *(seat.player for seat in old.occupied())]
        kept = players[-closed.limits.stacks_per_table :]
        state.past_players = {player.id: player for player in kept}
    return state


def _spelled_out(stakes: Stakes | None) -> Stakes | None:
    return replace(stakes, max_bet=stakes.top_bet) if stakes else None
