"""New settings reach what is already running."""

import pytest
from msgspec.structs import replace

from holecard_protocol.options import OptionError
from holecard_server.config.reload import NEED_RESTART
from holecard_server.config.settings import SETTINGS
from tests.sim.peer import line
from tests.sim.scenes import STRANGER, outcome, over, play_round, refused, seated
from tests.sim.world import simulated


async def reload(world, **settings):
    await world.server.reload_settings(lambda: replace(world.settings, **settings))
    await world.wait()


def logged(world, event):
    return [entry for entry in world.logs if entry["event"] == event]


def test_no_limit_needs_a_restart():
    assert {SETTINGS[key].label for key in NEED_RESTART} == {"general"}


@simulated
async def test_a_new_password_is_asked_of_newcomers_and_drops_nobody(world, tmp_path):
    (file := tmp_path / "password").write_text("old")
    await world.start(password_file=str(file))
    ana = await world.player("Ana", password="old")
    file.write_text("sesame\n")
    await reload(world)
    with refused("bad_password"):
        await world.player("Ben", password="old")
    await world.player("Ben", password="sesame")
    assert (await ana.tables()).online == 2
    assert logged(world, "settings_reloaded")[0]["changed"] == ["password"]
    assert "sesame" not in str(world.logs)


@pytest.mark.parametrize("change", [{}, {"password_file": ""}], ids=["emptied", "left out"])
@simulated
async def test_a_reload_never_removes_the_password(world, tmp_path, change):
    (file := tmp_path / "password").write_text("old")
    await world.start(password_file=str(file))
    file.write_text("")
    await reload(world, **change)
    assert logged(world, "settings_kept")
    with refused("bad_password"):
        await world.player("Ben")


@simulated
async def test_what_needs_a_restart_is_named_each_time_and_the_rest_is_taken(world):
    await world.start()
    for _ in range(2):
        await reload(world, port=2122, store="postgresql://me:secret@db/x", connections=1)
    assert [each["settings"] for each in logged(world, "restart_needed")] == [["port", "store"]] * 2
    assert "secret" not in str(world.logs)
    await world.player("Ana")
    with over("connections"):
        await world.player("Ben")


@pytest.mark.parametrize(
    "wrong",
    [
        {"password_file": "missing"},
        {"proxy_port": 2122},
        {"tls_cert": "missing"},
        {"store": "mysql://db/game"},
        {"operator_key": f"{__file__}/key"},
        None,
    ],
)
@simulated
async def test_bad_settings_change_nothing(world, wrong):
    def read():
        if wrong is None:
            raise OptionError("holecard.toml: no such key.")
        return replace(world.settings, connections=1, **wrong)

    await world.start()
    await world.server.reload_settings(read)
    assert logged(world, "settings_kept") and not logged(world, "settings_reloaded")
    await seated(world, 2)


@simulated
async def test_a_running_table_gets_the_new_limits(world):
    (ana,) = await seated(world, 1)
    await reload(world, spectators=0, bet_credits=20, chat_chars=3, mailbox=2)
    await play_round(world, [ana])
    assert ana.asked.max_bet == 20
    with over("spectators"):
        await (await world.player("Ben")).join(ana.view.code, watch=True)
    with over("chat_chars"):
        await ana.say("four")
    assert (await world.server.status.census()).running[0].mailbox.capacity == 2


@pytest.mark.parametrize(("hold_s", "held"), [(30, False), (100, True), (5, False)])
@simulated
async def test_a_clock_that_is_running_gets_its_new_length(world, hold_s, held):
    await world.start(hold_s=50 if hold_s > 5 else 500)
    (ana,) = await seated(world, 1)
    await ana.close()
    await world.wait(20)
    await reload(world, hold_s=hold_s)
    await world.wait(60 if held else 11)
    assert bool((await world.player("Ana", token=ana.token)).seat) == held


@simulated
async def test_an_open_connection_gets_the_new_rates_and_what_it_spent_stays_spent(world):
    await world.start(chat_per_minute=4)
    (ana,) = await seated(world, 1)
    said = [await outcome(ana.say("hi")) for _ in range(5)]
    await reload(world, chat_per_minute=6, messages_per_s=10)
    said += [await outcome(ana.say("hi")) for _ in range(3)]
    assert said == ["ok"] * 4 + ["over_limit"] + ["ok"] * 2 + ["over_limit"]


@pytest.mark.parametrize("address", [STRANGER, "127.0.0.1"])
@simulated
async def test_an_open_connection_can_lose_its_trust_and_its_rate(world, address):
    await world.start()
    ana = await world.peer("Ana", address)
    await reload(world, trusted=(), messages_per_s=10, connections_per_address=1)
    with over("connections_per_address"):
        await world.player("Ben", address)
    ana.link.write(line("ping") * 100)
    await world.wait()
    assert ana.heard[-1]["limit"] == "messages_per_s"


@simulated
async def test_an_address_gets_the_new_allowance_of_guesses(world):
    await world.start(password="sesame", guesses_per_minute=1)
    assert await outcome(world.player("Ana", password="wrong")) == "bad_password"
    assert await outcome(world.player("Ana", password="sesame")) == "over_limit"
    await reload(world, guesses_per_minute=2)
    await world.player("Ana", password="sesame")


@simulated
async def test_a_client_keeps_the_silence_that_its_welcome_allowed(world):
    await world.start(silence_s=10)
    early = await world.peer("Ana")
    await reload(world, silence_s=1)
    late = await world.peer("Ben")
    await world.wait(5)
    assert (early.link.closed, late.link.closed) == (False, True)
