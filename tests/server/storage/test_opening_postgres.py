"""The schema, the URL, and the sentences for a database that cannot be used."""

import asyncio
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import asyncpg
import pytest

from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.server import choose_store
from holecard_server.storage.interface import StoreError
from holecard_server.storage.postgres import schema as postgres_schema
from holecard_server.storage.postgres.pool import Pool
from holecard_server.storage.postgres.url import parse_url
from tests.cluster.ledger import query
from tests.server.storage.postgres import PASSWORD, free_port
from tests.server.storage.samples import new_table, step


async def open_and_close(url, port=1):
    store = choose_store(Settings(store=url, port=port, lease_s=60))
    await store.open()
    await store.close()


async def refusal(url):
    with pytest.raises(StartupError) as error:
        await open_and_close(url)
    return str(error.value)


async def test_nodes_that_start_together_create_and_migrate_once(database, monkeypatch):
    await asyncio.gather(*(open_and_close(database, port) for port in range(1, 6)))
    later = [*postgres_schema.MIGRATIONS, "INSERT INTO holecard.bans VALUES ('name', 'once');"]
    monkeypatch.setattr(postgres_schema, "MIGRATIONS", later)
    await asyncio.gather(*(open_and_close(database, port) for port in range(1, 6)))
    assert await query(database, "TABLE holecard.format") == [(len(later),)]
    assert len(await query(database, "TABLE holecard.bans")) == 1


async def test_no_node_migrates_while_an_older_one_holds_a_lease(postgres, database):
    postgres.restore(Path(__file__).parents[2] / "data/formats/9be14c5/postgresql.sql")
    postgres.run("UPDATE holecard.nodes SET renewed_at = now(), lease_s = 600")
    assert "stop them all first" in await refusal(database)
    assert await query(database, "TABLE holecard.format") == [(2,)]
    postgres.run("UPDATE holecard.nodes SET lease_s = 0")
    await open_and_close(database)
    with pytest.raises(asyncpg.UndefinedColumnError):  # as the older node would, if it woke
        await query(database, "UPDATE holecard.nodes SET renewed_at = now(), house_keys = '{}'")


async def test_a_newer_format_is_refused_and_left_alone(database):
    await open_and_close(database)
    await query(database, "UPDATE holecard.format SET version = 99")
    assert "format 99, from a newer Holecard" in await refusal(database)
    assert await query(database, "TABLE holecard.format") == [(99,)]


async def test_a_database_that_cannot_be_used_gets_one_sentence(postgres, database):
    for url, words in {
        database.replace(PASSWORD, PASSWORD * 2): "password authentication failed",
        postgres.url("missing"): 'database "missing" does not exist',
        database.replace(str(postgres.port), str(free_port())): "connection refused",
        f"{database}?default_transaction_read_only=on": "read-only",
        f"{database}?sslmode=require": "offers no TLS",
        f"{database}?sslmode=verify-full": "root certificate file",
        f"{database}?sslmode={PASSWORD}": "URL is not valid",
        postgres.new_database("--encoding=LATIN1 --template=template0"): "need UTF8",
    }.items():
        said = await refusal(url)
        assert words in said
        assert PASSWORD not in said and "\n" not in said


