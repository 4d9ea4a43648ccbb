"""`admin kick`, `ban` and `mute`, the lists, and the log, on a fake clock."""

import pytest

from holecard_client import Status, replies
from holecard_protocol.framing import SERVER_LINE_BYTES
from holecard_protocol.rules import Rules
from holecard_protocol.table import TableSettings
from holecard_server.config.keys import operator_key_path, read_operator_key
from holecard_server.config.settings import HouseTable
from tests.sim.entrants import entered
from tests.sim.scenes import admin, refused
from tests.sim.world import simulated

FAR = "203.0.113.9"
HOUSE = HouseTable(TableSettings(name="Open table"), Rules())


async def at_the_house_table(world):
    """Ana, from far away, and Ben."""
    await world.start(operator_key="", house_tables=(HOUSE,))
    ana, ben = await world.player("Ana", FAR), await world.player("Ben")
    await ana.quick_join()
    await ben.quick_join()
    assert ben.view.house and seated(ben) == ["Ana", "Ben"]
    return ana, ben


def seated(player):
    return [seat.player.name for seat in player.view.occupied()]


async def drop(world, player):
    player.link.close()
    player.machine.alive = False
    await world.wait(15)


async def hello(world, player):
    return (await world.peer(player.name, player.machine.address, token=player.token)).welcome


@simulated
async def test_a_kick_frees_the_seat_and_says_why(world):
    ana, ben = await at_the_house_table(world)
    assert ben.view.code in (await admin(world, "kick", "ANA", reason="Too \x1b[1mslow"))["message"]
    (left,) = ana.all(replies.Left)
    assert left.reason == "kicked" and left.message.endswith("Reason: Too slow")
    assert seated(ben) == ["Ben"]
    assert (await admin(world, "kick", "Ana"))["code"] == "not_at_table"
    await ana.join(ben.view.code, watch=True)
    await admin(world, "kick", "Ana")
    assert len(ana.all(replies.Left)) == 2


@pytest.mark.parametrize("presence", ["connected", "held", "held, and in the lobby"])
@pytest.mark.parametrize(
    ("command", "who"),
    [("kick", "Ana"), ("ban", "Ana"), ("ban", "203.0.113.0/24"), ("ban", f"[::ffff:{FAR}]:5000")],
)
@simulated
async def test_the_seat_goes_at_once(world, presence, command, who):
    ana, ben = await at_the_house_table(world)
    if presence != "connected":
        await drop(world, ana)
    if presence == "held, and in the lobby":
        await world.peer("Ana", FAR, token=ana.token, table="")
    assert seated(ben) == ["Ana", "Ben"]
    await admin(world, command, who, address=who != "Ana")
    assert seated(ben) == ["Ben"]


@pytest.mark.parametrize(
    ("given", "kept_out"),
    [("2001:db8::1", True), ("[2001:db8::1]:2121", True), ("2001:db8::1/128", False)],
)
@simulated
async def test_a_ban_on_an_ipv6_address_covers_its_64_unless_it_has_a_prefix(
    world, given, kept_out
):
    await world.start(operator_key="")
    await admin(world, "ban", given, address=True)
    assert (await world.peer("Ana", "2001:db8::1")).welcome["code"] == "banned"
    assert ((await world.peer("Ben", "2001:db8::2")).welcome.get("code") == "banned") == kept_out
    await world.player("Cy", "2001:db8:0:1::1")
    await admin(world, "unban", given, address=True)
    await world.player("Dee", "2001:db8::1")


@simulated
async def test_a_ban_frees_a_seat_that_has_been_held_since_before_a_restart(world):
    ana, ben = await at_the_house_table(world)
    await drop(world, ana)
    await world.stop()
    await world.start()
    await world.wait(5)
    await admin(world, "ban", "Ana")
    assert seated(ben) == ["Ben"]


@simulated
async def test_after_a_restart_a_ban_by_address_leaves_a_held_seat_to_run_out(world):
    ana, ben = await at_the_house_table(world)
    await drop(world, ana)
    await world.stop()
    await world.start(hold_s=60)
    await world.wait(5)
    await admin(world, "ban", FAR, address=True)
    assert (await hello(world, ana))["code"] == "banned"
    assert seated(ben) == ["Ana", "Ben"]
    await world.until(lambda: seated(ben) == ["Ben"])


