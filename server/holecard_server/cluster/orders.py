"""What one node asks of them all, through a row that each reads once."""

from typing import Literal

import msgspec

from holecard_protocol.replies import Someone
from holecard_server.storage.checksum import Unreadable, seal, unseal
from holecard_server.storage.interface import Target
from holecard_server.telemetry.logs import log


class _Order(msgspec.Struct, tag=True):
    pass


class FromOperator(_Order):
    kind: Literal["announce", "close", "evict", "displace", "eject", "mute", "unmute"]
    argument: str
    why: str = ""


class BanChanged(_Order):
    target: Target


class SignIns(_Order):
    """Any older connection of these players must go, and with a table's code any older seat."""

    players: dict[str, tuple[float, str]]  # when they signed in, on the database's clock


class RollCall(_Order):
    """Each node writes its answer, such as who is connected to it, in its own row."""

    id: str
    question: tuple[str, ...]


class FromLounge(_Order):
    node: str  # its id
    lines: list[bytes]  # of the lobby's chat
    people: list[Someone] | None  # all who are online there, or None if they are as before


ClusterOrder = FromOperator | BanChanged | SignIns | RollCall | FromLounge

_DECODER: msgspec.msgpack.Decoder[ClusterOrder] = msgspec.msgpack.Decoder(ClusterOrder)


def pack(order: ClusterOrder) -> bytes:
    return seal(msgspec.msgpack.encode(order))


def unpack(body: bytes) -> ClusterOrder | None:
    """None for one that is damaged, which must not hold up the rest."""
    try:
        return _DECODER.decode(unseal(body))
    except (Unreadable, msgspec.DecodeError):
        log.error("order_unreadable")
        return None
