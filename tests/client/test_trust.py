"""What is encrypted, and which certificates are taken. Loopback stands in for other machines."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from holecard_client import Client, Untrusted, trust
from holecard_common.address import parse_address
from holecard_common.paths import data_folder
from holecard_common.tls import read_fingerprint
from holecard_protocol import __version__
from tests.server.net.sockets import Certificate, Link, on_each_loop
from tests.support import admin, serving, until

OTHER = "SHA256:" + "A" * 43


@pytest.fixture
def behind_a_mapped_port(monkeypatch):
    """The server sees every client come from another machine."""
    monkeypatch.setattr("holecard_server.net.entrance.is_loopback", lambda _: False)
    monkeypatch.setattr("holecard_server.net.operator_socket.connect", lambda *_: None)


@pytest.fixture
def elsewhere(behind_a_mapped_port, monkeypatch):
    """And clients know it."""
    monkeypatch.setattr("holecard_common.address.is_loopback", lambda _: False)


@asynccontextmanager
async def tapped(port):
    """A relay to `port`. Yields its address, and all the bytes that pass it."""
    seen = bytearray()

    async def copy(reader, writer):
        try:
            while data := await reader.read(65536):
                seen.extend(data)
                writer.write(data)
        except OSError:
            pass
        finally:
            writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1") as listener:
        yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}", seen


def in_file(folder, name, **settings):
    return serving(store=str(folder / name), power_safe=False, **settings)


@pytest.mark.parametrize("where", ["elsewhere", "behind_a_mapped_port"])
async def test_no_secret_leaves_the_machine_in_clear(request, where):
    request.getfixturevalue(where)
    async with serving(password="open sesame") as server, tapped(server.port) as (address, seen):
        async with Client(address, "Anastasia", password="open sesame") as ana:
            await ana.create()
            await ana.say("my diary")
        assert ana.new_fingerprint == server.fingerprint
        assert where != "elsewhere" or b"Anastasia" not in seen
        async with Client(address, "Anastasia", password="open sesame", token=ana.token) as again:
            assert not again.new_fingerprint
        said = await admin("status", "--server", address, status=1)
        assert "the key was not sent" in said and "--fingerprint" in said
        assert "not the one" in await admin(
            "status", "--server", address, "--fingerprint", OTHER, status=1
        )
        said = await admin("status", "--server", address, "--fingerprint", server.fingerprint)
        assert server.fingerprint in said and __version__ in said
    key = (data_folder() / "operator.key").read_text().strip()
    assert not [each for each in ("sesame", "diary", ana.token, key) if each.encode() in seen]


@on_each_loop
async def test_plain_tcp_from_elsewhere_is_told_what_to_do(behind_a_mapped_port):
    async with serving(plain_from=("127.0.0.2/32",)) as server:
        link = Link(server.port)
        refusal = await link.ask("hello", version=1, name="Ana")
        assert (refusal["code"], refusal["closing"]) == ("tls_required", True)
        assert "--plain-from" in refusal["message"]
        assert await link.read() is None
    async with serving(plain_from=("127.0.0.0/8",)) as server:
        assert await Link(server.port).hello("Ana") == "welcome"


async def test_a_password_is_sent_only_to_a_server_that_asks():
    for password in ("", "open sesame"):
        async with (
            serving(password=password) as server,
            tapped(server.port) as (address, seen),
            Client(address, password="open sesame"),
        ):
            assert (b"sesame" in seen) == bool(password)


async def test_a_server_keeps_its_certificate_even_if_it_keeps_no_game(tmp_path):
    shown = []
    for store in ("memory", "memory", str(tmp_path / "a.db"), str(tmp_path / "a.db")):
        async with serving(store=store) as server:
            shown.append(server.fingerprint)
    assert shown[0] == shown[1] != shown[2] == shown[3]


async def test_a_changed_certificate_is_refused_until_its_fingerprint_is_given(elsewhere, tmp_path):
    async with in_file(tmp_path, "old.db") as old:
        ana = Client(old.address, "Ana")
        await ana.connect()
    async with in_file(tmp_path, "new.db", port=old.port) as new:
        await until(lambda: ana.status.state == "closed")  # as it reconnected
        assert isinstance(ana.status.error, Untrusted)
        for address in (new.address, f"tcp://{new.address}"):
            with pytest.raises(Untrusted, match="has changed") as raised:
                await Client(address, "Ana", token=ana.token).connect()
        assert str(raised.value).endswith(f"--fingerprint {new.fingerprint}")
        with pytest.raises(Untrusted, match="not the one"):
            await Client(new.address, fingerprint=OTHER).connect()
        with pytest.raises(Untrusted, match="not trusted"):
            await Client(f"tls://{new.address}", fingerprint=new.fingerprint).connect()
        assert not new.meters.refusals  # so no hello has reached it
        async with Client(new.address, fingerprint=new.fingerprint), Client(new.address):
            pass
        (known,) = (data_folder() / "certificates").iterdir()
        known.write_text("{")
        with pytest.raises(Untrusted, match=known.name):
            await Client(new.address).connect()


async def test_a_server_that_gives_up_tls_is_refused_with_the_file_to_delete(elsewhere):
    async def answer_in_clear(reader, writer):
        await reader.read(5)
        writer.write(b"This is no handshake.\n")
        await reader.read()
        writer.close()

    async with serving() as server, Client(server.address):
        (known,) = (data_folder() / "certificates").iterdir()
    async with await asyncio.start_server(answer_in_clear, "127.0.0.1", server.port):
        with pytest.raises(Untrusted, match=f"offers no TLS.*{known.name}"):
            await Client(f"tcp://{server.address}").connect()


async def test_a_signed_certificate_may_be_renewed_but_never_given_up(
    elsewhere, tmp_path, monkeypatch
):
    async with serving() as own, Client(own.address):
        pass
    for _ in range(2):
        signed = Certificate(tmp_path)
        monkeypatch.setattr(trust, "_trusting", lambda _, context=signed.trust: context)
        async with serving(tls_cert=signed.path, port=own.port), Client(own.address) as client:
            assert not client.new_fingerprint
    async with serving(port=own.port):
        for address in (own.address, f"tcp://{own.address}"):
            for fingerprint in (None, own.fingerprint):
                with pytest.raises(Untrusted, match="used to have one that an authority"):
                    await Client(address, fingerprint=fingerprint).connect()


async def test_a_node_must_show_what_the_first_server_showed(tmp_path):
    async with serving() as first, serving() as twin, in_file(tmp_path, "other.db") as other:
        client = Client(first.address, fingerprint=first.fingerprint)
        await client.connect()
        link = await client._session._dial(parse_address(twin.address))
        assert link.transport.get_extra_info("ssl_object")  # though it is on loopback
        link.transport.abort()
        with pytest.raises(Untrusted):
            await client._session._dial(parse_address(other.address))
        await client.close()


def test_a_fingerprint_is_read_as_people_copy_it():
    zeros = ":".join(["00"] * 32)
    for text in (f" '{OTHER}' ", OTHER[7:], f"sha256:{OTHER[7:]}=.", f"SHA256 Fingerprint={zeros}"):
        assert read_fingerprint(text) == OTHER
    with pytest.raises(ValueError, match="43 characters"):
        read_fingerprint(OTHER[:-1])
