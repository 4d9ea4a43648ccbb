"""One owner commits, whatever the others believe."""

import asyncio
from contextlib import AsyncExitStack

import asyncpg
import pytest

from holecard_server.storage.interface import Home, KeptShoe, StoreError
from holecard_server.storage.postgres import store as module
from holecard_server.storage.postgres.store import PostgresStore
from tests.cluster import ledger
from tests.cluster.ledger import query
from tests.server.storage.samples import account, entry, new_table, step
from tests.support import until

_WAITING = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture
async def node(database):
    async with AsyncExitStack() as stack:

        async def node(address, url=database, lease_s=60):
            store = PostgresStore(url, address, lease_s)
            await store.open()
            stack.push_async_callback(store.close)
            return store

        yield node


async def move(url, table_id, heir):
    await query(url, "UPDATE holecard.tables SET node = NULL WHERE id = $1", table_id)
    await heir.member.adopt({table_id: heir.member.id})
    return await heir.load(table_id)


@pytest.mark.parametrize("extra", [{}, {"last": True}, {"checkpoint": b"stale"}])
async def test_a_fenced_table_writes_nothing_and_fails_alone(node, database, extra):
    old, new = await node("old:1"), await node("new:1")
    a, b = await new_table(old, "a"), await new_table(old, "b")
    adopted = await move(database, "a", new)
    stale = step(a, 1, shoes=[KeptShoe(1, 0, b"a seed in play")], entry=entry("z"), **extra)
    assert await old.commit([stale, step(b, 1)]) == {"a"}
    assert (await new.load("a"), await new.shoe("a", 1)) == (adopted, None)
    assert (await old.load("a"), await old.find_table("A")) == (None, Home("a", "A", "new:1"))
    assert (await old.load("b")).number == 1


async def test_the_heirs_step_is_not_mistaken_for_the_old_owners_retry(node, database):
    old, new = await node("old:1"), await node("new:1")
    table = await new_table(old, "a")
    await new.commit([step(await move(database, "a", new), 1, b"the heir's")])
    assert await old.commit([step(table, 1)]) == {"a"}


async def test_a_table_that_comes_back_to_a_node_fences_that_nodes_older_actor(node, database):
    one, two = await node("one:1"), await node("two:1")
    first = await new_table(one, "a")
    await move(database, "a", two)
    second = await move(database, "a", one)
    assert not one.surely_holds("a", first.epoch)
    assert await one.commit([step(first, 1)]) == {"a"}
    assert await one.commit([step(second, 1)]) == set()


async def test_a_step_that_would_leave_a_gap_is_fenced(node):
    """As after a failover to a replica that had missed a commit."""
    store = await node("one:1")
    assert await store.commit([step(await new_table(store, "a"), 2)]) == {"a"}


async def test_a_commit_that_began_before_an_adoption_ended_is_fenced(node, database):
    old = await node("old:1")
    table, adopter = await new_table(old, "a"), await asyncpg.connect(database)
    await adopter.execute("BEGIN; UPDATE holecard.tables SET epoch = epoch + 1")
    committing = asyncio.create_task(old.commit([step(table, 1)]))
    await until(lambda: query(database, _WAITING))
    await adopter.execute("COMMIT")
    await adopter.close()
    assert await committing == {"a"}


async def test_nodes_that_race_for_orphans_adopt_each_once(node, database):
    gone, *heirs = [await node(f"node:{n}") for n in range(4)]
    names = [f"t{n}" for n in range(12)]
    for name in names:
        await new_table(gone, name)
    await gone.member.leave()
    await asyncio.gather(*(h.member.adopt(dict.fromkeys(names, h.member.id)) for h in heirs))
    loaded = [table for heir in heirs for table in await heir.load_many(names)]
    assert sorted((table.id, table.epoch) for table in loaded) == [(n, 2) for n in sorted(names)]


