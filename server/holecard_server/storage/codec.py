"""A table's facts and checkpoints as the bytes that a store keeps, and the way back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from holecard_protocol.errors import Refusal
from holecard_protocol.events import EVENTS, Event
from holecard_protocol.wire import by_tag, encode, unpack
from holecard_server.engine.state import SECRETS, Secret, State
from holecard_server.storage.checksum import FORMAT as FORMAT
from holecard_server.storage.checksum import Unreadable as Unreadable
from holecard_server.storage.checksum import seal as seal
from holecard_server.storage.checksum import unseal as unseal
from holecard_server.storage.entry import AnyEntry, Entry, TournamentEntry
from holecard_server.storage.interface import SavedTable

TOURNAMENT = b"T"  # in place of `FORMAT`, on a tournament's checkpoint and entry
ENTRIES: dict[bytes, type[AnyEntry]] = {FORMAT: Entry, TOURNAMENT: TournamentEntry}
"""By the mark that tells the kinds of actor apart in a store."""

_S = TypeVar("_S", bound=msgspec.Struct)
_FACTS: dict[str, type[Event] | type[Secret]] = {**by_tag(EVENTS), **by_tag(SECRETS)}


def mark_of(sealed: bytes) -> bytes:
    """Anything that has no known mark passes for a table's, which is then found to be damaged."""
    return sealed[:1] if isinstance(sealed, bytes) and sealed[:1] in ENTRIES else FORMAT


def is_tournament(sealed: bytes) -> bool:
    return mark_of(sealed) == TOURNAMENT


def save(record: msgspec.Struct, mark: bytes = FORMAT) -> bytes:
    return seal(encode(record), mark)


def read(sealed: bytes, kind: type[_S], mark: bytes = FORMAT) -> _S:
    try:
        (line,) = _lines(sealed, mark)
        return msgspec.convert(unpack(line), kind)
    except (Refusal, ValueError) as error:
        raise Unreadable from error


def save_entry(entry: AnyEntry) -> bytes:
    return save(entry, next(mark for mark, kind in ENTRIES.items() if type(entry) is kind))


def read_entry(sealed: bytes) -> AnyEntry:
    mark = mark_of(sealed)
    return read(sealed, ENTRIES[mark], mark)


def facts(saved: SavedTable, kinds: Mapping[str, type[_S]]) -> Iterator[_S]:
    """Those since the checkpoint. Read them within `naming_damage`."""
    for step in saved.steps:
        for fields in map(unpack, _lines(step)):
            yield msgspec.convert(fields, kinds[fields["type"]])


@contextmanager
def naming_damage(part: str) -> Iterator[None]:
    try:
        yield
    except (Unreadable, Refusal, ValueError, LookupError) as error:
        raise Unreadable(part) from error


def restore(saved: SavedTable) -> State:
    with naming_damage(f"table {saved.code}"):
        state = read(saved.checkpoint, State)
        for fact in facts(saved, _FACTS):
            if isinstance(fact, Secret):
                state.apply_secret(fact)
            elif isinstance(fact, Event) and fact.seq == state.view.seq + 1:
                state.apply_event(fact)
            else:
                raise Unreadable
    return state


def _lines(sealed: bytes, mark: bytes = FORMAT) -> list[bytes]:
    return unseal(sealed, mark).split(b"\n")[:-1]
