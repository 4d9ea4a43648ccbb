"""A tournament on several nodes: found from any, and carried on when its own dies or freezes."""

import asyncio
import json
import signal
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from holecard_client import Refused, events, replies
from holecard_common.typed.starts import Weekly
from holecard_protocol import requests as r
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TournamentSettings
from holecard_server.config.settings import HouseTournament
from tests.cluster import ledger
from tests.cluster.ledger import query
from tests.cluster.nodes import until_running
from tests.cluster.test_faults import freeze_in_a_statement, process
from tests.support import admin, until

_NODES_IN_USE = "SELECT DISTINCT node FROM holecard.tables WHERE closed_at IS NULL"


def ask(player, request):
    return player._session.request(request)


def latest(player):
    return player.of(replies.Tournament)[-1]


async def opened(nodes, homes, count, **settings):
    """The host is at the first of `homes`, and the others dial each in turn."""
    players = [await nodes.player(homes[n % len(homes)], f"P{n}") for n in range(count)]
    request = r.CreateTournament("key", TournamentSettings(**{"break_s": 0, **settings}))
    code = (await ask(players[0], request)).code
    await asyncio.gather(*(ask(player, r.Enter(code)) for player in players[1:]))
    return players, code


@asynccontextmanager
async def playing(players):
    """Until the block ends, they bet by their number and stand."""

    async def play(player, amount):
        while True:
            asked = await until(lambda: player.seat and player.seat.decision, 100)
            if asked.kind == "bet":
                await player.bet(asked, min(amount, asked.max_bet))
            else:
                await player.move(asked, "stand")
            await asyncio.sleep(0.01)

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(play(each, 25 + n)) for n, each in enumerate(players)]
        yield
        for task in tasks:
            task.cancel()


async def results_of(players, code):
    """Once it has finished: one winner, a place for everyone, and each at one table a stage."""

    async def finished():
        shown = await ask(players[0], r.FetchTournament(code))
        return shown if shown.phase == "finished" else await asyncio.sleep(0.1)

    shown = await until(finished, 100)
    places = [entrant.place for entrant in shown.entrants]
    assert places.count(1) == 1 and all(place == 1 + places.index(place) for place in places)
    for player in players:
        seen = [each.view.tournament for each in player.of(replies.Snapshot)]
        tables = {(each.stage, each.table) for each in seen if each}
        assert len(tables) == len(dict(tables)) > 0
        told = {each.you.place for each in player.of(replies.Tournament) if each.you}
        assert told - {None} <= {e.place for e in shown.entrants if e.name == player.name}
    return shown


async def test_a_tournament_outlives_two_nodes_and_its_tables_go_with_it(nodes):
    await ledger.install(nodes.url)
    homes = [process(nodes), await nodes.start(lease_s=5), await nodes.start(lease_s=5)]
    players, code = await opened(nodes, homes, 13, hands=3, break_s=1)
    assert {player.node for player in players} == {homes[0].address}
    await ask(players[0], r.StartTournament())
    async with playing(players):
        await until(lambda: players[0].of(events.Settled))
        homes[0].kill()
        await until(lambda: any(latest(player).stage == 2 for player in players))
        (owner,) = await query(
            nodes.url,
            "SELECT address FROM holecard.tables t JOIN holecard.nodes n ON n.id = node"
            " WHERE code = $1",
            code,
        )
        await next(home for home in homes if home.address == owner["address"]).stop()
        assert (await results_of(players, code)).total == 13
    audit = await ledger.audit(nodes.url)
    assert audit["changes_of_owner"] >= 2 and not audit["breaches"]

    async def all_gone():
        return not await query(nodes.url, _NODES_IN_USE)

    await until(all_gone)
    assert await query(nodes.url, "TABLE holecard.entrants") == []


async def test_a_node_that_wakes_from_a_freeze_gives_up_its_tournament(nodes):
    await ledger.install(nodes.url)
    sleeper = process(nodes)
    players, code = await opened(nodes, [sleeper], 7, hands=1)
    await ask(players[0], r.StartTournament())
    await until(lambda: all(player.view for player in players))
    await freeze_in_a_statement(sleeper, nodes.url)
    heirs = [await nodes.start(lease_s=5) for _ in range(2)]

    async def adopted():
        return sorted([len((await heir.status.census()).running) for heir in heirs]) == [0, 2]

    await until(adopted)
    sleeper.send_signal(signal.SIGCONT)
    async with playing(players):
        await results_of(players, code)
    assert not (await ledger.audit(nodes.url))["breaches"]


