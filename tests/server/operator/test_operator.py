"""`holecard-server admin`, /metrics and /healthz."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from holecard_client import Client, Refused, Status, TableSettings, replies
from holecard_protocol import __version__
from holecard_server.cli import main
from holecard_server.config.keys import operator_key_path
from tests.e2e.process import free_port
from tests.support import serving


@pytest.fixture
async def server(tmp_path):
    async with serving(store=str(tmp_path / "game.db"), metrics_port=free_port()) as server:
        yield server


@pytest.fixture
async def ana(server):
    async with Client(server.address, "Ana") as ana:
        await ana.create(TableSettings(name="Friday", listed=False))
        ana.inbox = asyncio.Queue()
        ana.listen(ana.inbox.put_nowait)
        yield ana


@pytest.fixture
def admin(server):
    async def admin(*args, status=0):
        args = ["admin", *map(str, args), "--server", server.address]
        ran = await asyncio.to_thread(CliRunner().invoke, main, args)
        assert ran.exit_code == status, (ran.output, ran.exception)
        return ran.output.strip()

    return admin


async def next_of(client, kind):
    while not isinstance(message := await asyncio.wait_for(client.inbox.get(), 30), kind):
        pass
    return message


async def code_for(client):
    with pytest.raises(Refused) as refused:
        await client.connect()
    return refused.value.code


async def test_status_tables_and_players(admin, ana):
    assert json.loads(await admin("status", "--json"))["tables"] == 1
    assert (await admin("tables")).splitlines()[1].split()[:3] == [ana.view.code, "Friday", "no"]
    (player,) = json.loads(await admin("players", "--json"))
    assert (player["name"], player["table"]) == ("Ana", ana.view.code)


async def test_quotes_around_a_name_a_code_or_an_address_are_optional(admin, server, ana):
    async with Client(server.address, "Jo Ann"):
        pass
    assert await admin("mute", "“Jo", "Ann”") == "Jo Ann is muted."
    assert "is unmuted" in await admin("unmute", "'Jo Ann'")
    assert await admin("token", "«Jo Ann»")
    assert await admin("ban", '"Jo Ann"') == "The name jo ann is banned."
    assert "is unbanned" in await admin("unban", "Jo", "Ann")
    assert "is banned" in await admin("ban", "--address", "“203.0.113.9”")
    assert "is unbanned" in await admin("unban", "--address", "“203.0.113.9”")
    assert await admin("bans") == "No bans."
    assert "Nobody has" in await admin("mute", "Ana'", status=1)
    assert "closes" in await admin("close", f"“{ana.view.code}”")


async def test_a_name_with_its_own_quotes_comes_first(admin, server, ana):
    async with Client(server.address, "“Ana”"):
        pass
    assert await admin("mute", "“Ana”") == "“Ana” is muted."
    assert "“Ana” is not at a table" in await admin("kick", "“Ana”", status=1)
    assert await admin("ban", "“Ana”") == "The name “ana” is banned."


async def test_loopback_grants_nothing(admin, tmp_path):
    key = tmp_path / "other.key"
    key.write_text("a guess")
    key.chmod(0o600)
    assert "not this server's" in await admin("status", "--operator-key", key, status=1)


async def test_a_key_that_others_can_read_is_refused(admin):
    operator_key_path("").chmod(0o644)
    assert "chmod 600" in await admin("status", status=1)


async def test_announce(admin, ana):
    await admin("announce", "Back", "at \x1b[31mnine")
    assert (await next_of(ana, replies.Notice)).message == "Back at nine"


async def test_close(admin, ana):
    await admin("close", ana.view.code.lower())
    assert (await next_of(ana, replies.Left)).reason == "closed"
    assert "no table" in await admin("close", "ZZZZ", status=1)


@pytest.mark.parametrize("who", [["ANA"], ["127.0.0.0/8", "--address"]], ids=["name", "address"])
async def test_ban_and_unban(admin, ana, server, who):
    await admin("ban", *who)
    assert (await next_of(ana, Status)).error.code == "banned"
    assert await code_for(Client(server.address, "Ana", token=ana.token)) == "banned"
    assert who[0].lower() in await admin("bans")
    await admin("unban", *who)
    async with Client(server.address, "Ana", token=ana.token) as again:
        assert again.view is None, "the seat went with the ban"


async def test_terms_are_typed_as_people_write_them(admin, ana):
    assert "for 1 hour and 30 minutes" in await admin("mute", "Ana", "--for", "1h30m")
    await admin("ban", "Ana", "--for", "2 days", "--reason", "Spam")
    (row,) = json.loads(await admin("bans", "--json"))
    left = datetime.fromisoformat(row.pop("until")) - datetime.now(UTC)
    assert timedelta(hours=47) < left <= timedelta(days=2)
    assert row == {"kind": "name", "value": "ana", "reason": "Spam"}
    for term in ("0", "-1h", "soon", "99999d"):
        assert "--for" in await admin("ban", "Ana", "--for", term, status=2)
    assert "UTF-8" in await admin("kick", "Zo\udceb", status=2)
    assert "too long" in await admin("announce", "x" * 5000, status=2)


async def test_a_fresh_token_replaces_the_old_and_keeps_the_seat(admin, ana, server):
    token = await admin("token", "ana")
    assert (await next_of(ana, Status)).error.code == "displaced"
    assert await code_for(Client(server.address, "Ana", token=ana.token)) == "bad_token"
    async with Client(server.address, "Ana", token=token) as laptop:
        assert laptop.view.code == ana.view.code


async def test_a_backup_of_a_live_store_restores_and_overwrites_nothing(admin, ana, tmp_path):
    copy = tmp_path / "copy.db"
    await admin("backup", copy)
    assert "exists" in await admin("backup", tmp_path / "game.db", status=1)
    assert copy.stat().st_mode & 0o077 == 0
    async with (
        serving(store=str(copy)) as restored,
        Client(restored.address, "Ana", token=ana.token) as again,
    ):
        assert again.view.id == ana.view.id


async def get(server, path):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.settings.metrics_port)
    writer.write(f"GET {path} HTTP/1.1\r\nHost: here\r\n\r\n".encode())
    head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    return int(head.split()[1]), body


async def test_metrics_and_health(server, ana):
    async for asked in ana.decisions():
        if ana.view.round == 3:
            break
        await ana.move(asked, "ready" if asked.kind == "ready" else "stand")
    with pytest.raises(Refused):
        await ana.rebuy()
    families = text_string_to_metric_families((await get(server, "/metrics"))[1])
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["holecard_rounds_total",] == 2
    assert values["holecard_build_info", __version__] == values["holecard_nodes",] == 1
    assert values["holecard_ssh_visitors",] == 0
    assert values["holecard_tables",] == values["holecard_connections",] == 1
    assert values["holecard_refusals_total", "not_now"] == 1
    assert values["holecard_move_latency_seconds_count",] >= 2
    assert values["holecard_commit_seconds_count",] >= 2
    assert await get(server, "/healthz") == (200, "ok\n")
    assert (await get(server, "/other"))[0] == 404
