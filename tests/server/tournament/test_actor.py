"""A tournament through the wire: its waiting room, its entrants' seats, its results, its limits."""

import asyncio
import json
from urllib.request import urlopen

import pytest

from holecard_protocol import requests as r
from holecard_protocol.events import Closed
from holecard_protocol.tournament import TournamentSettings
from holecard_server.table import step as table_step
from holecard_server.tournament import rules
from tests.cluster.nodes import Player
from tests.cluster.test_tournaments import ask, latest
from tests.e2e.process import free_port
from tests.sim.entrants import Entrant, entered
from tests.sim.scenes import STRANGER
from tests.sim.tournaments import check_ending
from tests.sim.world import simulated
from tests.support import admin, serving, until

IDLE = {"think_s": None}


async def code_of(reply):
    """`ok` or another type, or else the error's code or limit."""
    reply = await reply
    return reply.get("limit", reply["code"]) if reply["type"] == "error" else reply["type"]


# Opening


@simulated
async def test_the_defaults_and_a_resent_request(world):
    (host,), code = await entered(world, 1)
    assert host.tournament["settings"] == {
        "name": "P0's tournament", "listed": True, "hands": 12, "chips": 1000, "min_bet": 25,
        "max_bet": 500, "decision_s": 20, "break_s": 10, "bots": 0,
    }  # fmt: skip
    assert (host.tournament["phase"], host.tournament["entrants"]) == ("open", [{"name": "P0"}])
    assert (await host.ask("create_tournament", key="k"))["code"] == code
    assert await code_of(host.ask("create_tournament", key="other")) == "not_now"
    assert await code_of(host.ask("start_tournament")) == "not_now"


@simulated
async def test_what_cannot_be_opened(world):
    await world.start(bet_credits=5000, entrants=10)
    ana = await world.peer("A" * 24)
    for fields, refusal in [
        *[({"settings": {"hands": hands}}, "bad_message") for hands in (0, 101)],
        *[({"settings": {"decision_s": seconds}}, "bad_message") for seconds in (4, 121)],
        ({"settings": {"bots": 18}}, "bad_message"),
        ({"settings": {"break_s": float("nan")}}, "bad_message"),
        ({"settings": {"bots": 10}}, "entrants"),
        ({"settings": {"min_bet": 501}}, "invalid_table"),
        ({"settings": {"chips": 24}}, "invalid_table"),
        ({"settings": {"max_bet": 5001}}, "bet_credits"),
        ({"settings": {"name": "x" * 33}}, "invalid_table"),
        ({"rules": {"second_chances": True}}, "invalid_rules"),
        ({"rules": {"dekcs": 2}}, "invalid_rules"),
    ]:
        assert await code_of(ana.ask("create_tournament", **fields)) == refusal, fields
    assert await code_of(ana.ask("create_tournament")) == "tournament"


@simulated
async def test_entrants_are_limited_with_the_house_bots(world):
    await world.start(entrants=3)
    _, code = await entered(world, 2, bots=1)
    assert await code_of((await world.peer("Ana")).ask("enter", code=code)) == "entrants"


@simulated
async def test_tournaments_per_hour_and_in_all_are_limited(world):
    await world.start(tournaments=2, tournaments_per_hour=1)
    await entered(world, 1)
    ana, ben = await world.peer("Ana", STRANGER), await world.peer("Ben", STRANGER)
    await ana.ask("create_tournament")
    assert await code_of(ben.ask("create_tournament")) == "tournaments"
    await ana.ask("cancel_tournament")
    assert await code_of(ben.ask("create_tournament")) == "tournaments_per_hour"


@simulated
async def test_the_start_reserves_its_tables_or_is_refused(world):
    await world.start(tables=2)
    ana = await world.peer("Ana")
    await ana.ask("create")
    entrants, code = await entered(world, 7, hands=1, break_s=30)
    refused = await entrants[0].ask("start_tournament")
    assert refused["limit"] == "tables" and "needs 2 tables" in refused["message"]
    await ana.ask("leave")  # an empty table makes room
    assert await code_of(entrants[0].ask("start_tournament")) == "ok"
    assert await code_of(ana.ask("create")) == "tables"
    await world.until(lambda: entrants[0].tournament["stage"] == 2)
    await world.wait()
    assert await code_of(ana.ask("create")) == "snapshot"
    assert await code_of((await world.peer("Ben")).ask("create")) == "tables"
    await check_ending(world, entrants, code)


