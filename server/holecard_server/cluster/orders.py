"""What one node asks of them all, through a row that each reads once."""

from typing import Literal

import msgspec


class _Order(msgspec.Struct, tag=True):
    pass


class FromOperator(_Order):
    kind: Literal["announce", "close", "bans", "displace"]
    argument: str


class SignIns(_Order):
    """Any older connection of these players must go."""

    at: dict[str, float]  # by player, on the database's clock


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