async def test_another_node_lists_it_reads_it_and_gives_up_its_entrants_at_the_start(nodes):
    here, there = await nodes.start(), await nodes.start()
    elsewhere = await nodes.host(there)
    (host, ben), code = await opened(nodes, [here], 2, hands=1)
    await ben.join(elsewhere.view.code)
    assert ben.node == there.address
    assert (await ask(ben, r.FetchTournament(code))).you.name == ben.name
    assert [each.code for each in (await ask(ben, r.ListTournaments())).tournaments] == [code]
    for request, refusal in ((r.Withdraw(), "Leave your"), (r.CreateTournament(), "already in")):
        with pytest.raises(Refused, match=refusal):
            await ask(ben, request)
    with pytest.raises(Refused, match="is a tournament's"):
        await ask(elsewhere, r.Join(code))

    await ask(host, r.StartTournament())
    await until(lambda: ben.view and ben.view.tournament)
    await until(lambda: not elsewhere.view.seat_of(ben.player_id))
    (standing,) = (await ask(elsewhere, r.ListTournamentTables(code))).tables
    assert (ben.node, elsewhere.node, standing.hand) == (here.address, there.address, 1)
    status = json.loads(await admin("status", "--json", "--server", there.address))
    assert (status["tournaments"], status["tables"]) == (1, 2)
    async with playing([host, ben]):
        await results_of([host, ben], code)

    await ben.join(elsewhere.view.code)
    again = await ask(host, r.Rematch(code))
    assert (await until(lambda: ben.of(replies.Invitation)))[0].code == again.code
    await ben.leave()
    assert (await ask(ben, r.Rematch(code))).code == again.code


async def test_the_operator_cancels_through_any_node_and_entrants_at_any_hear_of_it(nodes):
    here, there = await nodes.start(), await nodes.start()
    elsewhere = await nodes.host(there)
    (host, ben), code = await opened(nodes, [here], 2)
    await ben.join(elsewhere.view.code)
    assert "cancelled" in await admin("close", code.lower(), "--server", there.address)
    await until(lambda: latest(host).phase == latest(ben).phase == "cancelled")


async def test_a_scheduled_one_opens_once_on_two_nodes_and_counts_for_both(nodes):
    soon = datetime.now(UTC) + timedelta(minutes=10)
    starts = Weekly(tuple(range(7)), soon.hour, soon.minute, "UTC")
    house = HouseTournament(TournamentSettings(name="Daily", hands=1), Rules(), starts, "Autumn")
    homes = await asyncio.gather(*(nodes.start(house_tournaments=(house,)) for _ in range(2)))
    players = [await nodes.player(home, f"P{n}") for n, home in enumerate(homes)]
    (listing,) = (await players[0].tournaments()).tournaments
    for home in homes:
        home.set_owner(players[0].player_id, "")  # who may start it early
    for player in players:
        await player.enter(listing.code)
    await players[0].start_tournament()
    async with playing(players):
        await results_of(players, listing.code)
    late = await nodes.player(await nodes.start(house_tournaments=(house,)), "Late")
    assert [row.points for row in (await late.season()).rows] == [2, 1]
    assert (await late.tournaments()).total == 0


async def test_a_backup_and_a_copy_take_tournaments_in_mid_play_and_results(nodes, tmp_path):
    backup = tmp_path / "backup.db"
    single = await nodes.start(store=str(tmp_path / "game.db"))
    players, past = await opened(nodes, [single], 2, hands=1)
    await ask(players[0], r.StartTournament())
    async with playing(players):
        results = await results_of(players, past)
    for player in players:
        code = (await ask(player, r.Rematch(past))).code
    await ask(players[0], r.StartTournament())
    await until(lambda: all(p.view and p.view.code == f"{code}-1" for p in players))
    await until_running([single], [1])
    await admin("backup", backup, "--server", single.address)
    for player in players:
        await player.close()

    assert (await admin("copy", backup, nodes.url)).endswith("tournaments: 2.")
    node = await nodes.start()
    again = [await nodes.player(node, each.name, token=each.token) for each in players]
    assert again[0].view.tournament == players[0].view.tournament
    assert (await ask(again[0], r.FetchTournament(past))).entrants == results.entrants
    async with playing(again):
        await results_of(again, code)
    own = (await ask(again[0], r.ListResults(mine=True))).tournaments
    assert [each.code for each in own] == [code, past]
