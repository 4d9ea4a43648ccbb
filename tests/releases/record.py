"""Has the installed release write its files into a new folder. See tests/data/formats/README.md."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

import holecard_client
from holecard_client import Client, Stakes, TableSettings, TournamentSettings
from tests.releases import scenes, surface
from tests.server.storage.postgres import Postgres, binaries, free_port

SETTINGS = """\
hold_s = 600

[[house_tables]]
name = The Strip
preset = "vegas"
Min Bet = 25
"""


@contextlib.asynccontextmanager
async def server(folder, store, key, *flags):
    address = f"127.0.0.1:{(port := free_port())}"
    command = [Path(sys.executable).with_name("holecard-server"), "run", "--port", str(port)]
    command += ["--config", folder / "server.toml", "--store", store, "--operator-key", key]
    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stderr if b"listening" in line)
            yield address
        finally:
            process.kill()


async def admin(address, key, *words):
    status, _ = await surface.run(
        "holecard-server", "admin", *words, "--server", address, "--operator-key", key
    )
    assert status == 0


async def record_tournament(tia, tom):
    """Finishes one, and leaves another with cards on the table."""
    settings = TournamentSettings(name="Cup", hands=2, decision_s=120, break_s=0, listed=False)

    async def start():
        code = (await tia.create_tournament(settings)).code
        await tom.enter(code)
        await tia.start_tournament()
        return code

    ended = {"code": await start(), "places": await scenes.finish(tia, tom)}
    code = await start()
    turns = [
        asyncio.create_task(scenes.play(entrant, lambda asked: asked.kind != "bet"))
        for entrant in (tia, tom)
    ]
    await asyncio.wait(turns, return_when=asyncio.FIRST_COMPLETED)
    await asyncio.sleep(0.5)
    for turn in turns:
        turn.cancel()
    assert tia.view.phase == "playing"
    return {"ended": ended, "code": code, "view": msgspec.to_builtins(tia.view)}


async def record_store(address, key, save):
    """Plays into a split, calls `save`, and notes what is there and what comes next."""
    await admin(address, key, "ban", "Mallory")
    await admin(address, key, "ban", "--address", "192.0.2.0/24")
    async with contextlib.AsyncExitStack() as stack:
        people = [Client(address, name) for name in ("Ana", "Zoë", "Tia", "Tom")]
        ana, zoe, tia, tom = [await stack.enter_async_context(each) for each in people]
        (house,) = (await ana.tables("Strip")).tables
        settings = TableSettings(
            name="Friday", listed=False, stakes=Stakes(min_bet=5), decision_s=0
        )
        await zoe.join(house.code)
        await scenes.play(zoe, lambda _: zoe.seat.player.net_tenths)
        zoe_stack_tenths = zoe.seat.player.stack_tenths
        await zoe.leave()
        await ana.create(settings, {"preset": "vegas", "decks": 2})
        await ana.set_bots(1)

        def in_a_split(asked):
            shoe = ana.view.shoe
            early = shoe.number > 1 and shoe.dealt < 40  # the next round needs no new shuffle
            return early and asked.kind == "turn" and len(ana.seat.hands) > 1

        await scenes.play(ana, in_a_split)
        saved = {
            "now": time.time(),
            "tokens": {each.name: each.token for each in people},
            "tournament": await record_tournament(tia, tom),
            "house": {"code": house.code, "zoe_stack_tenths": zoe_stack_tenths},
            "view": msgspec.to_builtins(ana.view),
            "admin": sorted(await scenes.admin_keys(address, key)),
        }
        await save()
        return saved | {"paid": await scenes.play_on(ana), "places": await scenes.finish(tia, tom)}


def leave_a_hand_in_play():
    command = [Path(sys.executable).with_name("holecard"), "--mode", "credits"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as console:
        console.stdin.write(b"10\n" * 3)
        console.stdin.flush()
        next(line for line in console.stdout if b"YOUR TURN" in line)
        console.kill()


async def record_console(folder, address):
    await surface.run("holecard", "--name", "Cleo", "--mode", "credits", typed="10\ns\n" * 8)
    leave_a_hand_in_play()
    data = next(Path.home().rglob("console.json")).parent
    bankroll = json.loads((data / "bankroll.json").read_text())
    assert bankroll["hand"]
    shutil.rmtree(data / "hands")
    typed = "/create Ours preset=european decks=1 penetration=10\n" + "10\ns\n" * 4
    await surface.run("holecard", "connect", address, "--name", "Cleo", typed=typed)
    shutil.copytree(data, folder / "console", ignore=shutil.ignore_patterns("*.lock"))
    solo = {"tenths": bankroll["tenths"], "record": scenes.record_in(data)}
    write_json(folder / "solo.json", solo)


async def record_visitor(folder, scratch, port):
    steps = [("lobby", "/solo"), ("YOUR TURN", "s"), ("Deal now", "/quit")]
    fingerprint, _ = await scenes.visit(port, *steps, pause_s=1)
    await asyncio.sleep(1)  # for the door to close her record
    (files,) = shutil.copytree(
        scratch / "server.db-visitors", folder / "sqlite.db-visitors"
    ).iterdir()
    shutil.copy(scratch / "ssh_host_key", folder)
    write_json(
        folder / "visitor.json", {"host_key": fingerprint, "record": scenes.record_in(files)}
    )


def dump(url):
    flags = ["--no-owner", "--no-privileges"]
    text = subprocess.check_output([binaries() / "pg_dump", *flags, url], text=True)
    # Comments name the machine's PostgreSQL, and older ones do not know \restrict.
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^(--|\\(un)?restrict).*\n", "", text)).lstrip()


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", "utf-8")


async def record(folder, scratch):
    folder.mkdir()
    (folder / "server.toml").write_text(SETTINGS)
    key = scratch / "operator.key"
    port = free_port()
    async with server(folder, scratch / "server.db", key, "--ssh-port", str(port)) as address:
        await record_visitor(folder, scratch, port)
        await record_console(folder, address)
        saved = await record_store(
            address, key, lambda: admin(address, key, "backup", folder / "sqlite.db")
        )
        write_json(folder / "sqlite.json", saved)
    with Postgres() as postgres:

        async def save_dump():
            (folder / "postgresql.sql").write_text(dump(postgres.url()), "utf-8")

        async with server(folder, postgres.url(), key) as address:
            write_json(folder / "postgresql.json", await record_store(address, key, save_dump))
    (history,) = (folder / "console/hands").iterdir()
    write_json(folder / "answers.json", await scenes.answers(history))
    lines = surface.declared()
    for name, flags in scenes.REPORTS.items():
        lines |= await surface.printed(name, *flags.split())
    (folder / "surface.txt").write_text("\n".join(sorted(lines)) + "\n", "utf-8")
    shutil.copytree(Path(holecard_client.__file__).parents[2] / "examples", folder / "examples")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        os.environ.pop("XDG_DATA_HOME", None)
        asyncio.run(record(Path(sys.argv[1]).resolve(), Path(home)))
