"""A new name may not pass for the dealer, the server, a house bot or a name in use."""

import asyncio
import hashlib
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from holecard_client import Client, Refused
from holecard_protocol.text import name_key
from holecard_server.names.lookalikes import Lookalikes
from holecard_server.names.register import hashed
from holecard_server.storage.sqlite.file import APPLICATION_ID, MIGRATIONS
from tests.sim.scenes import outcome, refused
from tests.sim.world import simulated
from tests.support import serving

A, SMALL_A, VE, E, O = "\u0410\u0430\u0412\u0435\u041e"  # Cyrillic  # noqa: E741
LOOKALIKES = [
    ("Ana", f"{A}na"),
    ("Ana", f"{SMALL_A}n{SMALL_A}"),
    ("Ana", "\u0391\u039d\u0391"),  # Greek capitals
    ("Ana", f"{A}\u200dna\ufe0f"),
    ("Bob", f"{VE}{O}{VE}"),
    ("Bob", "B0B"),
    ("Alice", "AIice"),
    ("Alice", "aIice"),
    ("Alice", "Ali\u03f2e"),  # a sigma, which NFKC would make look different
    ("Alice", f"{A}LICE"),
    ("Lisa", f"lis{SMALL_A}"),
    ("Ian", "lan"),
    ("Ian", "\u0456an"),
    ("Ian", "\u0406AN"),
    ("Tom", "Torn"),
    ("Zoë", "Zo\u0451"),
    ("O'Neil", "O\u2019Neil"),
    ("lol", "\u05d5o\u05d5"),  # Hebrew
]
DISTINCT = [
    *("Ana", "Anna", "Ána", "Ana2", "Ian", "Lan", "Ali", "All", "Eli", "Lia", "Ila", "Mia"),
    *("Ace", "Bo", "Robot", "Dealer Dan", "Observer", "Анна", "Вова", "Boba", "山田", "山本"),
    *("민수", "민서", "علي", "عمر", "דוד", "דן", "Νίκος", "🂡", "🂱"),
    *(f"bot{n}" for n in range(120)),
]


@pytest.mark.parametrize(("one", "other"), LOOKALIKES)
@simulated
async def test_a_lookalike_is_refused_until_the_name_is_freed(world, one, other):
    await world.start()
    for held, asked in ((one, other), (other, one)):
        holder = await world.player(held)
        with refused("name_taken"):
            await world.player(asked)
        await holder.close()
        await world.wait(2)
        world.skipped_s += world.settings.guest_name_s


@simulated
async def test_nobody_passes_for_the_house(world):
    await world.start()
    for name in (
        *("Dealer", "DEALER", "deaIer", f"D{E}aler", "Dea1er", "The Dealer", "server", "Holecard"),
        *("Ace (bot)", f"{A}ce (BOT)", "Flo  (b0t)", "\u2217 Ana wins"),
        *("Gus (bot)", "Quin (bot)", "Ivy (BOT)", "ivy (bot)", "Ace\uff08bot\uff09", "TheDealer"),
    ):
        with refused("name_taken"):
            await world.player(name)


@simulated
async def test_ordinary_names_are_not_taken_for_each_other(world):
    await world.start()
    for name in DISTINCT:
        assert (await world.peer(name)).welcome["type"] == "welcome", name


@simulated
async def test_one_of_several_lookalikes_that_ask_at_once_gets_in(world):
    await world.start()
    world.disk.delay_s = (0.01, 0.1)
    names = ["Ana", f"{A}na", f"An{SMALL_A}", f"{A}n{SMALL_A}"]
    outcomes = await asyncio.gather(*(outcome(world.player(name)) for name in names))
    assert sorted(outcomes) == ["name_taken"] * 3 + ["ok"]


async def test_names_in_an_older_store_keep_working_and_are_protected(tmp_path):
    names = [*(f"old{n}" for n in range(600)), "Dealer", "Ana", f"{A}na", "Bob"]
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        db.executescript(
            f"{MIGRATIONS[0]}; PRAGMA user_version = 1; PRAGMA application_id = {APPLICATION_ID}"
        )
        db.executemany(
            "INSERT INTO accounts VALUES (?, ?, ?, ?, 'regular', 1e12)",
            [(str(n), name, name_key(name), hashed(name)) for n, name in enumerate(names)],
        )
    async with serving(store=str(tmp_path / "old.db")) as server:
        for name in names[-4:]:
            async with Client(server.address, name, token=name) as player:
                assert player.name == name
        for name in (f"An{SMALL_A}", "B0b", "o1d7"):
            with pytest.raises(Refused, match="looks like it"):
                await Client(server.address, name).connect()


def test_skeletons_are_as_they_were_stored():
    """If the library's data or our use of it changes, add a migration that empties them."""
    letters = " ".join(chr(code) for code in range(0x21, 0x530))
    stored = "".join(Lookalikes().skeletons(letters))
    assert hashlib.sha256(stored.encode()).hexdigest()[:16] == "49e8f75d7cdcf383"


def test_a_solo_game_does_not_read_the_data():
    script = """
import asyncio, sys
from holecard_client import Client
from holecard_client.console.startup.launcher import private_server
async def main():
    async with private_server() as address, Client(address, "Zo\\u00eb"):
        print("confusable_homoglyphs" in sys.modules)
asyncio.run(main())
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout.strip() == "False", ran.stderr


@simulated
async def test_no_new_name_passes_for_staff_for_you_or_for_a_label(world):
    await world.start()
    await world.player("Ana")
    ben = await world.player("Ben")
    ignorable = "\u2065\ufff0\ufff8\U000e0000\U000e0002\U000e0080\U000e01f0\U000e0fff"
    for name in (
        *("Admin", "ADMIN", "Adrnin", "Operator", "Moderator", "The Moderator", "You", f"Y{O}U"),
        *("Ana (host)", "Zed (bot)", "Zed(BOT)", "Zed [bot]", "Zed （host）", "Zed (you, host)"),
        *("Dealer:", "Dealer.", "_Admin_", "@Moderator", "Admin\uff01", "System", "Ana (old)"),
        *("Zed (h0st)", "Zed (watching)", "Zed (admin)", "Zed (ho\u2065st)"),
        *(f"{name}{char}" for name in ("Dealer", "Ana") for char in ignorable),
    ):
        assert [await outcome(take(name)) for take in (world.player, ben.rename)] == [
            "name_taken"
        ] * 2, ascii(name)
    with refused("bad_name"):
        await world.player(ignorable)
    for take in (world.player, ben.rename):
        assert await outcome(take("3bpb-9S9Z-NSVG")) == "bad_name"  # a guest's code
    for name in ("Youssef", "Badminton", "Zed (UK)", "Ghost", "Abbot", "Sam (Both)"):
        await world.player(name)