@simulated
async def test_those_who_open_one_at_the_same_moment_do_not_pass_the_limit(world):
    await world.start(tournaments=1)
    hosts = [await world.peer(name) for name in ("Ana", "Ben", "Cy")]
    world.disk.delay_s = (0.01, 0.01)
    answers = await asyncio.gather(*(code_of(host.ask("create_tournament")) for host in hosts))
    assert sorted(answers) == ["tournament", "tournaments", "tournaments"]


@pytest.mark.parametrize("drop_s", [0.03, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65])
@simulated
async def test_a_room_whose_host_dropped_as_it_was_being_saved_is_deserted(world, drop_s):
    await world.start(tournaments=1)
    ana, ben = await world.peer("Ana"), await world.peer("Ben")
    world.disk.delay_s = (0.05, 0.05)
    ana.send("create_tournament", starts_in_s=86400)
    await world.wait(drop_s)
    ana.link.close()
    await world.wait(3)
    assert await code_of(ben.ask("create_tournament")) == "tournament"


# The waiting room


@simulated
async def test_the_waiting_room_has_a_listing_chat_and_a_host_who_may_remove_and_cancel(world):
    (host, ben, cy), code = await entered(world, 3)
    ana = await world.peer("Ana")
    await ana.ask("create_tournament", settings={"listed": False})
    (listing,) = (await ana.ask("list_tournaments"))["tournaments"]
    assert (listing["code"], listing["host"], listing["total"]) == (code, "P0", 3)
    assert await code_of(ana.ask("enter", code=code)) == "not_now"

    await ben.ask("say", text=" good\x1b[31m luck ")
    assert await code_of(ben.ask("remove_entrant", name="P2")) == "not_host"
    for order in ("start_tournament", "cancel_tournament"):
        assert await code_of(ben.ask(order)) == "not_host"
    await host.ask("remove_entrant", name="p2")
    await world.wait(1.1)
    assert cy.all("chat") == [
        {"type": "chat", "name": "P1", "text": "good luck", "tournament": code}
    ]
    assert [each["kind"] for each in cy.all("notice")] == ["removed"] and not ana.all("chat")
    assert ben.all("waiting_room")[-1]["entrants"] == [{"name": "P0"}, {"name": "P1"}]
    assert await code_of(cy.ask("enter", code=code.lower())) == "kicked"
    assert await code_of(cy.ask("say", text="oh")) == "not_at_table"
    assert await code_of(cy.ask("withdraw")) == "not_entered"

    await host.ask("cancel_tournament")
    await world.wait()
    assert ben.tournament["phase"] == (await cy.ask("fetch_tournament", code=code))["phase"]
    assert ben.tournament["phase"] == "cancelled"
    assert await code_of(cy.ask("enter", code=code)) == "not_now"
    assert await code_of(ben.ask("create_tournament")) == "tournament"
    assert (await ana.ask("list_results"))["tournaments"] == []


@simulated
async def test_one_that_is_never_started_ends_after_an_hour_with_nobody_there(world):
    (host,), code = await entered(world, 1, style={"temporary": True})
    books = world.ledger.tournaments[code]
    await world.wait(100)
    host.hang_up()
    world.skipped_s += 10**6
    await world.wait(3590)
    assert (await world.peer("P0")).welcome["code"] == "name_taken"
    assert 5 < await world.until(lambda: books.phase == "cancelled") < 15
    assert (await world.peer("P0")).welcome["type"] == "welcome"


@simulated
async def test_a_crash_between_a_claim_and_its_entry_holds_nobody(world):
    _, code = await entered(world, 1)
    ana = await world.peer("Ana")
    world.crash_at_commit("before")
    ana.send("enter", code=code)
    await world.until(lambda: world.crashes)
    await world.start()
    ana = await world.peer("Ana", token=ana.welcome["token"])
    assert await code_of(ana.ask("create_tournament")) == "tournament"


@simulated
async def test_pages_of_entrants(world):
    entrants, code = await entered(world, 90, bots=17)
    last = await entrants[-1].ask("fetch_tournament", code=code, offset=100)
    first = await entrants[-1].ask("fetch_tournament", code=code)
    assert (last["total"], len(first["entrants"]), len(last["entrants"])) == (107, 100, 7)
    assert len({each["name"] for each in first["entrants"] + last["entrants"]}) == 107
    assert first["you"] == {"name": "P89"}


# Seats


