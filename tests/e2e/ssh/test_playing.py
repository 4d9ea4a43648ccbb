"""Playing over ssh, and who a visitor is."""

import asyncio
import re
import shutil
import signal

import psutil
import pytest

from holecard_client import Client, Refused, Rules, Stakes, TableSettings
from tests.e2e.ssh.openssh import LOBBY, new_key, visitor, without_terminal
from tests.e2e.terminal import CTRL_U, CTRL_Z, ENTER, ESC, answer, pasted, seated
from tests.support import admin, stack_shoe, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
UNHURRIED = TableSettings(stakes=Stakes(), decision_s=0, listed=False)


async def operator(server, *words):
    key = server.settings.operator_key
    return await admin(*words, "--server", server.address, "--operator-key", key)


async def signs_in_as(server, name, *keys, **options):
    with visitor(server, name, *keys, **options) as terminal:
        await terminal.sees(LOBBY)
        shown = re.search(r"Lobby +(.+) over ssh", terminal.text)[1]
        await terminal.quit()
    return shown


def code_on(terminal):
    return re.search(r"\((\w+)\)", terminal.lines[0])[1]


async def test_a_hand_is_played_beside_an_ordinary_console(server, key, monkeypatch):
    stack_shoe(monkeypatch, "Ts Td 6d 6h 9c Tc 9s")
    with visitor(server, "Ana", key) as ana:
        await ana.sees(LOBBY)
        await ana.command("/create Friday decision_s=0 listed=no", "PLACE YOUR BET")
        table = type("View", (), {"code": code_on(ana)})
        with seated(server, "Ben", table) as ben:
            await ben.sees("PLACE YOUR BET")
            await ben.command("good luck")
            await ana.sees("Ben: good luck")
            await ben.play("50", "BET 50")
            await ana.play("10", "BET 10")
            await ana.sees("YOUR TURN: 16 against the dealer's 6")
            await ana.command("?", "Hint: STAND")
            await ana.play("s", "STAND")
            await ben.sees("YOUR TURN: 19")
            await ben.play("s", "STAND")
            await ana.sees("BUST", "1,010")
            await ana.quit()
            assert "Standings" in ana.text


