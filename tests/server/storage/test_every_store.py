"""What a store must do. Memory, SQLite and PostgreSQL all pass these."""

import asyncio

import pytest
from msgspec.structs import replace

from holecard_server.config.settings import Settings
from holecard_server.server import choose_store
from holecard_server.storage.interface import (
    Ban,
    Home,
    Kept,
    KeptShoe,
    Skeletons,
    Step,
    Target,
    ssh_key_hash,
    unseal_sheet,
)
from tests.server.storage.samples import account, entry, new_table, step


@pytest.fixture(params=["memory", "sqlite", "postgresql"])
def settings(request, tmp_path):
    if request.param == "postgresql":
        return Settings(store=request.getfixturevalue("database"), lease_s=60)
    return Settings(store="memory" if request.param == "memory" else str(tmp_path / "game.db"))


@pytest.fixture
async def store(settings):
    store = choose_store(settings)
    assert await store.open() == []
    yield store
    await store.close()


async def test_a_table_is_found_by_its_code_and_loads_its_steps_in_order(store):
    table = await new_table(store, "a")
    assert table[:4] == ("a", b"start", [], 0)
    facts = [bytes(range(256)) * number for number in range(1, 13)]
    for number, some in enumerate(facts, 1):
        assert await store.commit([step(table, number, some)]) == set()
    assert (await store.load("a"))[:4] == ("a", b"start", facts, 12)
    assert store.surely_holds("a", table.epoch)
    assert await store.find_table("A") == Home("a", "A")
    assert (await store.find_table("B' OR ''='"), await store.load("b")) == (None, None)


async def test_a_secret_is_made_once_whoever_asks_first(store):
    made = await asyncio.gather(*(store.kept_once("key", bytes([n]).title) for n in range(4)))
    assert set(made) == {await store.kept_once("key", pytest.fail)}


async def test_a_shelf_is_read_in_order_and_its_things_are_replaced_deleted_and_swept(store):
    await store.keep([Kept("s", name, b"old", 50 if name == "d" else None) for name in "edcba"])
    await store.keep([Kept("s", "b", b""), Kept("s", "c", None), Kept("other", "c", b"x")])
    found = await store.shelf("s", "b", "z", 2)
    assert [(thing.name, thing.unsealed()) for thing in found] == [("b", b""), ("d", b"old")]
    await store.sweep(50, 1, 1)
    assert [await store.kept("s", name) for name in "acd"] == [b"old", None, None]


async def test_what_a_step_keeps_is_saved_with_it_and_only_once(store):
    a, b = [await new_table(store, name) for name in "ab"]
    await store.keep([Kept("s", "gone", b"x")])
    first = step(a, 1, kept=[Kept("s", "n", b"first"), Kept("s", "gone", None)])
    batch = [first, step(b, 1, last=True, kept=[Kept("s", "n", b"second")])]
    await store.commit(batch)
    assert [await store.kept("s", name) for name in ("n", "gone")] == [b"second", None]
    await store.keep([Kept("s", "n", b"later")])
    await store.commit([*batch, Step("lost", 1, b"", kept=first.kept)])
    assert await store.kept("s", "n") == b"later"


async def test_a_key_makes_one_table_and_a_code_names_one(store):
    made = await asyncio.gather(*(store.create_table(entry(n, key="k"), b"") for n in "abcd"))
    (home,) = set(made)
    assert [n for n in "abcd" if await store.load(n)] == [home.id]
    assert await store.create_table(entry("e", code=home.code), b"") is None


async def test_a_batch_that_is_sent_again_writes_nothing_twice(store):
    a, b, c = [await new_table(store, name) for name in "abc"]
    shoes = [KeptShoe(1, 5.0, b"shoe")]
    batch = [step(a, 1, shoes=shoes), step(b, 1, checkpoint=b"later"), step(c, 1, last=True)]
    assert [await store.commit(batch) for _ in range(3)] == [set()] * 3
    assert (await store.load("a"))[1:4] == (b"start", [b"facts 1"], 1)
    assert (await store.load("b"))[1:4] == (b"later", [], 1)
    assert await store.load("c") is None