async def test_a_lease_is_ended_only_once_it_has_run_out(node, database):
    one, two = await node("one:1"), await node("two:1")
    table = await new_table(one, "a")
    seen, _ = await two.member.nodes()
    assert not await two.member.evict(seen)
    await query(database, "UPDATE holecard.nodes SET renewed_at = now() - interval '61 s'")
    assert await one.commit([step(table, 1)]) == set(), "an expired lease alone stops nobody"
    assert await two.member.evict(seen)
    assert not await one.member.renew(None)
    assert not one.surely_holds("a", table.epoch)


@pytest.mark.parametrize("extra", [{}, {"last": True}, {"checkpoint": b"state"}])
async def test_the_retry_of_a_commit_whose_answer_was_lost(node, wire, database, extra):
    store = await node("one:1", wire.url)
    batch = [step(await new_table(store, "a"), 1, shoes=[KeptShoe(1, 0, b"shoe")], **extra)]
    wire.lose_answer_to(b"facts 1")
    with pytest.raises(StoreError):
        await store.commit(batch)
    rows = "SELECT j::text FROM holecard.journal j UNION ALL SELECT s::text FROM holecard.shoes s"
    saved = await query(database, rows)
    assert await store.shoe("a", 1) == b"shoe"
    assert await store.commit(batch) == set()
    assert await query(database, rows) == saved


async def test_a_statement_that_times_out_on_a_lock_does_not_stay_queued(node, database):
    store = await node("one:1", lease_s=1)
    table, blocker = await new_table(store, "a"), await asyncpg.connect(database)
    await blocker.execute("BEGIN; LOCK holecard.tables")
    with pytest.raises(StoreError, match="no answer"):
        await store.commit([step(table, 1)])

    async def none_waits():
        return not await query(database, _WAITING)

    await until(none_waits)
    await blocker.close()


async def test_without_the_epoch_check_the_ledger_shows_two_owners(node, database, monkeypatch):
    """The soak's evidence is worth something only if it can come out badly."""
    monkeypatch.setattr(module, "_STEPS", module._STEPS.replace("t.epoch = b.epoch", "true"))
    await ledger.install(database)
    old, new = await node("old:1"), await node("new:1")
    table = await new_table(old, "a")
    await new.commit([step(await move(database, "a", new), 1)])
    assert not (await ledger.audit(database))["breaches"]
    await old.commit([step(table, 2)])
    assert len((await ledger.audit(database))["breaches"]) == 2


async def test_the_journal_and_the_news_stay_bounded(node, database):
    store = await node("one:1")
    a, b = await new_table(store, "a"), await new_table(store, "b")
    for n in range(1, 11):
        await store.commit([step(a, n, checkpoint=None if n % 3 else b"c"), step(b, n, last=n > 9)])
    await store.member.give_order(b"old")
    await query(
        database,
        "UPDATE holecard.tables SET closed_at = closed_at - interval '301 s';"
        "UPDATE holecard.orders SET given_at = given_at - interval '301 s'",
    )
    await store.sweep(0, 1, 1)
    kept = [await query(database, f"TABLE holecard.{t}") for t in ("journal", "tables", "orders")]
    assert list(map(len, kept)) == [2, 1, 0]


async def test_news_that_commits_out_of_order_is_read_once(node, database):
    member, slow = (await node("one:1")).member, await asyncpg.connect(database)
    news = await member.news(None, every_table=True)
    await slow.execute("BEGIN; INSERT INTO holecard.orders (body) VALUES ('slow')")
    await member.give_order(b"quick")
    news = await member.news(news.cursor, every_table=False)
    assert news.orders == [b"quick"]
    await slow.execute("COMMIT")
    await slow.close()
    assert (await member.news(news.cursor, every_table=False)).orders == [b"slow"]


async def test_a_node_that_met_a_player_as_a_guest_does_not_shorten_their_name(node):
    store = await node("one:1")
    await store.add_account(account(kind="regular", expires_at=9999), 0)
    await store.renew_accounts([account(kind="guest", expires_at=100)])
    assert (await store.account("ana", 200)).kind == "regular"
