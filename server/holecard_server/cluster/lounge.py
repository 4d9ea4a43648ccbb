"""Makes the nodes' lounges one: each tells the others what was said there, and who is there."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from holecard_protocol.replies import Someone
from holecard_server.actor.crowds import MOST_WAITING
from holecard_server.cluster import orders
from holecard_server.cluster.roster import Roster
from holecard_server.lounge.desk import Lounge
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres.membership import Membership

_AGAIN_S = 30.0  # for a node that missed the last list


class SharedLounge:
    def __init__(self, lounge: Lounge, member: Membership, roster: Roster) -> None:
        self._lounge = lounge
        self._member = member
        self._roster = roster
        self._said: deque[bytes] = deque(maxlen=MOST_WAITING)  # here, and not yet passed on
        self._people: dict[str, list[Someone]] = {}  # by node
        self._told: tuple[list[Someone], list[str]] = ([], [])  # the last list, and to which nodes
        self._told_at = 0.0
        lounge.chat.relay = self._said.append
        lounge.people.on_other_nodes = self._on_other_nodes

    async def run(self, every_s: float) -> None:
        while True:
            await asyncio.sleep(every_s)
            lines = list(self._said)
            self._said.clear()
            if others := [node.id for node in self._roster.others()]:
                with suppress(StoreError):  # chat is not worth keeping through an outage
                    await self._tell(lines, others)

    def hear(self, news: orders.FromLounge) -> None:
        if news.node == self._member.id:
            return
        for line in news.lines:
            self._lounge.chat.room.tell(line)
        if news.people is not None:
            known = {node.id for node in self._roster.nodes}
            self._people = {node: rows for node, rows in self._people.items() if node in known}
            self._people[news.node] = news.people

    async def _tell(self, lines: list[bytes], others: list[str]) -> None:
        people = await self._lounge.people.here()
        due = (people, others) != self._told or monotonic() > self._told_at + _AGAIN_S
        if lines or due:
            news = orders.FromLounge(self._member.id, lines, people if due else None)
            await self._member.give_order(orders.pack(news))
        if due:
            self._told = (people, others)
            self._told_at = monotonic()

    def _on_other_nodes(self) -> Iterator[Someone]:
        for node in self._roster.others():
            yield from self._people.get(node.id, [])
