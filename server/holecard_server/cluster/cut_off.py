"""Tells a database that is down from one that only this node cannot reach.

In the first case players should wait here. In the second, their tables are playing on without them.
"""

import asyncio
from contextlib import closing

from holecard_common.address import parse_address
from holecard_common.tls import unverified
from holecard_protocol import wire
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Error
from holecard_protocol.requests import Hello

_ANSWER_S = 2.0


async def still_saving(addresses: list[str]) -> list[str]:
    answers = await asyncio.gather(*map(_is_saving, addresses))
    return [address for address, saving in zip(addresses, answers, strict=True) if saving]


async def _is_saving(text: str) -> bool:
    """A node that cannot save refuses any hello for that, before it looks at the version."""
    try:
        address = parse_address(text)
        async with asyncio.timeout(_ANSWER_S):
            # We send no secret, and the players whom we send there check its certificate.
            reader, writer = await asyncio.open_connection(*address[:2], ssl=unverified())
            with closing(writer):
                writer.write(wire.encode(Hello(version=0, name="")))
                reply = wire.from_server((await reader.readline()).removesuffix(b"\n"))
    except (OSError, ValueError, Refusal):
        return False
    return isinstance(reply, Error) and reply.code == "bad_version"