@pytest.mark.parametrize(
    "url",
    [
        *(f"postgresql://ana:hunter{mark}hunter@127.0.0.1:1/db" for mark in "@/?#[]"),
        "postgresql://ana:12/hunter@127.0.0.1:1/db",
        "postgresql://ana:hunter/db",
        "postgresql://127.0.0.1:1/db?password=hunter&hunter",
        "postgresql:/ana:hunter@127.0.0.1:1/db",
        "postgre://ana:hunter@127.0.0.1:1/db",
        "host=127.0.0.1 password=hunter",
    ],
)
async def test_a_mistyped_url_is_refused_without_being_repeated(url):
    said = await refusal(url)
    assert "postgresql://" in said and "hunter" not in said


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://ana:a:b%40c@db.example:5433/cards", "db.example:5433/cards"),
        ("postgresql://[::1]:5432,b/db?password=x&sslmode=require", "[::1]:5432,b:5432/db"),
        ("postgresql:///cards?host=/run/postgresql", "/run/postgresql/cards"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert repr(parse_url(url)) == f"postgresql://{shown}"


async def test_for_a_pooler_no_statement_is_kept_on_a_connection(database):
    store = choose_store(Settings(store=f"{database}?statement_cache_size=0"))
    await store.open()
    assert await store.commit([step(await new_table(store, "a"), 1)]) == set()
    assert await store.member.pool.fetch("TABLE pg_prepared_statements") == []
    await store.close()


def test_without_asyncpg_a_single_server_runs_and_a_cluster_says_what_to_install():
    script = """
import asyncio, sys
sys.modules["asyncpg"] = None
from holecard_server.cli import main
from holecard_server.server import Server, Settings
async def single():
    async with Server(Settings(port=0, store="memory")):
        print("cluster:", "holecard_server.cluster" in sys.modules)
asyncio.run(single())
main(["run", "--port", "0", "--store", "postgresql://127.0.0.1:1/db"])
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "cluster: False" in ran.stdout
    assert ran.returncode == 1 and ran.stderr.count("\n") == 1
    assert "pip install 'holecard[cluster]'" in ran.stderr


@pytest.fixture
def silent():
    """HOST:PORT of a socket that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize("written", ["before the database", "as options", "with a long timeout"])
async def test_a_silent_host_is_passed_over_by_every_connection(
    postgres, database, silent, written
):
    live = f"127.0.0.1:{postgres.port}"
    url = database.replace(live, f"{silent},127.0.0.1:{free_port()},{live}")
    if written == "as options":
        ports = f"{silent.partition(':')[2]},{postgres.port}"
        url = database.replace(live, "") + f"?host=127.0.0.1,127.0.0.1&port={ports}"
    elif written == "with a long timeout":
        url += "?connect_timeout=600"
    store = choose_store(Settings(store=url))
    await store.open()
    assert await store.commit([step(await new_table(store, "a"), 1)]) == set()
    await store.close()


async def test_a_host_that_falls_silent_is_left_for_the_next(postgres, wire):
    url = wire.url.removesuffix("/postgres") + f",127.0.0.1:{postgres.port}/postgres"
    pool = Pool(parse_url(url), "test", 10)
    await pool.fetch("SELECT")
    wire.stall()
    with pytest.raises(StoreError, match="no answer"):
        await pool.fetch("SELECT", wait_s=0.1)
    assert (await pool.fetch("SELECT 7"))[0][0] == 7
    await pool.close()


async def test_of_several_hosts_the_most_telling_refusal_is_given(postgres, database):
    url = database.replace("@", f"@127.0.0.1:{free_port()},")
    assert "password authentication failed" in await refusal(url.replace(PASSWORD, "wrong"))
    assert "takes writes" in await refusal(f"{url}?default_transaction_read_only=on")


async def test_connect_timeout_is_how_long_a_host_is_given(silent):
    said = await refusal(f"postgresql://{silent}/db?connect_timeout=1")
    assert "no answer came within 1 s" in said


async def test_ordinary_libpq_options_are_taken(database):
    options = (
        "connect_timeout=10&keepalives=1&keepalives_idle=30&keepalives_interval=5"
        "&keepalives_count=3&tcp_user_timeout=9000&channel_binding=prefer&gssencmode=disable"
        "&sslcompression=0&sslsni=1&client_encoding=LATIN1&load_balance_hosts=random"
        "&fallback_application_name=other&application_name=cards&hostaddr=127.0.0.1"
        "&options=-c%20work_mem%3D5MB&sslmode=disable&target_session_attrs=read-write"
    )
    pool = Pool(parse_url(f"{database.replace('127.0.0.1', 'localhost')}?{options}"), "test", 30)
    names = ["application_name", "work_mem", "client_encoding"]
    rows = await pool.fetch("SELECT current_setting(unnest($1::text[]))", names)
    assert [row[0] for row in rows] == ["cards", "5MB", "UTF8"]
    await pool.close()


@pytest.mark.parametrize(
    "option",
    ["channel_binding=require", "gssencmode=require", "require_auth=md5", "connect_timeout=soon"],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(option):
    with pytest.raises(StartupError, match=option.partition("=")[0]):
        parse_url(f"postgresql://127.0.0.1:1/db?{option}")


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        ("postgresql:///db", [""]),
        ("postgresql://[::1]:1,two/db", ["[::1]:1", "two:5432"]),
        ("postgresql:///db?host=/run/postgresql&port=2", ["%2Frun%2Fpostgresql:2"]),
        ("postgresql:///db?host=::1,two&port=3", ["[::1]:3", "two:3"]),
        ("postgresql://one:1,two:2/db?hostaddr=::1,127.0.0.1", ["[::1]:1", "127.0.0.1:2"]),
    ],
)
def test_hosts_are_read_wherever_libpq_takes_them(url, hosts):
    assert [urlsplit(secret).netloc for secret in parse_url(url).secrets] == hosts


