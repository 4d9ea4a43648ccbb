"""Messages to lines and back.

msgspec packs a message, and unpacks a well-formed request, in one call. Any other line is first
unpacked by msgpack into a plain map, from which we can say just what is wrong with it.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_
from typing import Any, TypeVar

import msgpack
import msgspec

from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.events import EVENTS, Event
from holecard_protocol.framing import frame, unframe
from holecard_protocol.replies import REPLIES, Reply
from holecard_protocol.requests import REQUESTS, Request, RequestId

_S = TypeVar("_S", bound=msgspec.Struct)
_CONTAINERS = frozenset({dict, list})
_decode_request: Callable[[bytes], Request] = msgspec.msgpack.Decoder(reduce(or_, REQUESTS)).decode
_OPENERS = bytes(0x80 <= byte <= 0x9F or 0xDC <= byte <= 0xDF for byte in range(256))
"""For `translate`: 1 for each byte that can begin a map or a list."""


def unboxed(value: Any) -> Any:
    """Python's own number, switch or text, for one of numpy's. Any other value stays as it is."""
    return value.item() if getattr(value, "shape", None) == () else value


def _packable(value: object) -> object:
    if (plain := unboxed(value)) is value:
        raise TypeError(f"a message cannot hold a value of type {type(value).__name__}")
    return plain


_pack = msgspec.msgpack.Encoder(enc_hook=_packable).encode


def by_tag(types: Iterable[type[_S]]) -> dict[str, type[_S]]:
    return {str(kind.__struct_config__.tag): kind for kind in types}


_REQUESTS = by_tag(REQUESTS)
_FROM_SERVER: dict[str, type[Event] | type[Reply]] = {**by_tag(EVENTS), **by_tag(REPLIES)}


def encode(message: msgspec.Struct) -> bytes:
    """The message's line, newline and all."""
    return frame(_pack(message))


def unpack(line: bytes) -> dict[str, Any]:
    """The map in a line that has lost its newline. Raises `Refusal`."""
    try:
        fields = msgpack.unpackb(unframe(line))
    except (ValueError, TypeError, OverflowError):
        raise Refusal("bad_message", "That line is not one msgpack map.") from None
    if type(fields) is not dict:
        raise Refusal("bad_message", "A message must be a msgpack map.")
    return fields


def request_id(line: bytes) -> RequestId | None:
    """The id to repeat in an error, however wrong the rest of the request is."""
    try:
        given = unpack(line).get("id")
    except Refusal:
        return None
    return given if type(given) is int or (type(given) is str and len(given) <= 64) else None


def to_request(line: bytes, nesting: int) -> Request:
    """The request in a line that has lost its newline. Raises `Refusal`."""
    if line.translate(_OPENERS).count(1) <= nesting:  # so it cannot nest too deeply
        try:
            return _decode_request(unframe(line))
        except (msgspec.DecodeError, ValueError):
            pass
    fields = unpack(line)
    kind = _REQUESTS.get(_tag(fields))
    if kind is None:
        raise Refusal("unknown_type", f"There is no message of type {fields['type']!r:.40}.")
    if _deeper(fields, nesting):
        raise over_limit("nesting", f"A message may nest {nesting} levels deep.")
    return _convert(fields, kind)


def from_server(line: bytes) -> Event | Reply | None:
    """A server's message. One of an unknown type is a bare `Event` if numbered, or else None."""
    fields = unpack(line)
    kind = _FROM_SERVER.get(_tag(fields))
    if kind is None:
        return Event(seq=fields["seq"]) if type(fields.get("seq")) is int else None
    return _convert(fields, kind)


def _tag(fields: dict[str, Any]) -> str:
    tag = fields.get("type")
    if type(tag) is not str:
        raise Refusal("bad_message", "A message needs a string `type`.")
    return tag


def _convert(fields: dict[str, Any], kind: type[_S]) -> _S:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        message = f"That `{fields['type']}` message is wrong: {error!s:.200}."
        raise Refusal("bad_message", message) from None


def _deeper(fields: dict[str, Any], levels: int) -> bool:
    level: list[Any] = [fields]
    for _ in range(levels):
        inside = (item.values() if type(item) is dict else item for item in level)
        level = [item for items in inside for item in items if type(item) in _CONTAINERS]
        if not level:
            return False
    return True
