from holecard_protocol.rules import Rules
from holecard_protocol.table import TableSettings
from holecard_protocol.view import new_view
from holecard_server.engine.state import State
from holecard_server.storage.entry import entry_for
from holecard_server.storage.interface import Account, Step


def entry(name, code=None, key=None):
    view = new_view(name, code or name.upper(), TableSettings(), Rules())
    return entry_for(State(view, key=key or f"key-{name}"))


async def new_table(store, name):
    await store.create_table(entry(name), b"start")
    return await store.load(name)


def step(table, number, facts=None, **rest):
    return Step(table.id, number, facts or b"facts %d" % number, epoch=table.epoch, **rest)


def account(player_id="id1", key="ana", kind="guest", expires_at=100.0):
    return Account(player_id, key.title(), key, b"hash\0" + player_id.encode(), kind, expires_at)
