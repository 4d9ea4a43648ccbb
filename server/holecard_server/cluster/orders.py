"""What one node asks of them all, through a row that each reads once."""

from typing import Literal

import msgspec

from holecard_server.storage.interface import Target


class _Order(msgspec.Struct, tag=True):
    pass


class FromOperator(_Order):
    kind: Literal["announce", "close", "evict", "bans", "displace", "eject", "mute", "unmute"]
    argument: str
    why: str = ""
    only: Target | None = None  # the ban that has changed; an older node does not say


class SignIns(_Order):
    """Any older connection of these players must go, and with a table's code any older seat."""

    players: dict[str, tuple[float, str]]  # when they signed in, on the database's clock


class RollCall(_Order):
    """Each node writes who is connected to it in its own row."""

    id: str


ClusterOrder = FromOperator | SignIns | RollCall

_DECODER: msgspec.msgpack.Decoder[ClusterOrder] = msgspec.msgpack.Decoder(ClusterOrder)
pack = msgspec.msgpack.encode


def unpack(body: bytes) -> ClusterOrder | None:
    """None for one that only a newer release knows."""
    try:
        return _DECODER.decode(body)
    except msgspec.DecodeError:
        return None