async def test_a_key_gets_its_seat_back_in_mid_hand(server, key, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h 9c")
    async with Client(server.address) as watcher:
        with visitor(server, "Cleo", key) as cleo:
            await cleo.sees(LOBBY)
            await cleo.command("/create Ours decision_s=0 listed=no", "PLACE YOUR BET")
            await cleo.play("25", "BET 25")
            await cleo.sees("YOUR TURN: 16")
            view = await watcher.join(code_on(cleo), watch=True)
            cleo.process.send_signal(signal.SIGKILL)
        await until(lambda: view.seats[0].presence == "away")
        with visitor(server, "login-on-another-laptop", key) as cleo:
            await cleo.sees("YOUR TURN: 16", "Your ssh key holds the name Cleo")
            await cleo.play("s", "STAND")
            await until(lambda: view.round == 2)


async def test_a_key_gets_its_record_back_and_nobody_else_does(server, key, other_key, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h Tc")
    with visitor(server, "Cal", key) as cal:
        await cal.sees(LOBBY)
        await cal.command("/solo", "YOUR TURN: 16")
        await cal.play("s", "STAND")
        await cal.sees("YOU LOST")
        await cal.command("/review", "Review of this sitting", "16 against 8")
        await cal.quit()
    for identity, record in ((key, "lost 1"), (other_key, "Nothing is on your record")):
        with visitor(server, "Cam", identity) as terminal:
            await terminal.sees(LOBBY)
            await terminal.command("/stats", "Your record", record)
            assert "holecard --" not in terminal.text  # a visitor has no such command
    door = psutil.Process(server.ssh_door.process.pid)
    (worker,) = door.children()
    assert worker.nice() > door.nice()


async def test_a_guest_comes_back_by_their_code_and_has_no_record(server):
    records = set(server.folder.glob("*-visitors/*"))
    with visitor(server, "play") as dov:
        await dov.sees("Type a name, or your code")
        await dov.command("Dov", "Dov over ssh", "You are a guest", "brings you back")
        code = re.search(r"\w{4}-\w{4}-\w{4}", dov.text)[0]
        await dov.command("/create Mine listed=no", "PLACE YOUR BET")
        await dov.command("/name Dovid", "Dov is now called Dovid", "Dovid (you")
        await dov.command("/code", "Your code", code)
        dov.process.send_signal(signal.SIGKILL)
    with visitor(server, "Dovid") as dov:
        await dov.sees("Dovid is taken", "or your code")
        await dov.command(code[:-1], "mistyped")
        await dov.command(code.lower(), "Mine", "Dovid (you", "PLACE YOUR BET")
        assert dov.output.index(code.encode()) < dov.output.index(b"\x1b[?1049h")
        await dov.quit()
    with visitor(server, code) as dov:
        await dov.sees("Dovid over ssh")
    assert set(server.folder.glob("*-visitors/*")) == records


async def test_the_user_play_is_asked_for_a_name_once(server, key):
    with visitor(server, "play", key, flags=["-o", "SetEnv=LANG=C"]) as chloe:
        await chloe.sees("What do the others call you?")
        await chloe.command(ENTER + "Chloé", "Chloé over ssh")
        await chloe.command("/name Zoé", "Zoé over ssh")
    assert await signs_in_as(server, "play", key) == "Zoé"


async def test_a_key_offered_without_its_signature_gets_nothing(server, key, tmp_path):
    assert await signs_in_as(server, "Eve", key) == "Eve"
    public_half = shutil.copy(f"{key}.pub", tmp_path / "copied.pub")
    with visitor(server, "Eve", public_half, flags=["-v"]) as impostor:
        await impostor.sees("Eve is taken", "or your code")
        assert b"Server accepts key" in impostor.output  # so it was really offered
    assert await signs_in_as(server, "Eve", key) == "Eve"


async def test_the_first_key_is_the_visitors_whatever_name_is_asked_for(
    server, key, other_key, tmp_path
):
    unused = new_key(tmp_path / "unused")
    assert await signs_in_as(server, "Fay", key) == "Fay"
    assert await signs_in_as(server, "Gus", other_key) == "Gus"
    assert await signs_in_as(server, "Fay", other_key, key) == "Gus"
    with visitor(server, "Fay", unused) as stranger:
        await stranger.sees("The name Fay is taken")
        await stranger.command("Hal", "Hal over ssh")
    assert await signs_in_as(server, "Fay", unused, key) == "Hal"
    with pytest.raises(Refused, match="taken"):
        await Client(server.address, "Fay").connect()


async def test_a_fresh_token_moves_a_name_to_a_new_key(server, key, other_key):
    await signs_in_as(server, "Ida", key)
    token = re.search("[0-9a-f]{32}", await operator(server, "token", "Ida"))[0]
    with visitor(server, "Ida", other_key) as ida:
        await ida.sees("a fresh token")
        await ida.command(token, "Ida over ssh")
    assert await signs_in_as(server, "anyone", other_key) == "Ida"
    assert await signs_in_as(server, "Ivo", key) == "Ivo"


async def test_a_ban_on_the_name_bans_the_key(server, key):
    with visitor(server, "Jon", key) as jon:
        await jon.sees(LOBBY)
        await operator(server, "ban", "Jon")
        assert await jon.exits() == 1 and "banned" in jon.text
    with visitor(server, "NotJon", key) as jon:
        assert await jon.exits() == 1 and "banned" in jon.text


async def test_a_ban_on_an_address_means_the_visitors_own(server, key):
    await operator(server, "ban", "--address", "127.0.9.1")
    with visitor(server, "Kim", key, flags=["-b", "127.0.9.1"]) as kim:
        assert await kim.exits() == 1 and "banned" in kim.text
    assert await signs_in_as(server, "Kim", key, flags=["-b", "127.0.9.2"]) == "Kim"


async def test_loopback_is_not_trusted_through_the_door(server):
    await server.change(names_per_hour=1)
    source = ["-b", "127.0.9.3"]
    await signs_in_as(server, "Lea", flags=source)
    with visitor(server, "Leo", flags=source) as leo:
        assert await leo.exits() == 1 and "Too many new names" in leo.text


async def test_a_password_is_asked_for_each_time_and_nothing_is_stored_before_it(server, key):
    await server.change(password="open sesame", ssh_sign_in_tries=2)
    records = set(server.folder.glob("*-visitors/*"))
    sent = ["-o", 'SetEnv=HOLECARD_PASSWORD="open sesame"']
    with visitor(server, "Max", key, flags=sent) as max_:
        for tries in (1, 2, 3):
            await max_.until(lambda tries=tries: max_.text.count("Password:") == tries)
            max_.type("wrong" + ENTER)
        assert await max_.exits() == 1 and "too many tries" in max_.text
    assert await server._names._store.account("max", 0) is None
    assert set(server.folder.glob("*-visitors/*")) == records
    for _ in range(2):
        with visitor(server, "Max", key) as max_:
            await max_.sees("Password:")
            await max_.command("open sesame", LOBBY)
            await max_.command("/create Private listed=no", "PLACE YOUR BET")
            await max_.quit()
            assert b"sesame" not in max_.output
    stored = [path for path in server.folder.rglob("*") if path.is_file()]
    assert [path for path in stored if b"sesame" in path.read_bytes()] == []


async def test_a_code_goes_straight_to_its_table_and_a_wrong_one_is_a_guess(server, key):
    await server.change(guesses_per_minute=1)
    source = ["-b", "127.0.9.4"]
    async with Client(server.address) as host:
        code = (await host.create(UNHURRIED)).code
        with visitor(server, "Ned", key, code=code.lower(), flags=source) as ned:
            await ned.sees(f"({code})", "PLACE YOUR BET")
            await ned.quit()
        with visitor(server, "Ned", key, code="ZZZZZZ", flags=source) as ned:
            await ned.sees(LOBBY, "No table")
        with visitor(server, "Ned", key, code=code, flags=source) as ned:
            await ned.sees("Too many wrong codes")
        status, said = await without_terminal(server, "Ned", key, run=[code])
        assert status == 1 and "add -t" in said


async def test_a_tournament_is_entered_by_its_code_and_played(server, key, other_key):
    with visitor(server, "Una", key) as una:
        await una.sees(LOBBY)
        await una.command("/tournament Cup hands=1 seconds=120 listed=no", "/start")
        code = code_on(una)
        with visitor(server, "Vic", other_key, code=code.lower()) as vic:
            await vic.sees("Cup", "Waiting room", "Una", "Vic (you)")
            await una.sees("Vic")
            await una.command("/start", "Hand 1 of 1")
            await vic.sees("Hand 1 of 1")
        with visitor(server, "Vic", other_key, code=f"{code}-1") as vic:  # its table's code
            await vic.sees("The final", "Vic (you)")
        with visitor(server, "Vic", other_key) as vic:
            await vic.sees("Hand 1 of 1")
            await vic.command("/withdraw", "y Yes")
            vic.type("y")
            await una.sees("/rematch")


async def test_the_screen_follows_the_window_up_to_a_limit(server, key):
    await server.change(ssh_columns=120)
    with visitor(server, "Oda", key) as oda:
        await oda.sees(LOBBY)
        for columns in range(81, 101):
            oda.resize(columns, 30)
        await oda.until(lambda: "-" * 100 in oda.lines and "Ctrl-C" in oda.lines[29])
        oda.resize(200, 30)
        await oda.until(lambda: "-" * 120 in oda.lines)


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "unmarked"])
async def test_a_huge_paste_is_cut_short_and_play_goes_on(server, marked):
    await server.change(ssh_bytes_per_s=10**7, ssh_paste_chars=100)
    text = "lorem ipsum " * 100_000
    with visitor(server, f"Pia{marked}") as pia:
        await pia.sees(LOBBY)
        await pia.type_at_length(pasted(text) if marked else text)
        await pia.sees("lorem ipsum")

        async def is_heard():
            pia.type(CTRL_U + "/help" + ENTER)
            await asyncio.sleep(0.2)  # faster typing would itself be past the limit on keys
            return "Hit, stand, double" in pia.text

        await until(is_heard)


