"""One seed: a whole tournament, while people come, go and withdraw, and things break.

`python -m tests.sim.tournaments FIRST [COUNT]` runs seeds. See docs/internals/testing.md.
"""

import asyncio
import sys
from collections import Counter

from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.entrants import entered
from tests.sim.players import random_table
from tests.sim.simulation import main
from tests.sim.world import World

FIELDS = (2, 7, 13, 19, 37)
_MISHAPS = {
    "cut": 6, "silence": 1, "go_away": 3, "doze": 2, "leave": 3, "withdraw": 2, "wander": 3,
    "watch": 2, "outage": 1, "slow": 0.5, "lose": 3, "crash": 3, "stop": 0.5,
}  # fmt: skip
_CALLS = ("commit", "commit", "claim", "claimed", "load_drawn", "find_table", "load", "results")


async def check_ending(world, entrants, code):
    """Wait for the end. There is one winner, everyone has a place, and nothing is left behind."""
    books = world.ledger.tournaments[code]
    await world.until(lambda: books.phase == "finished", 4 * 3600)
    places = sorted(books.places.values())
    assert books.places.keys() == books.names.keys() and places.count(1) == 1
    assert all(place == 1 + places.index(place) for place in places)

    for entrant in entrants:
        entrant.wants_link = True
    stayed = [e for e in entrants if e.id in books.names and not getattr(e, "withdrew", False)]
    await world.until(lambda: all(e.tournament["phase"] == "finished" for e in stayed), 120)
    assert all(e.tournament["you"]["place"] == books.places[e.id] for e in stayed)
    shown = await entrants[0].ask("fetch_tournament", code=code)
    if shown.get("limit") == "guesses_per_minute":  # they all tried to watch tables that had gone
        await world.wait(60)
        shown = await entrants[0].ask("fetch_tournament", code=code)
    by_name = {books.names[player]: place for player, place in books.places.items()}
    assert {each["name"]: each["place"] for each in shown["entrants"]} == by_name

    tables = books.tables.values()
    await world.until(lambda: all(table.view.phase == "closed" for table in tables))
    assert not any(table.view.shoe.in_play for table in tables), "a seed was never shown"
    rows = world.disk.db.execute("SELECT code FROM tables WHERE code LIKE ?", (f"{code}%",))
    assert not rows.fetchall() and not world.disk.count("entrants")
    done = [(number, by) for table in tables for number, (by, _) in table.books.answers.items()]
    assert len(dict(done)) == len(done), "a decision's number came twice"
    accepted = {(n, entrant.id) for entrant in entrants for n in entrant.accepted}
    assert accepted <= set(done), "a move was accepted and lost"
    return books


class TournamentSimulation:
    def __init__(self, seed):
        self.seed, self.world = seed, World(seed)
        self.random = self.world.random
        self.entrants = []
        self._restarting = None

    def run(self):
        try:
            self.books = self.world.run(self._main())
        except Exception as error:
            error.add_note(f"To see it again: python -m tests.sim.tournaments {self.seed}")
            raise
        return self

    def tally(self):
        tables = self.books.tables.values()
        results = [table.view.tournament for table in tables]
        return Counter(
            tournaments=1,
            crashes=self.world.crashes,
            tables=len(tables),
            hands=sum(table.view.round for table in tables),
            play_offs=sum(bool(result.play_off) for result in results),
            lots=sum(result.lots for result in results),
            withdrawals=sum(bool(rank.withdrawn) for result in results for rank in result.ranking),
        )

    async def _main(self):
        world, random = self.world, self.random
        await world.start(
            hold_s=random.choice([3, 40, 300]),
            mailbox=random.choice([1, 256]),
            lookups_per_s=random.choice([10, 2500]),
        )
        field = FIELDS[self.seed % len(FIELDS)]
        bots = min(random.choice([0, 0, 1, 5, 17]), field - 1)
        chips = random.choice([25, 60, 1000])
        self.entrants, self.code = await entered(
            world,
            field - bots,
            rules=random_table(random)[1] | {"second_chances": False},
            style={"bets": random.choice(["any", "any", "least", "most"]), "think_s": 1.0},
            hands=random.choice([1, 2, 4]),
            chips=chips,
            max_bet=random.choice([25, chips]),
            decision_s=5,
            break_s=random.choice([0, 0, 3]),
            bots=bots,
        )
        world.network.delay_s = (0.001, random.choice([0.001, 0.05, 0.4]))
        world.disk.delay_s = (0, random.choice([0, 0.004, 0.1]))
        books = world.ledger.tournaments[self.code]
        mean_s = random.choice([0.3, 1, 3])
        for _ in range(150):
            if books.phase == "finished":
                break
            self._start_if_open(books)
            self._mishap(books)
            await asyncio.sleep(random.expovariate(1 / mean_s))
        await self._mend()
        while books.phase == "open":
            self._start_if_open(books)
            await asyncio.sleep(5)
        return await check_ending(world, self.entrants, self.code)

    def _start_if_open(self, books):
        """Whoever is host by now. Under a low `lookups_per_s`, repeats would queue for minutes."""
        for entrant in self.entrants if books.phase == "open" else ():
            if entrant.online and not entrant.awaits("start_tournament"):
                entrant.ask("start_tournament")

    def _mishap(self, books):
        world, random = self.world, self.random
        entrant = random.choice(self.entrants)
        later_s = random.choice([0.1, 3, 20, 100])
        match random.choices(list(_MISHAPS), list(_MISHAPS.values()))[0]:
            case "cut":
                entrant.link.link.cut()
            case "silence":
                entrant.link.link.go_silent()
            case "go_away":
                entrant.hang_up()
                world.loop.call_later(later_s, setattr, entrant, "wants_link", True)
            case "doze":
                entrant.think_s = None
                world.loop.call_later(later_s, self._wake, entrant)
            case "leave":
                entrant.ask("leave")
                world.loop.call_later(later_s, self._wake, entrant)
            case "withdraw" if books.phase == "playing":
                entrant.withdrew = True
                entrant.ask("withdraw")
            case "wander":
                entrant.ask("leave")
                entrant.ask("quick_join", mode="credits")
            case "watch" if books.tables:
                entrant.ask("leave")
                entrant.ask("join", code=random.choice(list(books.tables)[-3:]), watch=True)
                entrant.ask("list_tournament_tables", code=self.code)
            case "lose":
                world.disk.answers_to_lose.append(random.choice(_CALLS))
            case "slow":
                world.disk.stalls_s.append(random.uniform(1, 12))
            case "outage" if not self._restarting:
                world.disk.fail(random.choice([0.1, 2, 15]))
            case "crash" if not self._restarting:
                self._restarting = asyncio.create_task(self._restart(self._crash))
            case "stop" if not self._restarting:
                self._restarting = asyncio.create_task(self._restart(world.stop))

    def _wake(self, entrant):
        entrant.think_s = 1.0
        entrant.ask("sit_out", out=False)

    async def _crash(self):
        world = self.world
        world.crash_at_commit(self.random.choice(COMMIT_MOMENTS))
        for _ in range(20):
            if world.machine.alive:
                await asyncio.sleep(0.2)
        world.crash()

    async def _restart(self, end):
        await end()
        await asyncio.sleep(self.random.choice([0, 0.5, 2, 20]))
        self.world.disk.mend()
        await self.world.start()
        self._restarting = None

    async def _mend(self):
        if self._restarting:
            await self._restarting
        self.world.disk.mend()
        self.world.disk.answers_to_lose.clear()
        self.world.disk.stalls_s.clear()


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:]), kind=TournamentSimulation))
