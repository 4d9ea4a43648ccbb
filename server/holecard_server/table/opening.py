"""New tables: from a request, or from the server's settings, to a row in the store."""

import hashlib
import math
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules, make_rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_protocol.view import new_view
from holecard_server.actor.context import Context
from holecard_server.config.tables import check_table
from holecard_server.engine.state import State
from holecard_server.engine.table import RandomBytes
from holecard_server.storage import codec
from holecard_server.storage.entry import Entry, entry_for
from holecard_server.storage.interface import Account, Home

_QUICK = "quick-"
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is read as another
_GUESSES_PER_HIT = 10_000

Create = Callable[[Entry, bytes], Awaitable[Home | None]]


def request_key(creator: Account, request: r.Create | r.QuickJoin, context: Context) -> str:
    """The same for a request and its resend, and for nothing else."""
    if isinstance(request, r.QuickJoin):
        return _QUICK + hashed_key(context.random(16))
    return hashed_key(f"{creator.id} {request.key}".encode() if request.key else context.random(16))


def awaits(entry: Entry, request: r.QuickJoin) -> bool:
    """A quick join has no key. Sent again after a redirect, it knows its table as one not begun."""
    unused = entry.key.startswith(_QUICK) and not entry.listing.round and not entry.closing
    return unused and bool(entry.listing.settings.stakes) == (request.mode == "credits")


def requested(
    creator: Account, request: r.Create | r.QuickJoin, key: str, context: Context
) -> State:
    """The table that a player asks for, with no id or code yet. Raises `Refusal`."""
    if isinstance(request, r.QuickJoin):
        settings = TableSettings(stakes=Stakes() if request.mode == "credits" else None)
        rules = Rules()
    else:
        settings = request.settings or TableSettings()
        rules = checked_rules(request.rules)
    name = checked_name(settings.name, creator.name, "table")
    check_table(settings, rules, context.limits)
    return State(new_view("", "", replace(settings, name=name), rules), creator.id, key)


def checked_rules(asked_for: dict[str, Any] | None) -> Rules:
    try:
        return make_rules(asked_for or {})
    except OptionError as error:
        raise Refusal("invalid_rules", clean(str(error))) from None


def checked_name(asked_for: str, creator: str, what: str) -> str:
    """`what` is a table or a tournament. With no name, it is called after its creator."""
    name = clean(asked_for) or f"{creator}'s {what}"[:TABLE_NAME_CHARS]
    if len(name) > TABLE_NAME_CHARS:
        raise Refusal("invalid_table", f"A {what}'s name may have {TABLE_NAME_CHARS} characters.")
    return name


async def register(state: State, tables_open: int, create: Create, random: RandomBytes) -> Home:
    """Save a new table under a free code, or find the one that its key has already made."""
    state.view.id = random(12).hex()
    while True:
        state.view.code = new_code(tables_open, random)
        if home := await create(entry_for(state), codec.save(state)):
            return home


def new_code(tables_open: int, random: RandomBytes) -> str:
    """Four letters, or more on a server so busy that four would be easy to guess."""
    base = len(_CODE_LETTERS)
    length = max(4, math.ceil(math.log((tables_open + 1) * _GUESSES_PER_HIT, base)))
    number = int.from_bytes(random(16))
    return "".join(_CODE_LETTERS[number // base**place % base] for place in range(length))


def hashed_key(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
