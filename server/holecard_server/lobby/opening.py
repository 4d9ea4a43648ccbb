"""New tables: from a request, or from the server's settings, to a row in the store."""

import hashlib

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules, make_rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_protocol.view import new_view
from holecard_protocol.wire import encode
from holecard_server.config.settings import HouseTable
from holecard_server.context import House
from holecard_server.engine.hosting import check_table
from holecard_server.engine.state import State
from holecard_server.lobby.directory import Directory, Entry, entry_for
from holecard_server.lobby.peers import Peers
from holecard_server.storage import codec
from holecard_server.storage.interface import Account, Home

_QUICK = "quick-"


def request_key(creator: Account, request: r.Create | r.QuickJoin, house: House) -> str:
    """The same for a request and its resend, and for nothing else."""
    if isinstance(request, r.QuickJoin):
        return _QUICK + _key(house.random(16))
    return _key(f"{creator.id} {request.key}".encode() if request.key else house.random(16))


def awaits(entry: Entry, request: r.QuickJoin) -> bool:
    """A quick join has no key. Sent again after a redirect, it knows its table as one not begun."""
    unused = entry.key.startswith(_QUICK) and not entry.listing.round and not entry.closing
    return unused and bool(entry.listing.settings.stakes) == (request.mode == "credits")


def house_key(table: HouseTable) -> str:
    return _key(encode(table))


def requested(creator: Account, request: r.Create | r.QuickJoin, key: str, house: House) -> State:
    """The table that a player asks for, with no id or code yet. Raises `Refusal`."""
    if isinstance(request, r.QuickJoin):
        settings = TableSettings(stakes=Stakes() if request.mode == "credits" else None)
        rules = Rules()
    else:
        try:
            settings, rules = request.settings or TableSettings(), make_rules(request.rules or {})
        except OptionError as error:
            raise Refusal("invalid_rules", clean(str(error))) from None
    name = clean(settings.name) or f"{creator.name}'s table"
    if len(name) > TABLE_NAME_CHARS:
        raise Refusal("invalid_table", f"A table's name may have {TABLE_NAME_CHARS} characters.")
    check_table(settings, rules, house.limits)
    return State(new_view("", "", replace(settings, name=name), rules), creator.id, key)


def for_the_house(table: HouseTable) -> State:
    view = new_view("", "", table.settings, table.rules)
    view.house = True
    return State(view, key=house_key(table))


async def register(state: State, directory: Directory, peers: Peers, house: House) -> Home:
    """Save a new table under a free code, or find the one that its key has already made."""
    state.view.id = house.random(12).hex()
    while True:
        state.view.code = directory.new_code(house.random)
        if home := await peers.create_table(entry_for(state), codec.save(state)):
            return home


def _key(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