@simulated
async def test_the_start_takes_entrants_from_other_tables_and_keeps_them_from_any(world):
    (host, ben, cy), code = await entered(world, 3, style=IDLE)
    ordinary = (await ben.ask("create"))["view"]
    await cy.ask("join", code=ordinary["code"])
    cy.hang_up()
    await host.ask("start_tournament")
    await world.wait()
    assert ben.view.code == f"{code}-1" and len(ben.all("left")) == 1
    assert not world.ledger.tables[ordinary["id"]].view.occupied()
    await ben.ask("leave")
    for kind, fields in (("create", {}), ("quick_join", {}), ("join", {"code": ordinary["code"]})):
        assert await code_of(ben.ask(kind, **fields)) == "not_now"
    assert await code_of(ben.ask("join", code=ordinary["code"], watch=True)) == "snapshot"
    await ben.ask("withdraw")
    assert await code_of(ben.ask("join", code=ordinary["code"])) == "snapshot"
    assert await code_of(ben.ask("create_tournament")) == "tournament"


@simulated
async def test_an_entrant_whose_lookup_is_waiting_its_turn_is_seated_after_it(world):
    await world.start(lookups_per_s=10)
    (host, ben), _ = await entered(world, 2, style=IDLE)
    world.disk.delay_s = (0.3, 0.3)  # so that a turn comes while their seat is being saved
    lookups = [ben.ask("list_tournaments") for _ in range(12)]
    await host.ask("start_tournament")
    await world.until(lambda: ben.view, 5)
    assert [await code_of(each) for each in lookups] == ["tournaments"] * 12


@simulated
async def test_a_reply_never_overtakes_news_of_a_later_phase(world):
    (host, ben), code = await entered(world, 2, style=IDLE)
    ana = await Entrant(world, "Ana").connect()
    world.disk.delay_s = (0.1, 0.1)  # so that the next two wait together behind this entry
    ana.ask("enter", code=code)
    await world.wait(0.05)
    ben.ask("fetch_tournament", code=code)
    await world.wait(0.05)
    await host.ask("cancel_tournament")
    await world.wait()
    assert [each["phase"] for each in ben.all("tournament")][-2:] == ["open", "cancelled"]


@pytest.mark.parametrize("way", ["sit_out", "enter", "join", "hello"])
@simulated
async def test_each_way_back_after_leaving(world, way):
    (ana, _), code = await entered(world, 2, style=IDLE, start=True)
    await world.until(lambda: ana.view)
    await ana.ask("leave")
    table = world.ledger.tournaments[code].tables[f"{code}-1"]
    assert table.view.seat_of(ana.id).sitting_out
    fields = {"sit_out": {"out": False}, "enter": {"code": code}, "join": {"code": f"{code}-1"}}
    ana.ask(way, **fields[way]) if way in fields else ana.link.link.cut()
    await world.until(lambda: ana.view, 3)
    assert (ana.seat.presence, ana.seat.sitting_out) == ("here", False)


@simulated
async def test_someone_who_was_not_waited_for_is_not_waited_for_at_their_next_table(world):
    entrants, code = await entered(world, 7, style=IDLE, start=True, hands=2, decision_s=5)
    books = world.ledger.tournaments[code]
    await world.until(lambda: books.stage == 2, 200)
    back, *absent = [entrant for entrant in entrants if entrant.id not in books.places]
    await back.ask("sit_out", out=False)
    await world.until(lambda: back.view and back.view.code == f"{code}-3")
    assert [back.view.seat_of(e.id).sitting_out for e in (back, *absent)] == [False, *[True] * 3]


@simulated
async def test_someone_who_is_out_of_chips_comes_back_to_their_table_and_may_sit_elsewhere(world):
    await world.start()
    world.stack_shoe("Ts Ts Ts Td 8s 8s 8s 9d")
    entrants, _ = await entered(world, 3, style={"bets": "least"}, chips=500)
    entrants[0].bets = "most"
    await entrants[0].ask("start_tournament")
    await world.until(lambda: entrants[0].view)
    for entrant in entrants:
        entrant.think_s = 3
    await world.until(lambda: entrants[0].view.round == 2)
    entrants[0].link.link.cut()
    await world.until(lambda: len(entrants[0].all("snapshot")) == 2, 3)
    await entrants[0].ask("leave")
    assert await code_of(entrants[0].ask("create")) == "snapshot"


