"""A kind of actor that the server does not have: a counter that outlasts a crash."""

from msgspec import Struct

from holecard_server.actor.loop import SavedActor
from holecard_server.actor.messages import Run
from holecard_server.actor.result import Result
from holecard_server.lobby import running
from holecard_server.storage import codec
from tests.sim.world import simulated


class Listing(Struct):
    code: str


class CounterEntry(Struct):
    id: str
    key: str
    listing: Listing


class Added(Struct, tag="added"):
    amount: int


class State(Struct):
    entry: CounterEntry
    total: int = 0


class CounterActor(SavedActor):
    kind = "counter"
    mark = b"C"
    totals_shown = []

    def restore(self, saved):
        self.state = codec.read(saved.checkpoint, State, self.mark)
        self.state.total += sum(fact.amount for fact in codec.facts(saved, {"added": Added}))

    def checkpoint(self):
        return codec.save(self.state, self.mark)

    def describe(self):
        return self.state.entry

    def begin(self):
        return Result(self.outbox)

    def read(self, result, message):
        if isinstance(message, Added):
            assert message.amount, "a fault, which costs only this message"
            self.state.total += message.amount
            result.facts += codec.encode(message)

    def shown(self, result):
        self.totals_shown.append(self.state.total)

    def recover(self, saved, *, again):
        self.restore(saved)
        return self.begin()

    def has_ended(self):
        return False

    def wake_s(self):
        return float("inf")


@simulated
async def test_it_is_saved_recovered_and_never_taken_for_a_table(world):
    world.patch.setitem(codec.ENTRIES, CounterActor.mark, CounterEntry)
    world.patch.setattr(running, "KINDS", [*running.KINDS, CounterActor])
    world.ledger.opened = world.ledger.committed = lambda _: None  # it knows only blackjack
    world.expects_faults = True
    await world.start()
    store = world.server.status._context.journal.store
    entry = CounterEntry("c0" * 12, "its key", Listing("COUNT"))
    await store.create_table(entry, codec.save(State(entry), CounterActor.mark))
    assert await Run(await store.load(entry.id)).ask(world.server.status._context.lobby)
    for amount in (2, 0, 3):
        world.server.status._context.post("COUNT", Added(amount))
    await world.wait()
    world.crash()
    await world.start()
    world.server.status._context.post("COUNT", Added(10))
    await world.wait()
    assert CounterActor.totals_shown[-1] == 15
    assert (await (await world.peer("Ana")).ask("join", code="COUNT"))["code"] == "no_such_table"
    assert (await world.server.status.summary())["tables"] == 0