@simulated
async def test_a_ban_frees_a_seat_that_was_still_being_saved(world):
    ana, ben = await at_the_house_table(world)
    await ana.leave()
    cy = await world.peer("Cy", "198.51.100.1")
    for delay_s in (0.0, 0.01, 0.02, 0.03):
        world.disk.delay_s = (0.005, 0.005)
        banning = world.loop.create_task(admin(world, "ban", "198.51.100.1", address=True))
        await world.wait(delay_s)
        cy.send("join", code=ben.view.code)
        await banning
        assert seated(ben) == ["Ben"]
        await admin(world, "unban", "198.51.100.1", address=True)
        cy = await world.peer("Cy", "198.51.100.1", token=cy.welcome["token"])


@pytest.mark.parametrize("who", ["Ana", FAR])
@simulated
async def test_a_ban_tells_its_terms_outlasts_a_restart_and_ends_on_time(world, who):
    ana, _ = await at_the_house_table(world)
    ends = world.now + 7200
    done = await admin(world, "ban", who, address=who == FAR, for_s=7200, reason="Spam")
    assert done["message"].endswith("is banned for 2 hours.")
    told = ana.all(Status)[-1].error
    assert str(told) == "You are banned from this server for 2 hours. Reason: Spam"
    await world.stop()
    await world.start()
    world.skipped_s = ends - world.now - 5400
    assert "for 1 hour and 30 minutes. Reason: Spam" in (await hello(world, ana))["message"]
    world.skipped_s = ends - world.now - 1
    assert (await hello(world, ana))["code"] == "banned"
    world.skipped_s += 2
    assert (await hello(world, ana))["type"] == "welcome"
    assert not (await admin(world, "bans")).get("rows")
    await world.wait(11)
    assert world.disk.count("bans") == 0


@simulated
async def test_a_mute_follows_its_player_everywhere_and_ends_on_time(world):
    ana, ben = await at_the_house_table(world)
    await admin(world, "mute", "Ana", for_s=600, reason="Shouting")
    (notice,) = ana.all(replies.Notice)
    assert notice.message == "The operator has muted you for 10 minutes. Reason: Shouting"
    with refused("muted"):
        await ana.say("At the house table")
    await ana.leave()
    await ana.create()
    await world.stop()
    await world.start()
    with refused("muted"):
        await ana.say("At my own table, after a restart")
    assert not ben.all(replies.Chat)
    assert not (await admin(world, "bans")).get("rows")
    assert [row["value"] for row in (await admin(world, "mutes"))["rows"]] == ["ana"]
    world.skipped_s += 600
    await ana.say("At last")


@simulated
async def test_a_mute_holds_in_a_tournaments_waiting_room(world):
    await world.start(operator_key="")
    (host, _), _ = await entered(world, 2)
    await admin(world, "mute", host.name)
    assert (await host.ask("say", text="Hello"))["code"] == "muted"


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize("how", ["kick", "ban", "ban the address of someone away"])
@simulated
async def test_an_entrant_loses_their_place_in_a_tournament(world, started, how):
    await world.start(operator_key="")
    (host, _), code = await entered(world, 2, style={"think_s": None}, decision_s=120)
    ana = await world.peer("Ana", FAR)
    await ana.ask("enter", code=code)
    if started:
        await host.ask("start_tournament")
    await world.wait(1)
    if "away" in how:
        ana.link.close()
        await world.wait(15)
        await admin(world, "ban", FAR, address=True)
    else:
        await admin(world, how, "Ana")
    entrants = (await host.ask("fetch_tournament", code=code))["entrants"]
    assert sorted(e["name"] for e in entrants if not e.get("withdrawn")) == ["P0", "P1"]
    assert not started or host.view.seat_of(ana.welcome["player"]).presence == "left"
    assert how != "kick" or ana.all("notice")[-1]["kind"] == "removed"


@simulated
async def test_unmute(world):
    ana, ben = await at_the_house_table(world)
    assert "not muted" in (await admin(world, "unmute", "Ana"))["message"]
    await admin(world, "mute", "Ana")
    await admin(world, "unmute", "ana")
    assert [notice.kind for notice in ana.all(replies.Notice)] == ["muted", "unmuted"]
    await ana.say("Sorry")
    await world.until(lambda: ben.all(replies.Chat))


