"""What people really type, in the full screen, in the plain console and on a pipe."""

import asyncio
import os
import re
import subprocess

import pytest

from holecard_client import Client, Stakes, TableSettings
from tests.e2e.terminal import ENTER, HOLECARD, answer, seated
from tests.support import serving, stack_shoe

PAD_25 = "\x1bOr\x1bOu"
PAD_ENTER = "\x1bOM"
ROUND = "Ts Td 6h Kc "  # 16 against 20


async def piped(script, server, **environment):
    done = await asyncio.to_thread(
        subprocess.run,
        [*HOLECARD, "connect", "127.0.0.1", str(server.port), "--name", "Dee"],
        input=script,
        capture_output=True,
        timeout=60,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode(environment.get("PYTHONIOENCODING", "utf-8"))


def bets_in(said):
    return re.findall(r"You bet ([\d,]+)\.", said)


async def test_the_full_screen(monkeypatch):
    stack_shoe(monkeypatch, "Ts 2d 7h 9s 3c Td 2h Kc")
    async with serving() as server, Client(server.address, "Jo Ann") as jo:
        view = await jo.create(TableSettings(stakes=Stakes(starting_credits=5000), decision_s=0))
        with seated(server, "Dee", view) as dee:
            await dee.sees("PLACE YOUR BET")
            await dee.arm("1k", "BET 1,000")
            dee.type("\x15\x1b[I" + PAD_25)
            await dee.shows_input("BET 25 > 25")
            dee.type(PAD_ENTER)
            await answer(jo, 10)
            await dee.sees("Jo Ann is playing")
            await dee.command("€50", "Bets are not open.")
            await answer(jo, "stand")
            await dee.sees("YOUR TURN")
            await dee.play("ｈ", "HIT")
            await dee.sees("YOUR TURN: 7")
            await dee.command("/quit", "You have 25 at stake")
            dee.type("y")
            assert await dee.exits() == 0
            await dee.sees("you lost 25 on the hand that you left")


async def test_the_plain_console_at_a_keyboard(monkeypatch):
    stack_shoe(monkeypatch, ROUND)
    async with serving() as server, Client(server.address, "Ana") as ana:
        view = await ana.create(TableSettings(stakes=Stakes(), decision_s=0))
        await ana.sit_out()
        with seated(server, "Dee", view, "--plain", size=(120, 50)) as dee:
            await dee.sees("* PLACE YOUR BET.")
            await dee.enter_until_taken(PAD_25 + PAD_ENTER, "You bet 25")
            await dee.sees("YOUR TURN")
            dee.type("/lobby" + ENTER)
            await dee.sees("You have 25 at stake, and your hand will stand. Leave the table?")
            dee.type("y")
            await dee.sees("you lost 25 on the hand that you left")


async def test_a_pipe(monkeypatch):
    stack_shoe(monkeypatch, ROUND * 3 + "5s Td 6h Kc Ks")
    lines = [
        "/create Fri vegas H17 6:5 starting_credits=5k",
        *("0,025", "1 000", "stay"),
        *("€25", "Stick!"),
        *(PAD_25, "ｓ"),
        *("allin", "/mute “Dee”", "hit me", "/rules"),
    ]
    async with serving() as server:
        said = await piped("\n".join(lines).encode(), server)
    assert bets_in(said) == ["1,000", "25", "25", "1,000"]
    assert said.count("You stood on 16") == 3 and "You hit" in said and "\nDee: " not in said
    assert "* Fri vegas, code" in said and "add preset=vegas to /create" in said
    assert "Blackjack pays 6:5. Dealer hits soft 17." in said
    assert "A bet is a whole number" in said and "That is you." in said


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
async def test_a_pipe_is_read_in_the_locales_encoding_and_never_guessed_at(monkeypatch, encoding):
    stack_shoe(monkeypatch, ROUND)
    script = "/create Zoë\r\n£25\r\n".encode(encoding)
    async with serving() as server:
        said = await piped(script, server, PYTHONIOENCODING=encoding)
        assert "* Zoë, code" in said and bets_in(said) == ["25"]
        said = await piped(b"/create Ours\n" + "£25\r\n".encode(encoding), server)
        assert "The input is not utf-8 text" in said and bets_in(said) == []


@pytest.mark.parametrize("command", ["connect {}", "verify tests/data/hands.jsonl --fetch {}"])
async def test_a_password_that_is_not_utf8_is_never_printed(pytestconfig, command):
    async with serving(password="sesame") as server:
        done = await asyncio.to_thread(
            subprocess.run,
            [*HOLECARD, *command.format(server.address).split()],
            input=b"",
            capture_output=True,
            timeout=60,
            cwd=pytestconfig.rootpath,
            env=os.environb | {b"HOLECARD_PASSWORD": b"sesame\xe9", b"PYTHONUTF8": b"1"},
        )
    assert done.returncode and b"not UTF-8 text" in done.stderr
    assert b"sesame" not in done.stdout + done.stderr
