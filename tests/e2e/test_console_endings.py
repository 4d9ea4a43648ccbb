"""Nothing ends in a traceback or leaves the terminal broken: `Terminal.exits` checks both."""

import asyncio
import shlex
import signal
import socket

import psutil
import pytest

from holecard_client import Client, Stakes, TableSettings
from holecard_common.paths import data_folder
from tests.e2e.terminal import (
    CTRL_C,
    CTRL_D,
    CTRL_Z,
    ENTER,
    HOLECARD,
    Terminal,
    answer,
    console,
    seated,
)
from tests.support import serving, stack_shoe

CREDITS = TableSettings(stakes=Stakes(), decision_s=0)


async def test_no_server_there():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with console("connect", f"127.0.0.1:{unheard.getsockname()[1]}", "--name", "Dee") as dee:
            assert await dee.exits() == 1
            assert "no server is listening there" in dee.text


async def test_a_wrong_address():
    with console("connect", "127.0.0.1:99999") as dee:
        assert await dee.exits() == 2
        assert "is not an address" in dee.text


async def test_a_full_table_can_be_watched_and_then_joined():
    async with serving() as server, Client(server.address, "Ana") as ana:
        view = await ana.create(TableSettings(seats=1, stakes=Stakes()))
        with seated(server, "Dee", view) as dee:
            await dee.sees(f"That table is full. /watch {view.code}", "full: watch", "WATCH")
            await dee.command("1", "You are watching")
            await ana.leave()
            await dee.command("/sit", "PLACE YOUR BET")
            await dee.quit()


async def test_a_server_that_goes_away_and_comes_back(monkeypatch, tmp_path):
    stack_shoe(monkeypatch, "Ts 6d 2h Td")
    store = str(tmp_path / "game.db")
    async with serving(store=store) as server:
        dee = console("connect", server.address, "--name", "Dee")
        await dee.sees("No tables yet")
        await dee.command("p", "YOUR TURN: 12")
        dee.type("a draft")
    with dee:
        await dee.sees("Connection lost: reconnecting. Your seat is held.")
        async with serving(store=store, port=server.port):
            await dee.sees("YOUR TURN: 12", "SAY > a draft", "Connected again")
        await dee.sees("reconnecting")
        dee.type(CTRL_C * 3)
        assert await dee.exits() == 0
        assert "Standings" not in dee.text  # of one


async def test_ctrl_c_ctrl_d_and_ctrl_z_on_every_screen():
    with Terminal(["sh", "-i"], env={"PS1": "shell$ ", "ENV": ""}) as dee:
        await dee.sees("shell$")
        dee.type(shlex.join([*HOLECARD, "--name", "Dee"]) + ENTER)
        screens = [
            ("", "DEALER", "Leave the table and quit?"),
            ("/help" + ENTER, "Hit, stand", "DEALER"),
            ("/lobby" + ENTER, "No tables yet", "Quit Holecard?"),
            ("c" + ENTER, "Minimum bet", "No tables yet"),
        ]
        for opening, shown, then in screens:
            for key in (CTRL_C, CTRL_D):
                dee.type(opening)
                await dee.sees(shown)
                if key == CTRL_C:
                    dee.type(CTRL_Z)
                    await dee.until(lambda: not dee.full_screen and dee.input_line == "shell$")
                    dee.check_restored()
                    await dee.command("fg", shown)
                dee.type(key)
                await dee.sees(then)
                if then.endswith("?"):
                    dee.type("n")
                    await dee.loses(then)
        dee.type("half a line" + CTRL_C + CTRL_D + CTRL_D)
        await dee.until(lambda: not dee.full_screen and dee.input_line == "shell$")
        dee.type("exit $?" + ENTER)
        assert await dee.exits() == 0


async def test_ctrl_c_at_a_question_before_the_game():
    async with serving() as server:
        with console("connect", server.address) as dee:
            await dee.sees("What do the others call you?")
            dee.type("De" + CTRL_C)
            assert await dee.exits() == 130


@pytest.mark.parametrize("flags", [(), ("--plain",)])
async def test_a_terminal_that_closes_leaves_the_seat_held(flags):
    async with serving() as server, Client(server.address, "Ana") as ana:
        with seated(server, "Dee", await ana.create(CREDITS), *flags) as dee:
            await dee.sees("PLACE YOUR BET")
            dee.hang_up()
            assert await asyncio.to_thread(dee.process.wait, 30) == 0
            await dee.until(lambda: ana.view.seats[1].presence == "away")


async def test_a_terminal_with_no_size_a_damaged_settings_file_and_then_sigterm():
    data_folder().mkdir(parents=True)
    (data_folder() / "console.json").write_text("{ not json")
    with console(size=(0, 0)) as dee:
        await dee.sees("console.json was damaged", "DEALER")
        dee.screen.reset()
        dee.type("\x0c")  # Ctrl-L
        await dee.sees("console.json was damaged", "DEALER", "F1 help")
        assert psutil.Process(dee.process.pid).children() == []
        dee.process.send_signal(signal.SIGTERM)
        assert await dee.exits() == 0


async def test_a_home_that_cannot_be_written(monkeypatch, home):
    (home / ".local").write_text("")  # stops root too, which a folder's mode would not
    (home / "Library").write_text("")
    stack_shoe(monkeypatch, "Ts Td 6d 9h 9s Tc")
    async with serving() as server, Client(server.address, "Ana") as ana:
        with seated(server, "Dee", await ana.create(CREDITS)) as dee:
            await dee.sees("Nothing is saved in", "PLACE YOUR BET")
            await dee.play("10", "BET 10")
            await answer(ana, 10, "stand")
            await dee.sees("YOUR TURN")
            await dee.command("/quit", "You have 10 at stake")
            dee.type("y")
            assert await dee.exits() == 0
            assert "To come back as Dee, set HOLECARD_TOKEN=" in dee.text