@simulated
async def test_others_may_watch_its_tables_but_never_find_a_seat_there(world):
    entrants, code = await entered(world, 7, style=IDLE, start=True)
    await world.until(lambda: all(entrant.view for entrant in entrants))
    ana = await world.peer("Ana")
    assert (await ana.ask("list"))["tables"] == []
    assert await code_of(ana.ask("join", code=code)) == "is_tournament"
    assert await code_of(ana.ask("enter", code=code)) == "not_now"
    assert await code_of(ana.ask("join", code=f"{code}-1")) == "table_full"
    standings = (await ana.ask("list_tournament_tables", code=code))["tables"]
    assert [(each["hand"], len(each["ranking"])) for each in standings] == [(1, 4), (1, 3)]
    watched = await ana.ask("join", code=standings[1]["table"], watch=True)
    assert watched["view"]["tournament"] == standings[1]
    await ana.ask("leave")
    own = (await ana.ask("quick_join", mode="credits"))["view"]
    assert "tournament" not in own
    assert await code_of(ana.ask("enter", code=own["code"])) == "no_such_tournament"


@simulated
async def test_entrants_who_are_out_may_watch_the_final_past_the_limit_on_spectators(world):
    await world.start(spectators=1)
    entrants, code = await entered(world, 7, start=True, hands=1)
    books = world.ledger.tournaments[code]
    await world.until(lambda: books.stage == 2)
    for entrant in entrants:
        entrant.think_s = None
    await world.until(lambda: entrants[0].tournament.get("tables") == 1)
    ana, ben = await world.peer("Ana"), await world.peer("Ben")
    await ben.ask("create_tournament")
    out = [entrant for entrant in entrants if entrant.id in books.places]
    answers = [
        await code_of(each.ask("join", code=f"{code}-3", watch=True)) for each in (ana, *out, ben)
    ]
    assert answers == ["snapshot"] * 4 + ["spectators"]


# Results


@simulated
async def test_results_s_is_how_long_results_are_kept_across_restarts(world):
    await world.start(results_s=1000)
    entrants, code = await entered(world, 2, start=True, hands=1, listed=False)
    books = await check_ending(world, entrants, code)
    await world.stop()
    await world.start()
    ana = await world.peer("Ana")
    assert (await ana.ask("list_results"))["tournaments"] == []
    (own,) = (await entrants[0].ask("list_results", mine=True))["tournaments"]
    winner = next(books.names[player] for player, place in books.places.items() if place == 1)
    assert (own["code"], own["winner"], own["place"]) == (
        code,
        winner,
        books.places[entrants[0].id],
    )
    world.skipped_s += 1000
    await world.wait(11)
    assert await code_of(entrants[0].ask("fetch_tournament", code=code)) == "no_such_tournament"
    assert world.disk.count("places") == 0


@simulated
async def test_a_rematch_is_opened_once_and_invites_those_who_are_still_there(world):
    entrants, code = await entered(world, 4, rules={"decks": 2}, start=True, hands=1, bots=1)
    ana, ben, cy, dee = entrants
    assert await code_of(ana.ask("rematch", code=code)) == "not_now"
    await check_ending(world, entrants, code)
    stranger = await Entrant(world, "Eve").connect()
    assert await code_of(stranger.ask("rematch", code=code)) == "not_entered"
    await dee.ask("create_tournament")
    settings = ana.tournament["settings"]
    first, second = [
        await each for each in (ben.ask("rematch", code=code), cy.ask("rematch", code=code))
    ]
    assert first["code"] == second["code"] != code
    assert (first["settings"], first["rules"]["decks"], first["host"]) == (settings, 2, "P1")
    await world.wait()
    assert [len(each.all("invitation")) for each in (ana, ben, dee, stranger)] == [1, 0, 0, 0]
    assert (await ana.ask("enter", code=ana.all("invitation")[0]["code"]))["total"] == 4


@simulated
async def test_entrants_chat_after_the_finish_until_they_move_on_or_half_an_hour_passes(world):
    entrants, code = await entered(world, 5, start=True, hands=1)
    ana, ben, cy, dee, eve = entrants
    await eve.ask("withdraw")
    await world.until(lambda: ana.tournament["phase"] == "finished")
    await world.wait()
    cy.think_s = None
    await cy.ask("create")
    await dee.ask("create_tournament")
    ben.link.link.cut()
    await world.wait(2)
    assert await code_of(ben.ask("say", text=" again? ")) == "ok"
    assert await code_of(eve.ask("say", text="me too")) == "not_at_table"
    await world.wait()
    line = {"type": "chat", "name": "P1", "text": "again?", "tournament": code}
    assert [each.all("chat") for each in entrants] == [[line], [line], [], [], []]
    world.skipped_s += 1800
    assert await code_of(ana.ask("say", text="hello?")) == "not_at_table"


# The operator


