"""Whole runs against a real server in this process."""

import asyncio
import contextlib
import itertools
import json
import signal
import sys
import types

import pytest
from msgspec.structs import replace

from holecard_client import PRESETS, Client, Rules, events
from holecard_common.address import Address
from holecard_loadtest.bots import crowd, tournament
from holecard_loadtest.plan import Plan
from holecard_loadtest.results.summary import summarise
from holecard_loadtest.run.progress import Progress
from holecard_loadtest.run.runner import run_load
from holecard_protocol.wire import encode, from_server
from holecard_server.engine.game import Game
from tests.support import running, serving

COMMAND = [sys.executable, "-c", "from holecard_loadtest.cli import main; main()", "run"]


async def load(server, **plan):
    plan = Plan(
        address=Address("127.0.0.1", server.port),
        **{"tables": 2, "duration_s": 0.4, "warm_up_s": 0} | plan,
    )
    return summarise(plan, await run_load(plan, Progress(), asyncio.Event()))


async def start(server, *flags):
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        *COMMAND, f"127.0.0.1:{server.port}", "--json", *flags, stdout=pipe, stderr=pipe
    )


@pytest.fixture
def emitted(monkeypatch):
    """Every event of the server's. Set `forge` to change them before anyone sees them."""

    class Emitted(list):
        forge = staticmethod(lambda event: event)

        def count_of(self, kind):
            return sum(isinstance(event, kind) for event in self)

    emitted = Emitted()
    emit = Game.emit

    def spy(game, event):
        emitted.append(emitted.forge(event))
        emit(game, emitted[-1])

    monkeypatch.setattr(Game, "emit", spy)
    return emitted


@pytest.mark.parametrize("rules", [*PRESETS.values(), Rules(second_chances=True)])
async def test_every_preset_is_played_and_its_tables_closed(rules, emitted, long_enough):
    async with serving() as server:
        summary = await load(server, rules=rules, seats=3)
    assert summary["examples"] == {"errors": [], "violations": []}
    assert 0 < summary["rounds"] <= emitted.count_of(events.Settled)
    answers = emitted.count_of(events.BetPlaced | events.Moved)
    assert (
        summary["actions"]
        <= answers
        == sum(summary["moves"].values()) - emitted.count_of(events.Rebought)
    )
    assert emitted.count_of(events.Closed) == 2


async def test_a_wrong_payout_fails_the_run(emitted):
    def overpay(result):
        """By a tenth of a credit, and with books that agree with themselves."""
        first, *others = result.hands
        return replace(
            result,
            hands=[replace(first, net_tenths=first.net_tenths + 1), *others],
            net_tenths=result.net_tenths + 1,
            stack_tenths=result.stack_tenths + 1,
        )

    def forge(event):
        if isinstance(event, events.Settled) and event.round == 1:
            return replace(event, results=list(map(overpay, event.results)))
        return event

    emitted.forge = forge
    async with serving() as server:
        run = await start(server, "--tables=2", "--think=0", "--duration=2", "--warm-up=0")
        out, err = await run.communicate()
    assert run.returncode == 1
    assert json.loads(out)["violations"] >= 1
    assert b"paid wrongly" in err


@contextlib.asynccontextmanager
async def tampering(server, change, seats):
    """A proxy that changes what the first few connections are shown of the first deal."""
    connections = itertools.count()

    async def relay(reader, writer, tamper):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while line := await reader.readline():
                event = from_server(line[:-1]) if tamper else None
                if isinstance(event, events.Dealt):
                    line = change(event)
                    tamper = False
                writer.write(line)

    async def connected(reader, writer):
        tamper = next(connections) < seats
        theirs, to_them = await asyncio.open_connection("127.0.0.1", server.port)
        await asyncio.gather(relay(reader, to_them, False), relay(theirs, writer, tamper))

    async with await asyncio.start_server(connected, "127.0.0.1", 0) as proxy:
        yield types.SimpleNamespace(port=proxy.sockets[0].getsockname()[1])


def other_up_card(dealt):
    return encode(replace(dealt, up="2c" if dealt.up != "2c" else "3c"))


@pytest.mark.parametrize(
    ("change", "seats", "complaint"),
    [
        (lambda _: b"", 1, "out of turn"),
        (lambda _: b"", 3, "out of turn"),
        (lambda dealt: 2 * encode(dealt), 1, "out of turn"),
        (lambda _: b"\xc1\n", 1, "makes no sense"),
        (other_up_card, 1, "different events"),
    ],
)
async def test_a_gap_or_a_difference_at_any_seat_fails_it(change, seats, complaint, long_enough):
    async with serving() as server, tampering(server, change, seats) as proxy:
        summary = await load(proxy, tables=1, seats=3, duration_s=0.3)
    assert summary["status"] == 1
    assert complaint in " ".join(summary["examples"]["violations"])


