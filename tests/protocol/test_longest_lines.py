"""The longest that each of a server's messages can be, built from its type, fits a line."""

import pytest
from msgspec import inspect

from holecard_protocol import wire
from holecard_protocol.events import EVENTS
from holecard_protocol.framing import CLIENT_LINE_BYTES, SERVER_LINE_BYTES
from holecard_protocol.replies import REPLIES, Report
from holecard_protocol.requests import PAGE_PLAYERS, PAGE_TABLES
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.text import NAME_CHARS, TABLE_NAME_CHARS

WIDE = "🂡"  # four bytes
NAME = WIDE * NAME_CHARS
# A list or a text that is not here fails the test: give it a limit in the server, and then here.
MOST_ITEMS = {
    **dict.fromkeys(["seats", "left_s", "shares", "results", "playing", "ranking"], MAX_SEATS),
    **dict.fromkeys(["standings", "entrants", "Standings.players", "nodes"], PAGE_PLAYERS),
    **dict.fromkeys(["tables", "tournaments"], PAGE_TABLES),
    "players": MAX_SEATS,
    "hands": MAX_SEATS,
    **dict.fromkeys(["Season.rows", "people"], PAGE_PLAYERS),
    "seasons": 20,
    "cards": 21,
    "dealer": 17,
    "actions": 10,
    "discards": 8 * 52,
    "refills": 20,
    "muted": 200,
    "play_off_tenths": 5,
}
LONGEST_TEXT = {
    **dict.fromkeys(["name", "was", "host", "winner", "players"], NAME),
    **dict.fromkeys(["TableSettings.name", "TournamentSettings.name"], WIDE * TABLE_NAME_CHARS),
    **dict.fromkeys(["season", "seasons", "Season.name", "place"], WIDE * TABLE_NAME_CHARS),
    **dict.fromkeys(["id", "table_id", "player", "muted", "token"], "f" * 32),
    **dict.fromkeys(["code", "table", "tournament", "rematch_of"], "X" * 18),
    **dict.fromkeys(["reason", "closing", "kind", "limit", "where"], "x" * 32),
    **dict.fromkeys(["cards", "card", "dealer", "discards", "up", "hole"], "Ts"),
    **dict.fromkeys(["commitment", "pledge", "entropy", "seed"], "f" * 64),
    **dict.fromkeys(["address", "nodes"], "x" * 300),
    # What a client sent can come back three times as long from NFC, or four times once quoted.
    **dict.fromkeys(["message", "text"], "x" * 12 * CLIENT_LINE_BYTES),
}


def longest(kind, owner, field):
    """Numbers are made of the byte that framing doubles."""
    match kind:
        case inspect.Metadata():
            return longest(kind.type, owner, field)
        case inspect.StructType():
            values = {f.name: longest(f.type, kind.cls.__name__, f.name) for f in kind.fields}
            return values | ({"type": kind.tag} if kind.tag else {})
        case inspect.UnionType():
            return max((longest(each, owner, field) for each in kind.types), key=line_bytes)
        case inspect.ListType() | inspect.VarTupleType():
            count = MOST_ITEMS.get(f"{owner}.{field}") or MOST_ITEMS[field]
            return [longest(kind.item_type, owner, field)] * count
        case inspect.TupleType():
            return [longest(each, owner, field) for each in kind.item_types]
        case inspect.StrType(max_length=None):
            return LONGEST_TEXT.get(f"{owner}.{field}") or LONGEST_TEXT[field]
        case inspect.StrType():
            return WIDE * kind.max_length
        case inspect.LiteralType():
            return max(kind.values, key=line_bytes)
        case inspect.IntType():
            most = kind.le or kind.lt or (2**63 if field.endswith(("tenths", "bet")) else 2**31)
            return int.from_bytes(b"\n" * -(-most.bit_length() // 8))
        case inspect.FloatType():
            return 2.6461938652294957e-260
    return {inspect.BoolType: True, inspect.NoneType: None}[type(kind)]


def line_bytes(value):
    return len(wire.encode(value))


# A report has as many rows as fit, which the operator's tests check.
@pytest.mark.parametrize("kind", [kind for kind in (*EVENTS, *REPLIES) if kind is not Report])
def test_the_longest_message_fits_a_line(kind):
    assert line_bytes(longest(inspect.type_info(kind), "", "")) <= SERVER_LINE_BYTES