@simulated
async def test_a_name_that_nobody_has(world):
    await world.start(operator_key="")
    for command in ("kick", "mute"):
        assert (await admin(world, command, "Zed"))["code"] == "no_such_player"
    assert (await admin(world, "ban", "Zed"))["message"].startswith("Nobody has the name zed.")
    with refused("banned"):
        await world.player("Zed")


@pytest.mark.parametrize("who", [FAR, f"{FAR}:2121", "10.0.0.0/8", "2001:DB8::1", "[::1]"])
@simulated
async def test_an_address_given_as_a_name_is_caught(world, who):
    await world.start(operator_key="")
    for command in ("ban", "unban", "kick", "mute", "unmute"):
        assert "is an address, not a name" in (await admin(world, command, who))["message"]
    assert world.disk.count("bans") == 0


@simulated
async def test_a_player_who_is_named_like_an_address_can_be_banned(world):
    await world.start(operator_key="")
    player = await world.player("10.0.0.1")
    await admin(world, "ban", "10.0.0.1")
    assert (await hello(world, player))["code"] == "banned"


@simulated
async def test_what_is_stored_has_a_limit(world):
    await world.start(operator_key="")
    assert (await admin(world, "ban", "x" * 25))["code"] == "bad_name"
    for fields in ({"reason": "x" * 201}, {"for_s": 0}, {"for_s": 1e30}, {"for_s": float("nan")}):
        assert (await admin(world, "ban", "Zed", **fields))["code"] == "bad_message"
    await admin(world, "ban", "fe80::1%" + "x" * 3000, address=True)
    assert world.disk.db.execute("SELECT value FROM bans").fetchall() == [("fe80::/64",)]


@simulated
async def test_every_command_is_logged_with_its_target_and_no_secret(world):
    _, ben = await at_the_house_table(world)
    commands = [
        *((name, None) for name in ("status", "tables", "players", "bans", "mutes")),
        *((name, "Ana") for name in ("mute", "unmute", "kick", "ban", "unban")),
        *[("announce", "Back soon"), ("close", ben.view.code), ("kick", "Zed"), ("token", "Ana")],
    ]
    for command, target in commands:
        reply = await admin(world, command, target or "")
    lines = [line for line in world.logs if line["event"] == "admin"]
    assert [(line["command"], line.get("target")) for line in lines] == commands
    assert [line["outcome"] for line in lines[-2:]] == ["no_such_player", "done"]
    for secret in (reply["message"], read_operator_key(operator_key_path(""))):
        assert secret not in str(world.logs)


@simulated
async def test_an_answer_that_cannot_fit_a_line_is_an_error_that_does(world):
    ban = ("x" * SERVER_LINE_BYTES,)
    world.disk.db.execute("INSERT INTO bans (kind, value, reason) VALUES ('name', 'zed', ?)", ban)
    await world.start(operator_key="")
    assert (await admin(world, "bans"))["code"] == "server_fault"


@pytest.mark.parametrize("command", ["players", "tables"])
@simulated
async def test_a_page_is_made_of_its_own_rows_alone(world, command):
    world.patch.setattr("holecard_server.operator.lists.PAGE_PLAYERS", 2)
    await world.start(operator_key="")
    for n in range(5):
        await (await world.peer(f"p{n}")).ask("create")
    census = await world.server.status.census(2, 4)
    assert len(census.players) == len(census.entries) == 2
    pages = [await admin(world, command, offset=offset) for offset in (0, 2, 4)]
    assert [(len(page["rows"]), page["total"]) for page in pages] == [(2, 5), (2, 5), (1, 5)]
    assert [row["name"][:2] for page in pages for row in page["rows"]] == [
        f"p{n}" for n in range(5)
    ]


@pytest.mark.parametrize("command", ["close", "kick"])
@pytest.mark.parametrize("place", ["table", "tournament"])
@simulated
async def test_success_is_reported_only_once_it_is_saved(world, command, place):
    ana, _ = await at_the_house_table(world)
    name, code = "Ana", ana.view.code
    if place == "tournament":
        name, (_, code) = "P0", await entered(world, 2)
    target = code if command == "close" else name
    world.disk.on_commit["before"] = world.disk.fail
    assert (await admin(world, command, target))["code"] == "unavailable"
    world.crash()
    world.disk.mend()
    await world.start()
    assert (await admin(world, command, target))["type"] == "report"
    world.crash()
    await world.start()
    assert (await admin(world, command, target))["code"] in ("no_such_table", "not_at_table")
