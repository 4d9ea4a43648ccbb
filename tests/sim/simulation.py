"""One seed: people play while things break; then all is mended, and play must go on.

`python -m tests.sim.simulation FIRST [COUNT]` runs seeds. See docs/internals/testing.md.
"""

import asyncio
import gc
import hashlib
import sys
import time
import traceback
from collections import Counter

from holecard_protocol.rules import Rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_server.config.settings import HouseTable
from holecard_server.storage import pacing
from tests.sim.disk import COMMIT_MOMENTS
from tests.sim.ledger import cards_in
from tests.sim.players import Person
from tests.sim.world import World

STEPS = 200
_NAMES = ("Ana", "Ben", "Chloé", "Dev", "惠子", "Femi", "Gus")
_FAULTS = {
    "cut": 6, "half_cut": 2, "silence": 1, "stall": 2, "deaf": 1,
    "outage": 2, "slow": 1, "lose": 3, "crash": 2, "stop": 0.5,
}  # fmt: skip
_CALLS = ("commit", "commit", "commit", "create_table", "find_table", "load", "account")
_HOUSE_TABLE = HouseTable(TableSettings(name="House", stakes=Stakes()), Rules(decks=1))


class Simulation:
    """A step is one thing that a person does, or one fault."""

    def __init__(self, seed):
        self.seed, self.world = seed, World(seed)
        self.random = self.world.random
        self.people = []
        self.steps = 0
        self._restarting = None

    def run(self):
        try:
            self.world.run(self._main())
            self._check_logs()
            assert self.steps >= STEPS and self.world.crashes >= 1, "the seed was too gentle"
        except Exception as error:
            error.add_note(
                f"Seed {self.seed} failed at step {self.steps}. "
                f"To see it again: python -m tests.sim.simulation {self.seed}"
            )
            raise
        return self

    def tally(self):
        events = [
            event for table in self.world.ledger.tables.values() for event in table.events[1:]
        ]
        counts = Counter(event.__struct_config__.tag for event in events)
        return counts + Counter(steps=self.steps, crashes=self.world.crashes, events=len(events))

    def fingerprint(self):
        """The same only if the same things happened, ending at the same instant."""
        events = [table.events for table in self.world.ledger.tables.values()]
        return hashlib.sha256(repr((events, self.world.now)).encode()).hexdigest()

    async def _main(self):
        await self._set_up()
        sure_crash = self.random.randrange(10, STEPS - 10)
        while self.steps < STEPS or not self.world.crashes:
            self.steps += 1
            if self.steps >= sure_crash and not self.world.crashes and not self._restarting:
                self._crash()
            else:
                self._step()
            await self._pause()
        await self._mend()
        await self._play_on()
        self._check_answers()
        await self._check_lobby()
        await self._go_home()

    async def _set_up(self):
        world, random = self.world, self.random
        # A few tables must count as a load, or no commit would ever wait.
        world.patch.setattr(pacing, "BUSY_TABLES", random.choice([1, 3, pacing.BUSY_TABLES]))
        await world.start(
            hold_s=random.choice([8, 40, 300]),
            sit_out_s=random.choice([15, 1800]),
            empty_table_s=random.choice([5, 30]),
            mailbox=random.choice([1, 3, 256]),
            stacks_per_table=random.choice([1, 1000]),
            spectators=random.choice([1, 50]),
            house_tables=(_HOUSE_TABLE,) if random.random() < 0.15 else (),
        )
        for number, name in enumerate(_NAMES[: random.choice([1, 2, 2, 3, 3, 3, 4, 4, 7])]):
            address = random.choice(["127.0.0.1", f"192.0.2.{number}"])
            person = Person(world, name, address, self.people)
            await person.reopen()
            await person.attempt(person.join)
            self.people.append(person)
        world.network.delay_s = (0.001, random.choice([0.001, 0.05, 0.4]))
        world.network.split_chance = random.choice([0, 0.3])
        world.disk.delay_s = (0, random.choice([0, 0.004, 0.1]))

    def _step(self):
        random = self.random
        asked = [person for person in self.people if person.client.asked and not person.doing]
        roll = random.random()
        if roll < 0.06:
            self._break_something()
        elif asked and roll < 0.75:
            person = random.choice(asked)
            person.start(person.answer)
        else:
            person = random.choice(self.people)
            person.start(person.choose())

    async def _pause(self):
        """Often no time at all, so that things collide; now and then enough for a clock to end."""
        roll = self.random.random()
        if roll < 0.015:
            await asyncio.sleep(self.random.uniform(3, 35))
        elif roll < 0.8:
            await asyncio.sleep(self.random.uniform(0, 0.3))
            # Steps are not spent on a world in which nothing gets through.
            for _ in range(8):
                if not all(person.doing for person in self.people):
                    break
                await asyncio.sleep(0.3)

    # Faults

    def _break_something(self):
        world, random = self.world, self.random
        link = random.choice(self.people).client.link
        (fault,) = random.choices(list(_FAULTS), list(_FAULTS.values()))
        if fault == "cut":
            link.cut()
        elif fault in ("half_cut", "silence", "stall"):
            link.go_silent()
            if fault == "half_cut":  # the client knows at once, and the server does not
                link.close()
            elif fault == "stall":
                world.loop.call_later(random.uniform(0, 12), link.come_back)
        elif fault == "deaf":
            link.pause_reading()
            world.loop.call_later(random.uniform(0, 12), link.resume_reading)
        elif fault == "lose":
            world.disk.answers_to_lose.append(random.choice(_CALLS))
        elif fault == "slow":
            world.disk.stalls_s.append(random.uniform(1, 12))
        elif self._restarting:
            pass
        elif fault == "outage":
            world.disk.fail(random.choice([0.1, 2, 15]))
        elif fault == "crash":
            self._crash()
        else:
            self._restarting = asyncio.create_task(self._restart(world.stop))

    def _crash(self):
        world, moment = self.world, self.random.choice([*COMMIT_MOMENTS, "now", "power cut"])

        async def crash():
            if moment in COMMIT_MOMENTS:
                world.crash_at_commit(moment)
                for _ in range(20):
                    if world.machine.alive:
                        await asyncio.sleep(0.2)
            world.crash(silently=moment == "power cut")

        self._restarting = asyncio.create_task(self._restart(crash))

    async def _restart(self, end):
        await end()
        await asyncio.sleep(self.random.choice([0, 0.5, 2, 20]))
        self.world.disk.mend()
        await self.world.start()
        self._restarting = None

    # The end

    async def _mend(self):
        world = self.world
        if self._restarting:
            await self._restarting
        world.disk.mend()
        world.disk.answers_to_lose.clear()
        world.disk.stalls_s.clear()
        world.disk.delay_s, world.network.delay_s = (0, 0), (0.001, 0.001)
        for person in self.people:
            person.client.link.come_back()
            person.client.link.resume_reading()
        await self._until("every request is answered", lambda person: not person.doing)

    async def _play_on(self):
        """Everyone finishes another round, where they are if they can."""
        tables = self.world.ledger.tables

        def played(person):
            return sum(t.books.rounds_played[person.client.player_id] for t in tables.values())

        goals = {person: played(person) + 1 for person in self.people}

        def nudge(person):
            client = person.client
            if person.doing:
                return False
            if client.status.state == "closed":
                person.start(person.reopen)
            elif client.asked and not client.view.paused:
                person.start(person.answer)
            elif not client.seat:
                person.start(person.create)
            elif person.is_stuck():
                person.start(person.get_back_in)
            return played(person) >= goals[person]

        # A paused table whose host is away waits for their seat to expire.
        await self._until("play goes on", nudge, within_s=self.world.settings.hold_s + 120)
        await self._until("every request is answered", lambda person: not person.doing)
        await self._until("every client catches up", self._is_up_to_date)

    def _is_up_to_date(self, person):
        """They see their table as it is, and no other table thinks that they are there."""
        view = person.client.view
        for table in self.world.ledger.tables.values():
            seat = table.view.seat_of(person.client.player_id)
            if view and view.id == table.view.id:
                if view != table.view or (seat and seat.presence != "here"):
                    return False
            elif seat and seat.presence == "here" and table.view.phase != "closed":
                return False
        return True

    def _check_answers(self):
        done = {
            (player, (table_id, decision, answer))
            for table_id, table in self.world.ledger.tables.items()
            for decision, (player, answer) in table.books.answers.items()
        }
        meant = {(p.client.player_id, answer) for p in self.people for answer in p.meant}
        accepted = {(p.client.player_id, answer) for p in self.people for answer in p.accepted}
        assert done <= meant, f"moves that nobody made: {done - meant}"
        assert accepted <= done, f"moves that were accepted and lost: {accepted - done}"

    async def _check_lobby(self):
        asker = self.people[0].client

        def recount():
            listed = {}
            for table in self.world.ledger.tables.values():
                view = table.view
                seats = [s for s in view.occupied() if s.presence != "left" and not s.player.bot]
                in_use = seats or view.house or table.books.keeps_stack_of(asker.player_id)
                if view.settings.listed and not view.closing and in_use:
                    listed[view.code] = [seat.player.name for seat in seats]
            return listed

        for _ in range(5):  # a held seat may expire just as we look
            page = await asker.tables()
            shown = {table.code: table.players for table in page.tables}
            if (shown, page.online) == (recount(), len(self.people)):
                return
            await asyncio.sleep(3)
        raise AssertionError(f"the lobby shows {shown} and {page.online} online, not {recount()}")

    async def _go_home(self):
        """Leaving retires the shoes, so that the cards of every one are checked."""
        for person in self.people:
            await person.client.leave()
            await person.client.close()
        shoes = [table.view for table in self.world.ledger.tables.values()]
        await self.world.until(
            lambda: not any(view.shoe.in_play for view in shoes), self.world.settings.hold_s + 60
        )

    async def _until(self, what, condition, within_s=60):
        deadline = self.world.now + within_s
        while late := [person for person in self.people if not condition(person)]:
            state = [(p.name, p.client.status, [*p.doing.values()]) for p in late]
            assert self.world.now < deadline, f"not true after {within_s} s: {what}. {state}"
            await asyncio.sleep(0.25)

    def _check_logs(self):
        text = repr(self.world.logs)
        secrets = [*self.world.ledger.seeds, *(person.client.token for person in self.people)]
        assert not any(secret in text for secret in secrets), "a seed or a token is in the log"
        assert not cards_in(self.world.logs), "a card is in the log"


def main(first, count=1, kind=Simulation):
    gc.freeze()
    gc.set_threshold(100_000)  # a tenth quicker
    total, failed, began = Counter(), [], time.process_time()
    for seed in range(first, first + count):
        try:
            total += kind(seed).run().tally()
        except Exception:
            traceback.print_exc(limit=-4 if count > 1 else None)
            failed.append(seed)
        if (seed - first + 1) % 100 == 0:
            print(f"{seed - first + 1} seeds, {len(failed)} failed", flush=True)
    print(", ".join(f"{number} {name}" for name, number in total.most_common()))
    print(f"{count} seeds in {time.process_time() - began:.0f} CPU-seconds. Failed: {failed}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
