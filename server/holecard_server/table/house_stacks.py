"""A house table's stacks outlast it, for whenever one of the same name and stakes opens again."""

import msgspec
from msgspec.structs import replace

from holecard_protocol.table import Player, TableSettings
from holecard_server.actor.context import Context
from holecard_server.config.settings import HouseTable
from holecard_server.engine.table import Table
from holecard_server.storage.checksum import Unreadable
from holecard_server.storage.interface import Kept
from holecard_server.table.opening import hashed_key
from holecard_server.telemetry.logs import log

RESET = "reset"
"""The one reason for closing that forgets them."""

Stacks = dict[str, Player]  # by player, as `State.past_players`

_SHELF = "house stacks"


def of(closed: Table) -> Stacks:
    players = [*closed.state.past_players.values(), *(s.player for s in closed.view.occupied())]
    return {each.id: each for each in players[-closed.limits.stacks_per_table :] if not each.bot}


def to_keep(closed: Table, now: float) -> Kept:
    body = None if closed.view.closing == RESET else msgspec.msgpack.encode(of(closed))
    return Kept(_SHELF, name_of(closed.view.settings), body, now + closed.limits.name_s)


async def kept_for(table: HouseTable, context: Context) -> Stacks:
    try:
        body = await context.journal.store.kept(_SHELF, name_of(table.settings))
    except Unreadable:
        log.error("stacks_unreadable", name=table.settings.name)  # the table still opens
        return {}
    return msgspec.msgpack.decode(body, type=Stacks) if body else {}


def name_of(settings: TableSettings) -> str:
    """What a table's stacks are kept under. It depends only on its name and its stakes."""
    stakes = settings.stakes and replace(settings.stakes, max_bet=settings.stakes.top_bet)
    return hashed_key(msgspec.msgpack.encode((settings.name, stakes)))
