"""A table's facts and checkpoints as the bytes that a store keeps, and the way back."""

import zlib
from typing import TypeVar

import msgspec

from holecard_protocol.errors import Refusal
from holecard_protocol.events import EVENTS, Event
from holecard_protocol.wire import by_tag, encode, unpack
from holecard_server.engine.state import SECRETS, Secret, State
from holecard_server.storage.interface import SavedTable

FORMAT = b"\x01"  # a later format is told apart here, row by row, and converted as it is read

_S = TypeVar("_S", bound=msgspec.Struct)
_FACTS: dict[str, type[Event] | type[Secret]] = {**by_tag(EVENTS), **by_tag(SECRETS)}


class Unreadable(Exception):
    """Saved bytes that are damaged, or in a newer format."""


def seal(lines: bytes) -> bytes:
    """The checksum catches damage inside a value, where a database does not look."""
    return FORMAT + zlib.crc32(lines).to_bytes(4) + lines


def save(record: msgspec.Struct) -> bytes:
    return seal(encode(record))


def read(sealed: bytes, kind: type[_S]) -> _S:
    try:
        (line,) = _lines(sealed)
        return msgspec.convert(unpack(line), kind)
    except (Refusal, ValueError) as error:
        raise Unreadable from error


def restore(saved: SavedTable) -> State:
    state = read(saved.checkpoint, State)
    try:
        for step in saved.steps:
            for fields in map(unpack, _lines(step)):
                fact = msgspec.convert(fields, _FACTS[fields["type"]])
                if isinstance(fact, Secret):
                    state.apply_secret(fact)
                elif fact.seq == state.view.seq + 1:
                    state.apply_event(fact)
                else:
                    raise Unreadable
    except (Refusal, ValueError, LookupError) as error:
        raise Unreadable from error
    return state


def _lines(sealed: bytes) -> list[bytes]:
    if not isinstance(sealed, bytes) or seal(sealed[5:]) != sealed:
        raise Unreadable
    return sealed[5:].split(b"\n")[:-1]