async def test_the_operator_lists_and_cancels_a_tournament_in_play():
    port = free_port()
    async with serving(metrics_port=port) as server, Player(server.address, "Ana") as ana:
        at = ("--server", server.address)
        code = (await ask(ana, r.CreateTournament(None, TournamentSettings(bots=1)))).code
        await ask(ana, r.StartTournament())
        await ana.asked()
        (row,) = json.loads(await admin("tournaments", "--json", *at))
        assert (row["code"], row["phase"], row["entrants"]) == (code, "playing", 2)
        assert "holecard_tournaments 1.0" in await metrics(port)
        assert f"close {code}." in await admin("close", f"{code}-1", *at, status=1)
        assert await admin("close", code, *at) == "The tournament is cancelled."
        await until(lambda: ana.view is None)
        assert (latest(ana).phase, ana.of(Closed)[0].reason) == ("cancelled", "cancelled")
        assert await admin("tournaments", *at) == "No tournaments."
        assert 'holecard_tournaments_ended_total{phase="cancelled"} 1.0' in await metrics(port)


async def metrics(port):
    with await asyncio.to_thread(urlopen, f"http://127.0.0.1:{port}/metrics") as page:
        return page.read().decode()


# Faults


@simulated
async def test_a_fault_costs_one_step_and_a_second_cancels(world):
    world.expects_faults = True
    (host, ben), code = await entered(world, 2)
    ana = await world.peer("Ana")
    with world.patch.context() as patch:
        patch.setattr(rules.Tournament, "enter", None)
        assert await code_of(ana.ask("enter", code=code)) == "server_fault"
    assert (await ana.ask("enter", code=code))["total"] == 3
    world.patch.setattr(rules.Tournament, "draw", None)
    world.patch.setattr(rules.Tournament, "withdraw", None)
    assert (
        await code_of(ana.ask("withdraw")) == await code_of(ana.ask("withdraw")) == "server_fault"
    )
    await world.wait()
    assert host.tournament["phase"] == ben.tournament["phase"] == "cancelled"


@simulated
async def test_a_fault_refuses_only_the_request_that_met_it(world):
    world.expects_faults = True
    await world.start()
    host, ben, cy, ana, dee = [await world.peer(name) for name in ("P0", "P1", "P2", "Ana", "Dee")]
    code = (await host.ask("create_tournament"))["code"]
    await asyncio.gather(ben.ask("enter", code=code), cy.ask("enter", code=code))
    world.patch.setattr(rules.Tournament, "remove", None)
    world.disk.delay_s = (0.1, 0.1)  # so that the others wait together behind the first
    asked = [asyncio.create_task(ana.ask("enter", code=code))]
    for peer, kind, fields in [
        (ben, "withdraw", {}),
        (host, "remove_entrant", {"name": "P2"}),
        (dee, "enter", {"code": code}),
    ]:
        await world.wait(0.02)
        asked.append(asyncio.create_task(peer.ask(kind, **fields)))
    answers = [await code_of(each) for each in asked]
    assert answers == ["tournament", "ok", "server_fault", "tournament"]
    page = await cy.ask("fetch_tournament", code=code)
    assert [each["name"] for each in page["entrants"]] == ["P0", "P2", "Ana", "Dee"]


@simulated
async def test_what_was_waiting_for_a_tournament_as_it_ended_is_still_answered(world):
    (host, ben, cy), code = await entered(world, 3)
    cy.hang_up()
    world.disk.delay_s = (0.1, 0.1)
    hello = asyncio.create_task(world.peer(cy.name, token=cy.token))
    await world.wait(0.05)  # so that Cy is welcomed while the end is being saved
    host.ask("cancel_tournament")
    await world.wait(0.05)
    assert (await asyncio.wait_for(ben.ask("fetch_tournament", code=code), 5))[
        "phase"
    ] == "cancelled"
    back = await hello
    await world.wait(2)
    assert back.welcome["tournament"] == code
    assert [page["phase"] for page in back.all("tournament")] == ["cancelled"]


@simulated
async def test_a_table_that_is_lost_counts_as_it_last_stood(world):
    world.expects_faults = True
    entrants, code = await entered(world, 2, style=IDLE, start=True)
    await world.until(lambda: all(entrant.view for entrant in entrants))
    world.patch.setattr(table_step, "chat_line", None)
    books = world.ledger.tournaments[code]
    books.add = books.check_shown = lambda _: None  # they know of no result without a last hand
    watcher = await world.peer("Ana")
    await watcher.ask("join", code=f"{code}-1", watch=True)
    for _ in range(2):
        await watcher.ask("say", text="hello")
    await world.until(lambda: entrants[0].tournament["phase"] == "finished")
    assert [each["place"] for each in entrants[0].tournament["entrants"]] == [1, 2]
