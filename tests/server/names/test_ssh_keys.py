"""Names that ssh keys hold, and the vouchers by which the door speaks for a visitor."""

import asyncio

from holecard_common.ssh import VOUCHER_S, Voucher
from holecard_server.storage.interface import Ban
from tests.sim.scenes import STRANGER
from tests.sim.world import simulated

KEY = b"k" * 32


def voucher(world, *, age_s=0, secret=None):
    issued_at = world.server._wall_clock() - age_s
    return Voucher(STRANGER, KEY, issued_at).sign(secret or world.server._store.secret)


async def visit(world, name, **options):
    peer = await world.peer(name, voucher=voucher(world, **options))
    peer.link.close()
    await world.wait(2)
    return peer.welcome


@simulated
async def test_only_a_fresh_voucher_of_our_own_counts(world):
    await world.start()
    assert (await visit(world, "Ana"))["name"] == "Ana"
    assert (await visit(world, "Ana", secret=b"another"))["code"] == "bad_message"
    assert (await visit(world, "Ana", age_s=VOUCHER_S + 1))["code"] == "bad_message"
    for text in ("=", "é", "AAAA"):
        assert (await world.peer("Ana", voucher=text)).welcome["code"] == "bad_message"


@simulated
async def test_a_key_holds_one_name_until_it_expires(world):
    await world.start()
    first = await visit(world, "Ana")
    again = await visit(world, "*not a name")
    assert (again["name"], again["player"], again["token"]) == ("Ana", first["player"], "")
    assert (await world.peer("Ana", token="")).welcome["code"] == "name_taken"
    world.skipped_s += world.settings.guest_name_s
    assert (await visit(world, "Ben"))["name"] == "Ben"


@simulated
async def test_a_guest_who_makes_a_key_takes_their_name_with_a_token_and_keeps_it(world):
    await world.start()
    (await world.peer("Ana", temporary=True)).link.close()
    assert (await visit(world, "Ana"))["code"] == "name_taken"
    _, token = await world.server._names.reissue("Ana")
    ana = await world.peer("Ana", token=token, voucher=voucher(world))
    assert ana.welcome["name"] == "Ana"
    await world.server._names.save_renewals()
    assert (await world.server._store.account("ana", 0)).kind == "guest"  # until she sits down


@simulated
async def test_a_key_that_asks_for_two_names_at_once_gets_one(world):
    await world.start()
    replies = await asyncio.gather(visit(world, "Ana"), visit(world, "Ben"))
    assert len({reply["name"] for reply in replies if reply["type"] == "welcome"}) == 1


@simulated
async def test_a_banned_key_cannot_wait_for_its_name_to_expire(world):
    await world.start()
    await visit(world, "Ana")
    await world.server._store.set_ban(Ban("name", "ana"), True)
    await world.stop()
    world.skipped_s += 2 * world.settings.name_s
    await world.start()
    await world.wait(30)  # for a sweep
    assert (await visit(world, "Ben"))["code"] == "banned"


@simulated
async def test_the_metrics_count_those_who_came_by_ssh(world):
    await world.start()
    await world.peer("Ana", voucher=voucher(world))
    await world.peer("Ben")
    figures = await world.server._operator.pulse.for_metrics()
    assert (figures["players"], figures["ssh_visitors"]) == (2, 1)