async def test_a_checkpoint_stands_for_the_steps_before_it(store):
    a, b = [await new_table(store, name) for name in "ab"]
    for number in (1, 2, 3):
        checkpoint = b"after 2" if number == 2 else None
        await store.commit([step(a, number, checkpoint=checkpoint), step(b, number)])
    await store.sweep(0, 10, 10)
    assert (await store.load("a"))[1:4] == (b"after 2", [b"facts 3"], 3)
    assert len((await store.load("b")).steps) == 3


async def test_a_step_of_an_unknown_table_fails_alone(store):
    table = await new_table(store, "a")
    assert await store.commit([Step("b", 1, b"x"), step(table, 1)]) == {"b"}
    assert (await store.load("a")).number == 1


async def test_a_closed_table_leaves_only_its_shoes_and_frees_its_code_and_key(store):
    table = await new_table(store, "a")
    await store.commit([step(table, 1, last=True, shoes=[KeptShoe(7, 5.0, b"shoe")])])
    assert (await store.find_table("A"), await store.load("a")) == (None, None)
    assert (await store.shoe("a", 7), await store.shoe("a", 8)) == (b"shoe", None)
    assert await store.commit([step(table, 2)]) == {"a"}
    assert await store.create_table(entry("b", "A", "key-a"), b"") == Home("b", "A")


async def test_a_table_can_be_given_up_after_a_step_that_was_never_sent(store):
    table = await new_table(store, "a")
    assert await store.commit([step(table, 2, last=True)]) == set()
    assert await store.load("a") is None


@pytest.mark.parametrize(("history_s", "count", "kept"), [(7.5, 9, [3, 4]), (99, 3, [2, 3, 4])])
async def test_the_oldest_shoes_go_first(store, history_s, count, kept):
    table = await new_table(store, "a")
    for number in range(1, 5):
        await store.commit([step(table, number, shoes=[KeptShoe(number, number, b"shoe")])])
    await store.sweep(10, history_s, count)
    assert [number for number in range(1, 5) if await store.shoe("a", number)] == kept


async def test_a_name_has_one_holder_until_it_expires(store):
    rivals = [account(f"id{n}", "zoë 🂡") for n in range(6)]
    won = await asyncio.gather(*(store.add_account(rival, 0) for rival in rivals))
    (holder,) = [rival for rival, it_won in zip(rivals, won, strict=True) if it_won]
    assert await store.add_account(holder, 0), "a retry is not a rival"
    assert await store.account("zoë 🂡", 99) == holder
    assert await store.account("zoë 🂡", 100) is None
    assert await store.add_account(account("heir", "zoë 🂡", expires_at=200), 100)
    await store.renew_accounts([holder])
    assert (await store.account("zoë 🂡", 150)).id == "heir"


async def test_an_ssh_key_holds_one_name_and_a_ban_keeps_it_from_the_sweep(store):
    key_hash = ssh_key_hash(bytes(32))
    rivals = [replace(account(f"id{n}", f"name{n}"), token_hash=key_hash) for n in range(6)]
    # In PostgreSQL, the loser of a dead heat meets the unique index, and is told to try again.
    won = await asyncio.gather(*(store.add_account(r, 0) for r in rivals), return_exceptions=True)
    (holder,) = [rival for rival, it_won in zip(rivals, won, strict=True) if it_won is True]
    assert await store.account_of_ssh_key(key_hash) == holder
    await store.set_ban(Ban("name", holder.key), True)
    await store.sweep(200, 1, 1)
    assert await store.account_of_ssh_key(key_hash) == holder
    await store.set_ban(Ban("name", holder.key), False)
    await store.sweep(200, 1, 1)
    assert await store.account_of_ssh_key(key_hash) is None


async def test_a_renewal_keeps_a_newer_token_and_outlives_a_sweep(store):
    await store.add_account(account(), 0)
    await store.add_account(account("id2", "ben"), 0)
    await store.set_token("id1", b"new")
    await store.renew_accounts([account(kind="regular", expires_at=500)])
    await store.sweep(200, 1, 1)
    ana = await store.account("ana", 200)
    assert (ana.token_hash, ana.kind, ana.expires_at) == (b"new", "regular", 500)
    assert await store.account("ben", 0) is None