async def test_a_dumb_terminal_gets_the_plain_console(server, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h 9c")
    with visitor(server, "Quin", env={"TERM": "dumb"}) as quin:
        await quin.sees("The lobby")
        await quin.command("/create", "preset:")
        assert b"holecard --" not in quin.output
        await quin.command("/solo", "YOUR TURN: 16")
        await quin.quit()
        assert b"\x1b" not in quin.output


@pytest.mark.parametrize(("language", "card"), [("en_GB.UTF-8", "♠"), ("de_DE.ISO-8859-1", " s ")])
async def test_the_visitors_language_decides_how_cards_are_written(
    server, monkeypatch, language, card
):
    stack_shoe(monkeypatch, "9s 8d 7h 9c")
    with visitor(server, language[:5], flags=["-o", f"SetEnv=LANG={language}"]) as terminal:
        await terminal.sees(LOBBY)
        await terminal.command("/solo", "YOUR TURN: 16", card)
        assert terminal.output.isascii() == card.isascii()


async def test_a_shoe_is_never_called_verified(server, key):
    async with Client(server.address) as host:
        view = await host.create(TableSettings(listed=False, decision_s=0), Rules(decks=1))
        with visitor(server, "Rex", key, code=view.code) as rex:
            await rex.sees("READY")
            await rex.command("/out", "sitting out")
            while host.view.shoe.number < 3:
                asked = await until(lambda: host.seat.decision)
                await answer(host, next(a for a in asked.actions if a in _PASSIVE))
            await host.close_table()
            async for asked in host.decisions():  # or the table waits out its clock
                await host.move(asked, next(a for a in asked.actions if a in _PASSIVE))
            await rex.sees("final standings")
            await rex.quit()
            assert not re.search(b"verif|consistent", rex.output, re.IGNORECASE)


_PASSIVE = ("ready", "stand", "decline")


async def test_the_hosts_own_commands_are_absent(server, key):
    with visitor(server, "Sam", key) as sam:
        await sam.sees(LOBBY)
        sam.type(CTRL_Z + "\x1b[<1M\x1b[12;40R")  # and two reports that nobody asked for
        await sam.command("/token Ana", "is for whoever runs")
        await sam.command("/solo", "Solo")
        await sam.command("/history", "Hand history")
        sam.type(ESC)
        await sam.loses("Hand history")
        await sam.quit()
        assert str(server.folder).encode() not in sam.output
        assert b".jsonl" not in sam.output and b"127.0.0.1:" not in sam.output


async def test_the_fingerprint_is_that_of_the_key_that_visitors_see(server):
    _, said = await without_terminal(server, "Tom", flags=["-v"])
    assert f"ssh-ed25519 {server.ssh_door.fingerprint}" in said
