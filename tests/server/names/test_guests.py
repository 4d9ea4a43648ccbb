"""An ssh visitor with no key has a short code for a token."""

import re

from holecard_common.ssh import Voucher
from tests.sim.scenes import STRANGER
from tests.sim.world import simulated


async def guest(world, name, code=None, key=b""):
    peer = await world.peer()
    voucher = Voucher(STRANGER, key, world.server._wall_clock()).sign(world.server._store.secret)
    hello = {"version": 1, "name": name, "token": code, "voucher": voucher}
    peer.welcome = await peer.ask("hello", **hello)
    return peer


@simulated
async def test_a_guests_code_brings_them_back_to_their_seat_after_a_restart(world):
    await world.start()
    pat = await guest(world, "Pat")
    code = pat.welcome["token"]
    assert re.fullmatch(r"\w{4}-\w{4}-\w{4}", code)
    table = (await pat.ask("create"))["view"]["code"]
    await world.stop()
    await world.start()
    assert (await guest(world, "Pat")).welcome["code"] == "name_taken"
    for typed in (code, code.lower().replace("-", ""), f" {code.replace('-', ' ')}."):
        back = (await guest(world, "", typed)).welcome
        assert (back["name"], back["table"], back["token"]) == ("Pat", table, code)
    assert (await guest(world, "", code, b"k" * 32)).welcome["name"] == "Pat"
    assert (await guest(world, "", code)).welcome["code"] == "bad_token"  # the key holds it now


@simulated
async def test_codes_cannot_be_guessed_at_speed_and_a_wrong_one_takes_no_name(world):
    await world.start(guesses_per_minute=3)
    code = (await guest(world, "Pat")).welcome["token"]
    tries = [(await guest(world, "Sam", each)).welcome["code"] for each in [code[:-1]] * 3 + [code]]
    assert tries == ["bad_token"] * 3 + ["over_limit"]
    assert await world.server._store.account("sam", 0) is None
    await world.wait(60)
    assert (await guest(world, "", code)).welcome["name"] == "Pat"