@pytest.mark.parametrize("shared", ["exact", "folded"])
async def test_one_of_several_lookalikes_that_race_gets_in(store, shared):
    for race in range(10):
        rivals = [account(f"id{race}-{n}", f"ana{race}-{n}") for n in range(4)]
        looks = [Skeletons(r.key, r.key)._replace(**{shared: f"same{race}"}) for r in rivals]
        won = await asyncio.gather(*map(store.add_account, rivals, [0] * 4, looks))
        assert sorted(won) == [False, False, False, True]
    winner, loser = won.index(True), won.index(False)
    assert await store.add_account(rivals[winner], 0, looks[winner]), "a retry is not a rival"
    assert await store.add_account(rivals[loser], 100, looks[loser]), "the winner has expired"


async def test_a_ban_keeps_its_latest_terms_until_it_ends(store):
    ban, mute = Ban("name", "zed", 200.0, "Rude"), Ban("mute", "zed")
    for each in (Ban("name", "zed"), ban, mute):
        await store.set_ban(each, True)
    await store.sweep(199, 1, 1)
    assert await store.bans(Target("name", "zed")) == [ban]
    await store.sweep(200, 1, 1)
    assert await store.bans() == [mute]


async def test_bans_are_a_sorted_set(store):
    bans = [Ban("name", "zed"), Ban("address", "10.0.0.0/8"), Ban("name", "abe")]
    for ban in bans * 2:
        await store.set_ban(ban, True)
    await store.set_ban(Ban("address", "zed"), False)
    await store.set_ban(Ban("name", "abe"), False)
    assert await store.bans() == [bans[1], bans[0]]


@pytest.mark.parametrize("settings", ["sqlite", "postgresql"], indirect=True)
async def test_opening_again_resumes_every_open_table(settings):
    first, second = choose_store(settings), choose_store(settings)
    await first.open()
    a, b = [await new_table(first, name) for name in "ab"]
    await first.commit([step(a, 1), step(b, 1, last=True)])
    await first.add_account(account(), 0)
    await first.close()
    (a,) = await second.open()
    assert a[:4] == ("a", b"start", [b"facts 1"], 1)
    assert await second.commit([step(a, 2)]) == set()
    assert await second.account("ana", 0) == account()
    await second.close()


async def test_a_rename_keeps_the_token_and_takes_only_a_name_that_is_free(store):
    like = Skeletons("zoe", "zoe")
    await store.add_account(replace(account("id1", "ana", expires_at=500), token_hash=b"hers"), 0)
    await store.add_account(account("id2", "zoe", expires_at=100), 0, like)
    assert not await store.rename_account("id1", "Zoe", "zoe", 99, None)
    assert not await store.rename_account("id1", "Z0e", "z0e", 99, like)
    for _ in range(2):  # a retry is not a rival
        assert await store.rename_account("id1", "Zoe", "zoe", 100, like)
    found = await store.account_of_token(b"hers", 100)
    assert (found.id, found.name) == ("id1", "Zoe") and found == await store.account("zoe", 100)
    assert await store.account("ana", 100) is None
    assert not await store.add_account(account("id3", "z0e"), 100, like)
    assert await store.account_of_token(b"hers", 500) is None


async def test_rounds_are_kept_once_and_found_by_any_key_until_they_are_forgotten(store):
    async def found(*keys, since=0, after=0, most=9):
        sheets = await store.sheets(keys, since, after, most)
        return [body for _, sealed in sheets for body in unseal_sheet(sealed)]

    for at, (name, keys) in enumerate({"a": "xy", "b": "y", "c": "x", "d": "z"}.items(), 1):
        last = step(await new_table(store, name), 1, rounds=[(at, [*keys], name.encode())])
        last.last = name != "c"
        for _ in range(2):
            await store.commit([last])
    assert await found("x") == [b"a", b"c"]
    assert await found("x", "y") == [b"a", b"b", b"c"]
    assert await found("x", "y", since=2, most=1) == [b"b"]
    ((first, _),) = await store.sheets(["y"], 0, 0, 1)
    assert await found("y", after=first) == [b"b"]
    await store.forget_rounds(1, 9)
    assert sorted(await found(*"xyz")) == [b"b", b"c", b"d"]
    await store.forget_rounds(0, 2)
    assert sorted(await found(*"xyz")) == [b"c", b"d"]
