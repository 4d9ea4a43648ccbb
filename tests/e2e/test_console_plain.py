"""The plain console, on a pipe and at a keyboard, and the command line itself."""

import asyncio
import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from holecard_client import Client, Stakes, TableSettings
from holecard_client.cli import main
from holecard_protocol import __version__
from tests.e2e.terminal import CTRL_D, ENTER, HOLECARD, answer, seated
from tests.support import serving, stack_shoe


async def piped(lines, *arguments):
    done = await asyncio.to_thread(
        subprocess.run, [*HOLECARD, *arguments], input=lines, capture_output=True, timeout=60
    )
    assert b"\x1b" not in done.stdout and b"Traceback" not in done.stderr
    return done.returncode, (done.stdout + done.stderr).decode()


def shell(line):
    command = line.replace("holecard", shlex.join(HOLECARD))
    return subprocess.run(command, shell=True, capture_output=True, text=True, timeout=60)


def test_five_lines_play_five_decisions_and_the_history_can_be_verified():
    done = shell("yes s | head -5 | holecard")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("* You stood on") == 5
    assert not re.search("verified|Standings|, code ", done.stdout)  # these need company
    history = re.search("for holecard verify: (.*)", done.stdout)[1]
    checked = CliRunner().invoke(main, ["verify", history])
    assert checked.exit_code == 0 and "verified" in checked.output


def test_a_reader_that_stops_reading_ends_an_endless_game():
    done = shell("yes s | holecard | head -3")
    assert (len(done.stdout.splitlines()), done.stderr) == (3, "")


@pytest.mark.parametrize(("closed", "status"), [("<&-", 0), (">&-", 1)])
def test_a_closed_input_or_output_is_no_fault(closed, status):
    done = shell(f"holecard {closed}")
    assert done.returncode == status and "Traceback" not in done.stderr


def test_the_record_counts_the_hand_that_leaving_stood():
    said = shell("holecard < /dev/null; holecard stats").stdout
    hands = re.search(r"Hands: (\d+)", said)[1]
    assert int(hands) == len(re.findall(r"Round \d+: dealer", said)) > 0


async def test_a_host_with_nowhere_to_save_plays_from_memory(home):
    (home / ".local").write_text("")
    (home / "Library").write_text("")
    status, said = await piped(b"/create Ours\n", "host", "--host", "127.0.0.1", "--port", "0")
    assert status == 0 and "This game is not saved" in said
    assert "Enter: Bet 10. Or type 10 to 1,000, min, half, all. /out: Sit out." in said


async def test_a_scripts_first_line_may_pick_from_the_lobby():
    async with serving() as server, Client(server.address, "Ana") as ana:
        await ana.create(TableSettings(name="Ours"))
        _, said = await piped(b"1\n", "connect", server.address, "--name", "Dee")
    assert "Seat 2: Dee" in said


async def test_quotes_around_the_code_in_a_flag_are_optional():
    async with serving() as server, Client(server.address, "Ana") as ana:
        code = f"“{(await ana.create(TableSettings())).code}”"
        _, said = await piped(b"", "connect", server.address, "--name", "Dee", "--table", code)
    assert "Seat 2: Dee" in said


def test_the_first_hand_waits_for_no_heavy_import():
    command = [sys.executable, "-X", "importtime", *HOLECARD[1:]]
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=60)
    assert "Dealer shows" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "holecard_server.server" in loaded
    assert not loaded & {"numpy", "psutil", "asyncpg", "prometheus_client", "holecard_client.odds"}
    assert "rich.console" not in loaded


async def test_each_line_answers_the_next_decision(monkeypatch):
    stack_shoe(monkeypatch, "8s 6d 8h Tc 3c Kd 9s 2h")
    script = b"\xef\xbb\xbf/create Ours min_bet=5\r\n$25\r\nhello\r\n?\r\nr\r\np\r\nd\r\ns"
    async with serving() as server:
        status, said = await piped(script, "connect", server.address, "--name", "Dee", "--ascii")
    assert status == 0
    expected = [
        "* You bet 25.",
        "* You got 8s 8h (16).",
        "Dee: hello",
        "* Hint: SPLIT",
        "* You cannot surrender now.",
        "* You split into 8s 3c (11) and 8h Kd (18).",
        "* You doubled hand 1 and drew 9s: 20.",
        "* Dealer draws 2h: 18.",
        "* Your result: win on 20, push on 18. Net +50, leaving 1,050.",
    ]
    assert re.search(".*".join(map(re.escape, expected)), said, re.DOTALL), said


async def test_a_script_that_cannot_be_asked_is_told_what_to_set():
    async with serving() as server, Client(server.address, "Dee"):
        status, said = await piped(b"", "connect", server.address, "--name", "dee")
    assert status == 1 and "--name" in said and "HOLECARD_TOKEN" in said


async def test_a_dumb_terminal_gets_sentences_and_the_same_input_rules(monkeypatch):
    stack_shoe(monkeypatch, "Ts 2d 7h 9s 3c Td 2h")
    async with serving() as server, Client(server.address, "Ana") as ana:
        view = await ana.create(TableSettings(stakes=Stakes()))
        with seated(server, "Dee", view, env={"TERM": "dumb"}, size=(120, 50)) as dee:
            await dee.sees("* PLACE YOUR BET.")
            await dee.enter_until_taken("20" + ENTER, "* You bet 20.")
            await answer(ana, 10)
            dee.type("h")
            await dee.shows_input("h")
            await answer(ana, "stand")
            await dee.sees("* YOUR TURN: 5 against the dealer's 7. h: Hit.")
            await asyncio.sleep(0.6)  # the decision starts to take keys, and nothing shows it
            held = dee.output.count(b"begun before you were asked")
            dee.type(ENTER)
            await dee.until(lambda: dee.output.count(b"begun before you were asked") > held)
            await dee.command("h", "* You hit and drew 2♥: 7.")
            dee.type(CTRL_D + "y" + ENTER)
            assert await dee.exits() == 0
            assert b"\x1b" not in dee.output


@pytest.mark.parametrize("command", [[], ["connect"], ["host"], ["odds"], ["verify"]])
def test_every_command_has_help_and_a_version(command):
    assert "Usage: holecard" in CliRunner().invoke(main, [*command, "--help"]).output
    assert CliRunner().invoke(main, [*command, "--version"]).output == f"holecard {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--rule deks=2", "Did you mean decks?"),
        ("--name *", "cannot start with *"),
        ("--preset vegas odds", "Write --preset after odds"),
        ("connect", "Give the server's address"),
        ("connect 127.0.0.1 --watch", "--watch needs --table"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(arguments, complaint):
    result = CliRunner().invoke(main, arguments.split())
    assert result.exit_code == 2 and complaint in result.output
