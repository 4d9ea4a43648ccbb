"""An entrant who knows only the protocol page: no library helps it to find its way back."""

import asyncio
import itertools

import msgspec

from holecard_protocol import events as e
from holecard_protocol.apply import apply
from holecard_protocol.view import TableView
from holecard_protocol.wire import by_tag
from tests.sim.loop import Machine
from tests.sim.peer import Peer
from tests.sim.world import HOST, PORT, on

_EVENTS = by_tag(e.EVENTS)
_ORDINARY_DECISIONS = 10**5  # a tournament numbers its own from here


def _progress(tournament):
    return "ended_at" in tournament, tournament["stage"]


class _Link(Peer):
    lost = False

    def connection_lost(self, error):
        self.lost = True


class Entrant:
    """`bets` is `least`, `most` or `any`. While `think_s` is None, it answers nothing."""

    def __init__(self, world, name, *, bets="any", think_s=0.0, **hello):
        self.world, self.name, self.bets, self.think_s = world, name, bets, think_s
        self.id = self.view = self.tournament = self.link = None
        self.heard = []
        self.accepted = set()  # numbers of the decisions whose answers got `ok`
        self.wants_link = True
        self._hello = {"version": 1, "name": name, **hello}
        self._machine = Machine("127.0.0.1")
        self._ids = itertools.count(1)
        self._pending = {}  # by id: the request, and its future
        self._welcomed = False

    async def connect(self):
        with on(self._machine):
            self._task = asyncio.create_task(self._stay())
        await self.world.until(lambda: self._welcomed)
        return self

    @property
    def seat(self):
        return self.view and self.view.seat_of(self.id)

    @property
    def online(self):
        return self._welcomed and not self.link.lost

    def all(self, kind):
        return [message for message in self.heard if message["type"] == kind]

    def ask(self, kind, /, **fields):
        """The future reply. It is sent again after each drop until it is answered."""
        number = next(self._ids)
        self._pending[number] = (kind, fields, self.world.loop.create_future())
        if self.online:
            self.link.send(kind, id=number, **fields)
        return self._pending[number][2]

    def awaits(self, kind):
        return any(asked == kind for asked, _, _ in self._pending.values())

    def hang_up(self):
        """Until `wants_link` is set again."""
        self.wants_link = False
        self.link.link.close()

    async def _stay(self):
        while True:
            self._welcomed = False
            self.view = None
            if self.wants_link and self.world.machine.alive:
                await self._use_link()
            await asyncio.sleep(self.world.random.uniform(0.05, 1))

    async def _use_link(self):
        try:
            _, self.link = await self.world.loop.create_connection(
                lambda: _Link(self._heard), HOST, PORT
            )
        except OSError:
            return
        self.link.send("hello", **self._hello)
        self.heard_at = self.world.now
        for beat in itertools.count(1):
            await asyncio.sleep(0.5)
            if self.link.lost or self.world.now - self.heard_at > 30:
                break
            if beat % 8 == 0 and self._welcomed:
                self.link.send("ping")
        self.link.link.close()

    def _heard(self, link, message):
        self.heard_at = self.world.now
        kind = message["type"]
        if kind == "pong" or link is not self.link:
            return
        self.heard.append(message)
        assert message.get("code") not in ("server_fault", "bad_message"), message
        if kind == "welcome":
            self._resume(message)
        elif kind == "error" and (not self._welcomed or message["code"] == "unavailable"):
            assert message["code"] in ("unavailable", "over_limit"), message
            link.link.close()  # and try again
            return
        elif kind == "snapshot":
            view = msgspec.convert(message["view"], TableView)
            assert not self.view or self.view.id == view.id, f"{self.name} is at two tables"
            self.view = view
            self._think()
        elif kind == "left":
            self.view = None
        elif kind == "tournament":
            last = self.tournament
            if last and last["code"] == message["code"]:
                assert _progress(last) <= _progress(message), "the tournament went backwards"
            self.tournament = message
        elif kind in _EVENTS:
            assert message["seq"] == self.view.seq + 1
            apply(self.view, msgspec.convert(message, _EVENTS[kind]))
            if kind == "paused" or (
                kind == "asked" and self.seat is self.view.seat(message["seat"])
            ):
                self._think()
        if request := self._pending.pop(message.get("id"), None):
            if kind == "ok" and request[1].get("decision", 0) > _ORDINARY_DECISIONS:
                assert request[1]["decision"] not in self.accepted, "a move acted twice"
                self.accepted.add(request[1]["decision"])
            request[2].set_result(message)

    def _resume(self, welcome):
        self._welcomed = True
        self.id = welcome["player"]
        self.token = self._hello["token"] = welcome["token"]
        for number, (kind, fields, _) in self._pending.items():
            self.link.send(kind, id=number, **fields)
        following = self.tournament and self.tournament["phase"] in ("open", "playing")
        if following and "tournament" not in welcome:
            self.ask("fetch_tournament", code=self.tournament["code"])

    def _think(self):
        if self.think_s is not None and self.seat and self.seat.decision:
            wait_s = self.world.random.uniform(0, self.think_s)
            self.world.loop.call_later(wait_s, self._answer, self.seat.decision)

    def _answer(self, asked):
        """However late, and wherever it is by now."""
        random = self.world.random
        if asked.kind == "bet":
            amounts = {"least": asked.min_bet, "most": asked.max_bet}
            amount = amounts.get(self.bets) or random.randint(asked.min_bet, asked.max_bet)
            self.ask("bet", decision=asked.decision, amount=amount)
        else:
            action = random.choice(asked.actions) if self.bets == "any" else asked.actions[1]
            self.ask("move", decision=asked.decision, action=action)


async def entered(world, count, *, rules=None, start=False, style=None, **settings):
    """That many entrants in a new tournament, with the first as its host; and its code."""
    if world.server is None:
        await world.start()
    entrants = [Entrant(world, f"P{number}", **style or {}) for number in range(count)]
    await asyncio.gather(*(entrant.connect() for entrant in entrants))
    opened = await entrants[0].ask("create_tournament", key="k", settings=settings, rules=rules)
    entries = [entrant.ask("enter", code=opened["code"]) for entrant in entrants[1:]]
    assert {reply["type"] for reply in [opened, *await asyncio.gather(*entries)]} == {"tournament"}
    if start:
        assert (await entrants[0].ask("start_tournament"))["type"] == "ok"
    return entrants, opened["code"]