async def test_a_crowd_is_timed_for_each_kind_of_request_and_leaves_no_table(emitted, monkeypatch):
    monkeypatch.setattr(crowd, "_PAUSE_S", 0.005)
    kinds = {"bet", "move", "hello", "list", "search", "join", "say", "list_standings", "leave"}
    kinds |= {"create", "close_table", "fetch_shoe"}
    stop = asyncio.Event()

    class Watching(Progress):
        def update(self, stage, plan, record):
            if record.requests.keys() >= kinds or record.whole.errors.count:
                stop.set()

    async with serving(chat_per_minute=10**6) as server:
        plan = Plan(
            address=Address("127.0.0.1", server.port),
            tables=1,
            warm_up_s=0,
            duration_s=60,
            crowd=True,
            rules=Rules(penetration=0),
        )
        summary = summarise(plan, await run_load(plan, Watching(), stop))
    assert summary["examples"] == {"errors": [], "violations": []}
    assert summary["requests"].keys() == kinds
    assert all(0 < times["p50"] <= times["max"] for times in summary["requests"].values())
    assert emitted.count_of(events.Closed) == emitted.count_of(events.Sat) - 5 > 1


@pytest.fixture
def short_stages(monkeypatch):
    """One hand a stage, with one size of bet, so that many ties are played off."""
    settings = replace(tournament._SETTINGS, hands=1, max_bet=25)
    monkeypatch.setattr(tournament, "_SETTINGS", settings)
    monkeypatch.setattr(tournament, "_ASK_EVERY_S", 0.01)


async def test_a_tournament_is_played_to_its_end(short_stages):
    async with serving() as server:
        summary = await load(server, tournament=37, tables=7)
    assert (summary["status"], summary["examples"]) == (0, {"errors": [], "violations": []})
    stages = summary["tournament"]["stages"]
    assert [(stage["entrants"], stage["tables"]) for stage in stages] == [(37, 7), (7, 2), (4, 1)]
    assert all(stage["seating_s"] >= 0 for stage in stages)
    assert summary["tournament"]["winner"].startswith("load-")


async def test_a_tournament_table_that_promotes_its_loser_fails_the_run(short_stages, emitted):
    def forge(event):
        if not (isinstance(event, events.Ranked) and event.tournament.finished):
            return event
        ranking = tuple(
            replace(rank, goes_on=not rank.goes_on) for rank in event.tournament.ranking
        )
        return events.Ranked(replace(event.tournament, ranking=ranking))

    emitted.forge = forge
    async with serving() as server:
        summary = await load(server, tournament=3, tables=1)
    assert summary["status"] == 1
    assert "too many or too few go on" in summary["examples"]["violations"][0]


async def test_a_tournament_that_is_stopped_leaves_no_table_open(emitted):
    stop = asyncio.Event()

    def stop_at_the_first_deal(event):
        if isinstance(event, events.Dealt):
            stop.set()
        return event

    emitted.forge = stop_at_the_first_deal
    async with serving() as server:
        plan = Plan(address=Address("127.0.0.1", server.port), tournament=13, tables=3, warm_up_s=0)
        summary = summarise(plan, await run_load(plan, Progress(), stop))
        while await running(server) != [0]:
            await asyncio.sleep(0.01)
    assert (summary["status"], summary["examples"]) == (130, {"errors": [], "violations": []})


async def test_too_large_a_tournament_names_the_limit():
    async with serving(entrants=4) as server:
        summary = await load(server, tournament=6, tables=1)
    assert (summary["status"], list(summary["limits"])) == (1, ["entrants"])


async def test_a_table_that_finishes_no_round_fails_the_run():
    async with serving() as server:
        summary = await load(server, think_s=600, duration_s=0.2)
    assert (summary["status"], summary["idle_tables"], summary["errors"]) == (1, 2, 0)


async def test_a_limit_that_refuses_the_bots_is_named(emitted):
    async with serving(trusted=(), connections_per_address=8) as server:
        summary = await load(server, think_s=0.1)
    assert summary["status"] == 1
    assert list(summary["limits"]) == ["connections_per_address"]
    assert emitted.count_of(events.Closed) == 2


async def test_a_wrong_password_is_an_error():
    async with serving(password="open sesame") as server:
        summary = await load(server, password="open barley")
    assert (summary["status"], summary["actions"]) == (1, 0)
    assert "password" in summary["examples"]["errors"][0]


@pytest.mark.parametrize("processes", [1, 2])
async def test_tables_are_unlisted_and_ctrl_c_closes_them(emitted, processes):
    async with serving() as server, Client(f"127.0.0.1:{server.port}") as visitor:
        run = await start(server, "--tables=3", "--duration=100", f"--processes={processes}")
        while emitted.count_of(events.Sat) < 18:
            assert run.returncode is None
            await asyncio.sleep(0.05)
        assert (await visitor.tables()).tables == []
        run.send_signal(signal.SIGINT)
        out, err = await run.communicate()
    assert (run.returncode, json.loads(out)["errors"]) == (130, 0)
    assert b"Traceback" not in err
    assert emitted.count_of(events.Closed) == 3
