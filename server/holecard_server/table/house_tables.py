"""House tables, and what is left of one when the operator edits it.

Players check each shoe against its table's rules, so a table's rules never change. An edited table
closes, with the reason `CHANGED`, and the same commit opens its successor under the same code.
"""

import hashlib

from holecard_protocol.view import new_view
from holecard_protocol.wire import encode
from holecard_server.config.settings import HouseTable
from holecard_server.engine.state import State
from holecard_server.engine.table import Table
from holecard_server.table import house_stacks

CHANGED = "changed"


def house_key(table: HouseTable) -> str:
    return hashlib.sha256(encode(table)).hexdigest()[:32]


def new_state(table: HouseTable, stacks: house_stacks.Stacks) -> State:
    """With no id or code yet."""
    view = new_view("", "", table.settings, table.rules)
    view.house = True
    return State(view, key=house_key(table), past_players=stacks)


def successor(closed: Table) -> State:
    """If the edit was forgotten in a restart it is a copy, which the lobby then edits in turn."""
    old = closed.view
    state = new_state(closed.edit or HouseTable(old.settings, old.rules), closed.edit_stacks)
    state.view.id = closed.random(12).hex()
    state.view.code = old.code
    if house_stacks.name_of(state.view.settings) == house_stacks.name_of(old.settings):
        state.past_players = house_stacks.of(closed)
    return state
