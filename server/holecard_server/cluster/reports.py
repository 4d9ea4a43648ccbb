"""`admin status`, `players` and `chat`, for the whole cluster."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from holecard_protocol.errors import Refusal
from holecard_server.cluster import orders
from holecard_server.cluster.roster import Roster
from holecard_server.lobby.peers import Row
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres.membership import Membership, Node

NODES_SHOWN = 100  # in a reply, which must fit a line
_SUMMED = ("connections", "players", "tables", "rounds")


def status_of(node: Node) -> Row:
    """What the node last said of itself, as it renewed its lease."""
    return msgspec.msgpack.decode(node.status, type=dict[str, Any]) if node.status else {}


class Reports:
    def __init__(self, member: Membership, roster: Roster) -> None:
        self._member = member
        self._roster = roster
        self._calls: set[str] = set()  # our own, which we need not answer

    def status(self, own: Row) -> Row:
        nodes: list[Row] = [own | {"address": self._member.address}]
        nodes += [status_of(node) | {"address": node.address} for node in self._roster.others()]
        shown = ("address", "version", "uptime_s", *_SUMMED)
        return own | {
            **{key: sum(node.get(key, 0) for node in nodes) for key in _SUMMED},
            "tables": len(self._roster.entries),
            "tournaments": len(self._roster.tournaments),
            "node": self._member.address,
            "nodes": [{key: node.get(key) for key in shown} for node in nodes[:NODES_SHOWN]],
        }

    async def call_roll(self, question: tuple[str, ...]) -> list[Row]:
        call = os.urandom(8).hex()
        nodes = {n.id: n.address for n in self._roster.others()}
        answers: dict[str, bytes] = {}
        self._calls.add(call)
        await self._member.give_order(orders.pack(orders.RollCall(call, question)))
        with suppress(TimeoutError):
            async with asyncio.timeout(max(self._member.lease_s, 3)):
                while len(answers) < len(nodes):
                    await asyncio.sleep(0.1)
                    answers = await self._member.roll_call_answers(call, list(nodes))
        await self._member.end_roll_call(call)
        if silent := [address for node_id, address in nodes.items() if node_id not in answers]:
            raise Refusal("unavailable", f"The node {silent[0]} did not answer. Try again.")
        return [
            row | {"node": address}
            for node_id, address in nodes.items()
            for row in msgspec.msgpack.decode(answers[node_id])
        ]

    async def answer(self, call: orders.RollCall, ask: Callable[..., Awaitable[list[Row]]]) -> None:
        if call.id in self._calls:
            self._calls.remove(call.id)
            return
        rows = await ask(*call.question)
        with suppress(StoreError):  # whoever asked is told that we did not answer
            await self._member.answer_roll_call(call.id, msgspec.msgpack.encode(rows))
