"""Names, tokens, passwords and TLS, as a player and as the host."""

import re
import signal

import pytest
import trustme

from holecard_client import Client, Refused, Stakes, TableSettings, Untrusted
from holecard_client.console.local_files import LocalFiles
from holecard_common.paths import data_folder
from tests.e2e.terminal import CTRL_C, CTRL_Z, ENTER, console, seated
from tests.support import serving

LOOPBACK = ("--host", "127.0.0.1", "--port", "0", "--name", "Ana")


async def test_a_password_is_asked_for_and_a_taken_name_takes_a_fresh_token():
    async with serving(password="open sesame") as server:
        async with Client(server.address, "dee", password="open sesame"):
            pass
        with console("connect", server.address) as dee:
            await dee.sees("What do the others call you?")
            await dee.command("DEE", "Password:")
            await dee.command("wrong", "That is not the password.")
            await dee.until(lambda: dee.input_line == "Password:")
            await dee.command("open sesame", "Type another name, or a fresh token")
            token = await server.issue_token("dee")
            await dee.command(token, "Lobby")
            await dee.quit()
            assert b"sesame" not in dee.output
        assert LocalFiles(data_folder()).token(server.address, "Dee") == token

        # The server, the name and the token are all remembered.
        with console("connect", env={"HOLECARD_PASSWORD": "open sesame"}) as dee:
            await dee.sees("Lobby", "dee at 127.0.0.1")
            await dee.command("/name Dee", "Dee at 127.0.0.1")
            assert LocalFiles(data_folder()).token(server.address, "Dee") == token
            await dee.command("/name Delia", "Delia at 127.0.0.1")
            saved = [LocalFiles(data_folder()).token(server.address, n) for n in ("Dee", "Delia")]
            assert saved == [None, token]


async def test_a_newer_console_takes_the_seat_and_the_older_one_stops():
    async with serving() as server, Client(server.address, "Ana") as ana:
        with seated(server, "Dee", await ana.create(TableSettings(stakes=Stakes()))) as older:
            await older.sees("PLACE YOUR BET")
            with console("connect", server.address) as newer:
                await newer.sees("Dee (you)", "PLACE YOUR BET")
                assert await older.exits() == 1
                assert "Dee signed in on another console" in older.text


async def test_a_console_that_is_displaced_does_not_say_that_its_entrant_is_away():
    async with serving() as server:
        with console("connect", server.address, "--name", "Dee") as older:
            await older.sees("Lobby")
            await older.command("/tournament Friday", "Dee (you, host)")
            token = LocalFiles(data_folder()).token(server.address, "Dee")
            async with Client(server.address, "Dee", token=token):
                assert await older.exits() == 1
            assert "another console" in older.text and "without you" not in older.text


async def test_a_server_that_has_forgotten_the_token_is_offered_a_fresh_start():
    async with serving() as server:
        dee = console("connect", server.address, "--name", "Dee")
        await dee.sees("No tables yet")
    with dee:
        async with serving(port=server.port):
            await dee.sees("Enter starts afresh as Dee")
            await dee.command("/watch", "Commands work once you are signed in")
            await dee.until(lambda: dee.input_line.endswith("or a name:"))
            await dee.command("", "No tables yet", "Dee at", "online")
            await dee.quit()


async def invited_to(host):
    await host.sees("Lobby", "holecard connect")
    return re.search(r"holecard connect (\S+)", host.text)[1]


async def test_a_host_invites_issues_tokens_and_loses_no_game():
    with console("host", *LOOPBACK) as ana:
        address = await invited_to(ana)
        await ana.command("/create Ours", f"Friends type: holecard connect {address}", "--table")
        with pytest.raises(Refused, match="needs a password"):
            await Client(address.partition("@")[2], "Eve").connect()
        async with Client(address, "Ben") as ben:
            await ben.quick_join()
            await ana.sees("Ben took seat 2")
            await ana.play("35", "BET 35")
            await ana.sees("Your bet of 35 is in")
            await ana.command("/token Ben", "A fresh token for Ben")
            token = max(ana.text.split("\n-")[0].split(), key=len)
            async with Client(address, "Ben", token=token, reconnect_s=0) as again:
                assert again.seat.number == 1
                ana.type(CTRL_Z)
                await ana.sees("Ctrl-Z is off while you host")
                ana.type(CTRL_C + CTRL_C)
                await ana.sees("quitting stops the game for everyone")
                ana.type("y")
                assert await ana.exits() == 0
        assert f"holecard connect {address}" in ana.text
    LocalFiles(data_folder()).remember(name="Elsewhere")  # as a visit to another server does
    with console("host", *LOOPBACK[:-2]) as ana:
        await ana.sees("Ours", "Ana (you)", "2 Ben")
        assert address.partition("@")[0].encode() in ana.output  # the same passphrase


async def test_a_host_with_tls_reloads_its_certificate_on_sighup(tmp_path):
    def certify(name):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(tmp_path / name)
        issued = authority.issue_cert("127.0.0.1")
        issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
        return str(tmp_path / name)

    old = certify("old.pem")
    with console("host", *LOOPBACK, "--open", "--tls-cert", str(tmp_path / "server.pem")) as ana:
        address = f"tls://{await invited_to(ana)}"
        new = certify("new.pem")
        ana.process.send_signal(signal.SIGHUP)
        with console("connect", address, "--name", "Ben", "--ca", new) as ben:
            await ben.sees("Lobby", "2 online")
        with pytest.raises(Untrusted):
            await Client(address, ca=old).connect()
        ana.type("/quit" + ENTER)
        await ana.sees("Quit?")
        ana.hang_up()
        await ana.until(lambda: ana.process.poll() == 0)
