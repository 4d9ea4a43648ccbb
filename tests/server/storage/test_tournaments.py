"""What every store does for tournaments, and how a cluster keeps one together with its tables."""

import asyncio
from functools import partial

import pytest

from holecard_server.storage.interface import (
    KeptResults,
    NewTable,
    Skeletons,
    TournamentWrites,
)
from holecard_server.storage.sqlite.store import MemoryStore
from tests.server.storage.samples import account, entry, new_table, step
from tests.server.storage.test_every_store import settings, store  # noqa: F401
from tests.server.storage.test_fence import move, node  # noqa: F401

# ruff: noqa: F811


def writes(tables=(), released=(), results=None):
    drawn = [NewTable(entry(name, key=name), b"seated") for name in tables]
    return TournamentWrites(drawn, list(released), results)


async def end(store, name, at, listed=True, **places):
    kept = KeptResults(name.upper(), at, listed, name.encode(), b"body of " + name.encode(), places)
    last = step(await new_table(store, name), 1, last=True, tournament=writes(results=kept))
    for _ in range(2):  # as if the first answer was lost
        assert await store.commit([last]) == set()


async def test_a_draw_and_its_tables_are_saved_together_and_once(store):
    cup = await new_table(store, "cup")
    draw = step(cup, 1, tournament=writes(["cup-1", "cup-2"]))
    for _ in range(2):
        assert await store.commit([draw]) == set()
    one, two = sorted(await store.load_drawn(["cup-1", "cup-2", "cup-3"]))
    assert (one[:4], two.id) == (("cup-1", b"seated", [], 0), "cup-2")
    assert await store.commit([step(one, 1)]) == set()
    assert (await store.find_table("CUP-1")).id == "cup-1"
    assert (await store.peek("cup"))[:3] == ("cup", b"start", [b"facts 1"])


async def test_a_name_is_still_in_one_tournament_at_most(store):
    a, b = await new_table(store, "a"), await new_table(store, "b")
    claims = [store.claim(t.id, t.epoch, ["ana", "ben"]) for t in (a, b)]
    assert sorted(map(len, await asyncio.gather(*claims))) == [0, 2]
    first, second = (a, b) if await store.claimed("a") else (b, a)
    assert await store.claim(first.id, first.epoch, ["ana"]) == {"ana"}
    await store.commit([step(first, 1, tournament=writes(released=["ana"]))])
    assert await store.claim(second.id, second.epoch, ["ana", "ben"]) == {"ana"}
    await store.commit([step(first, 2, last=True, tournament=writes(released=["ana"]))])
    assert (await store.claimed(first.id), await store.claimed(second.id)) == (set(), {"ana"})


async def test_an_entrants_name_does_not_expire_until_the_tournament_ends(store):
    cup = await new_table(store, "cup")
    await store.add_account(account(expires_at=100), 0, Skeletons("ana", "ana"))
    await store.claim("cup", cup.epoch, ["id1"])
    await store.commit([step(cup, 1, tournament=writes(released=["id1"]))])
    await store.sweep(200, 1, 1)
    assert (await store.account("ana", 200)).id == "id1"
    assert not await store.add_account(account("id2"), 200, Skeletons("x", "x"))
    assert not await store.add_account(account("id2", "аna"), 200, Skeletons("ana", "ana"))
    await store.commit([step(cup, 2, last=True, tournament=writes())])
    assert await store.account("ana", 200) is None


async def test_results_are_listed_the_latest_first_and_keep_their_code(store):
    await end(store, "a", 10.5, ana=1, ben=2)
    await end(store, "b", 20.25, listed=False, ana=2)
    await end(store, "c", 1.8e9, ben=1)
    assert (await store.results("B"), await store.results("D")) == (b"body of b", None)
    assert await store.list_results(None, 0, 9) == [(b"c", None), (b"a", None)]
    assert await store.list_results("ana", 0, 9) == [(b"b", 2), (b"a", 1)]
    assert await store.list_results("ben", 1, 1) == [(b"a", 2)]
    assert await store.list_results("cy", 0, 9) == []
    assert await store.create_table(entry("d", code="A"), b"") is None


async def test_results_are_kept_for_a_time_and_up_to_a_number(store):
    for at, name in enumerate("abcd"):
        await end(store, name, at, ana=1)
    await store.forget_results(0, 100)
    assert [listing for listing, _ in await store.list_results("ana", 0, 9)] == [b"d", b"c", b"b"]
    await store.forget_results(0, 1)
    assert await store.list_results("ana", 0, 9) == [(b"d", 1)]
    assert await store.create_table(entry("e", code="A"), b"")


async def test_on_sqlite_a_reading_is_one_statement_whose_work_does_not_grow_with_the_results():
    """The file is locked against a second reader, so a commit may have to wait for this much."""
    store = MemoryStore()
    await store.open()
    db = store._db

    async def work_with(count):
        # One in two is listed, and one in two is Ana's.
        rows = [(f"T{n}", n, n % 2, ("ana", "ben")[n % 2]) for n in range(count)]
        db.executemany("REPLACE INTO results VALUES (?, ?, ?, x'00', x'00')", [r[:3] for r in rows])
        db.executemany(
            "REPLACE INTO places VALUES (?, ?, ?, 1)", [(r[3], r[1], r[0]) for r in rows]
        )
        work = []
        for read, *arguments in (
            (store.results, "T7"),
            (store.results, "NONE"),
            (store.list_results, "cy", 0, 31),
            *((store.list_results, who, skip, 31) for who in (None, "ana") for skip in (0, 1000)),
        ):
            statements, instructions = [], []
            db.set_trace_callback(statements.append)
            db.set_progress_handler(partial(instructions.append, None), 10)
            await read(*arguments)
            db.set_progress_handler(None, 0)
            db.set_trace_callback(None)
            assert len(statements) == 1
            work.append(len(instructions))
        return work

    few = await work_with(2100)
    assert await work_with(8400) == pytest.approx(few, abs=2)
    assert max(few) < 1000  # a scan of even the smaller store takes more
    await store.close()


async def test_a_node_that_has_lost_a_tournament_can_write_nothing_for_it(node, database):
    old, new = await node("old:1"), await node("new:1")
    cup = await new_table(old, "cup")
    await old.claim("cup", cup.epoch, ["ana"])
    await move(database, "cup", new)
    kept = KeptResults("CUP", 1, True, b"", b"", {"ana": 1})
    stale = step(cup, 1, last=True, tournament=writes(["cup-1"], ["ana"], kept))
    assert await old.commit([stale]) == {"cup"}
    assert await old.claim("cup", cup.epoch, ["ben"]) == set()
    assert await new.claimed("cup") == {"ana"}
    assert (await new.find_table("CUP-1"), await new.results("CUP")) == (None, None)


async def test_tables_go_only_to_the_node_that_has_their_tournament(node):
    first, second, third = [await node(f"{name}:1") for name in ("first", "second", "third")]
    cup = await new_table(first, "cup")
    await first.commit([step(cup, 1, tournament=writes(["cup-1", "cup-2"]))])
    assert (await second.find_table("CUP-1")).node == "first:1"
    await first.member.leave()
    await third.member.adopt({"cup-1": third.member.id})
    await third.member.adopt({"cup": second.member.id, "cup-2": third.member.id})
    assert len(await second.load_drawn(["cup-1", "cup-2"])) == 2
    await second.member.leave()
    assert (await third.find_table("CUP-2")).node is None
    assert await third.load("cup") and await third.load("cup-1")