@pytest.mark.parametrize(
    ("url", "place", "options"),
    [
        ("u@one/db?port=5433", "one:5433/db", "user=u"),
        ("one/db", "one:6000/db", ""),
        ("one,two:2/db", "one:5432/db", "target_session_attrs=read-write"),
        (":7/db", "other:7/db", ""),
        ("u:p@one:1/db?host=two&dbname=a%2Fb&user=v@w", "two:1/a%2Fb", "user=v%40w&password=p"),
        ("one:1/db?password=a+b%20c", "one:1/db", "password=a%2Bb+c"),
        (":a+b%40@one:1/db?ssl=true", "one:1/db", "password=a%2Bb%40&sslmode=require"),
    ],
)
def test_an_option_beats_the_url_which_beats_the_environment(url, place, options, monkeypatch):
    monkeypatch.setenv("PGHOST", "other")
    monkeypatch.setenv("PGPORT", "6000")
    monkeypatch.setenv("PGSSLMODE", "prefer")
    read = urlsplit(parse_url(f"postgresql://{url}").secrets[0])
    assert (read.netloc + read.path, parse_qs(read.query)) == (place, parse_qs(options))


def sslmodes(url):
    secrets = parse_url(f"postgresql://{url}").secrets
    return [parse_qs(urlsplit(each).query).get("sslmode", [None])[0] for each in secrets]


def test_tls_is_required_of_another_machine_unless_sslmode_is_given(monkeypatch):
    assert sslmodes("db.example,10.0.0.1:2,[2001:db8::1]/db") == ["require"] * 3
    assert sslmodes("LocalHost,127.0.0.1:2,[::1],%2Frun,far/db") == [*[None] * 4, "require"]
    assert sslmodes("localhost/db?hostaddr=10.0.0.1") == ["require"]
    assert sslmodes("/db") == [None]
    assert sslmodes("far/db?sslmode=prefer") == ["prefer"]
    monkeypatch.setenv("PGHOST", "far")
    assert sslmodes("/db") == ["require"]
    monkeypatch.setenv("PGSSLMODE", "disable")
    assert sslmodes("/db") == [None]  # the driver reads the variable


def test_a_service_gives_what_the_url_does_not(home, monkeypatch):
    (home / "services").write_text("[a]\nhost=far\ndbname=x\n[b]\nhost=far\nsslmode=disable\n")
    monkeypatch.setenv("PGSERVICEFILE", str(home / "services"))
    assert parse_url("postgresql://?service=a&port=7").shown == "postgresql://far:7/x"
    assert (sslmodes("?service=a"), sslmodes("?service=b")) == (["require"], ["disable"])
    with pytest.raises(StartupError, match="service 'c'"):
        sslmodes("?service=c")


async def test_another_machine_with_no_tls_is_refused_with_the_way_out(database, monkeypatch):
    monkeypatch.setattr("holecard_server.storage.postgres.url.is_loopback", lambda _: False)
    assert "sslmode=disable" in await refusal(database)
    await open_and_close(f"{database}?sslmode=disable")


async def test_a_port_among_the_options_is_the_one_dialled(postgres, database, monkeypatch):
    monkeypatch.setenv("PGPORT", str(free_port()))
    url = database.replace(f":{postgres.port}/postgres", "/missing")
    await open_and_close(f"{url}?port={postgres.port}&dbname=postgres")
