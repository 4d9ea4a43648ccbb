"""How a node tells the others which house tables its settings list.

Its row has a list of texts. A key alone keeps a table open. The node that runs a table may not list
it, so to edit one it needs the whole table too. Nodes that know only keys pass over those.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from holecard_server.config.settings import HouseTable
from holecard_server.table.house_tables import house_key


def as_texts(tables: Iterable[HouseTable]) -> list[str]:
    return [text for t in tables for text in (house_key(t), msgspec.json.encode(t).decode())]


def tables_in(texts: Iterable[str]) -> Iterator[HouseTable]:
    for text in sorted(texts):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(text, type=HouseTable)
