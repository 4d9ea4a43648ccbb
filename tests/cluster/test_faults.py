"""Nodes that die, freeze or stop, and a database that goes away."""

import asyncio
import signal
import time

import asyncpg
import msgspec
import pytest

from holecard_client import Refused, Status, TableSettings, events, replies
from holecard_protocol import requests
from holecard_protocol.table import Stakes
from holecard_server.storage.postgres.store import PostgresStore
from tests.cluster import ledger
from tests.cluster.ledger import query
from tests.cluster.nodes import until_running
from tests.e2e.process import server_process
from tests.server.storage.postgres import PASSWORD, free_port
from tests.support import until

_OWNERS = "SELECT id, node, epoch FROM holecard.tables ORDER BY id"


def process(nodes, lease_s=1.5, **options):
    return nodes.enter_context(
        server_process("--store", nodes.url, "--lease-s", lease_s, **options)
    )


async def freeze_in_a_statement(node, url):
    """The hard case: it wakes to find that the statement has timed out."""
    blocker = await asyncpg.connect(url)
    await blocker.execute("BEGIN; LOCK holecard.nodes")
    await until(lambda: query(url, "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
    node.send_signal(signal.SIGSTOP)
    await blocker.close()


async def mid_hand(player):
    """For a real process, whose shoe is not stacked."""
    while (asked := await player.asked()).kind == "bet":
        await player.bet(asked, asked.min_bet)
    return msgspec.to_builtins(player.view)


async def plays_on(player):
    number = player.view.round
    while player.view.round == number:
        asked = await player.asked()
        if asked.kind == "bet":
            await player.bet(asked, asked.min_bet)
        else:
            await player.move(asked, "stand" if "stand" in asked.actions else asked.actions[-1])


def resumed(player, times=1):
    return len(player.of(replies.Snapshot)) > times and player.status.state == "online"


async def test_a_dead_nodes_tables_are_shared_out_mid_hand_and_the_listing_heals(nodes):
    await ledger.install(nodes.url)
    doomed = process(nodes)
    codes = []
    for _ in range(3):  # tables that nobody will come back to
        host = await nodes.host(doomed)
        codes.append(host.view.code)
        await host.close()
    ana = await nodes.host(doomed, "Ana")
    heirs = [await nodes.start(lease_s=5) for _ in range(2)]
    await ana.close()
    ana = await nodes.player(doomed, "Ana", token=ana.token)
    seen = await mid_hand(ana)
    doomed.kill()
    await until(lambda: resumed(ana))
    assert msgspec.to_builtins(ana.view) == seen
    await plays_on(ana)
    await until_running(heirs, [2, 2])
    for heir in heirs:
        page = await (await nodes.player(heir)).tables()
        assert {table.code for table in page.tables} == {*codes, ana.view.code}
    audit = await ledger.audit(nodes.url)
    assert audit["changes_of_owner"] and not audit["breaches"]


async def test_a_node_restarted_at_its_address_does_not_wait_for_its_old_lease(nodes):
    port = free_port()
    first = process(nodes, lease_s=3600, port=port)
    ana = await nodes.host(first)
    seen = await mid_hand(ana)
    first.kill()
    first.wait()
    await nodes.start(port=port)
    await until(lambda: resumed(ana))
    assert msgspec.to_builtins(ana.view) == seen
    assert len(await query(nodes.url, "TABLE holecard.nodes")) == 1


async def test_a_node_that_wakes_from_a_freeze_shows_nothing_stale_and_sends_everyone_on(nodes):
    await ledger.install(nodes.url)
    sleeper = process(nodes)
    ana, ben, idle = [await nodes.host(sleeper) for _ in range(3)]
    eve = await nodes.player(sleeper)
    await mid_hand(ana)
    heir = await nodes.start(lease_s=5)
    sleeper.send_signal(signal.SIGSTOP)
    await until_running([heir], [3])
    newcomer = await nodes.player(heir)
    await newcomer.join(ben.view.code)
    for player in (ana, ben, eve):
        player.heard.clear()
    moving = asyncio.create_task(plays_on(ana))
    chatting = asyncio.gather(ben.say("Anyone there?"), return_exceptions=True)
    watching = asyncio.create_task(eve.join(ben.view.code, watch=True))
    await asyncio.sleep(0.1)
    sleeper.send_signal(signal.SIGCONT)
    await asyncio.wait_for(asyncio.gather(moving, chatting, watching), 40)
    await until(lambda: resumed(idle) and resumed(ben, 0))
    for player in (ana, ben, eve):
        before = player.heard[: player.heard.index(player.of(replies.Welcome)[0])]
        assert all(isinstance(message, replies.Notice | Status) for message in before)
    assert {player.node for player in (ana, ben, eve, idle)} == {heir.address}
    assert eve.view.seat_of(newcomer.player_id)
    assert not (await ledger.audit(nodes.url))["breaches"]


async def test_sigterm_sends_the_seated_the_watching_and_the_lobby_on_with_no_drop(nodes):
    leaver = process(nodes, lease_s=3600)
    ana, watcher, browser = [await nodes.player(leaver) for _ in range(3)]
    await watcher.join((await ana.create(TableSettings(stakes=Stakes()))).code, watch=True)
    seen, heir = await mid_hand(ana), await nodes.start()
    leaver.terminate()
    await until(lambda: resumed(ana) and resumed(watcher) and browser.node == heir.address)
    assert msgspec.to_builtins(ana.view) == msgspec.to_builtins(watcher.view) == seen
    assert (await browser.tables()).total == 1
    assert {s.state for p in (ana, watcher, browser) for s in p.of(Status)} == {"online"}
    assert leaver.wait() == 0 and PASSWORD not in leaver.stderr.read()


async def test_the_last_node_to_stop_leaves_its_tables_for_the_first_to_start(nodes):
    last = await nodes.start()
    ana = await nodes.host(last, "Ana")
    await ana.deal()
    await last.stop()
    await until(lambda: ana.notices() == ["shutdown"])
    await ana.close()
    await (await nodes.player(await nodes.start(), "Ana", token=ana.token)).finish_round()


async def test_a_stalled_database_pauses_clocks_and_causes_no_takeover(wire, nodes):
    pair = [await nodes.start(store=wire.url, lease_s=2) for _ in range(2)]
    ana = await nodes.host(pair[0], settings=TableSettings(stakes=Stakes(), decision_s=5))
    idle = await nodes.player(pair[1], asks_again=False)
    await ana.deal()
    owners, stalled_at = await query(nodes.url, _OWNERS), time.monotonic()
    wire.stall()
    await until(lambda: ana.notices()[-1:] == idle.notices()[-1:] == ["outage"])
    with pytest.raises(Refused, match="cannot save"):
        await idle.quick_join()
    await asyncio.sleep(stalled_at + 6 - time.monotonic())
    wire.mend()
    await until(lambda: ana.notices()[-1] == idle.notices()[-1] == "recovered")
    assert ana.view.phase == "playing" and not resumed(ana)
    await ana.finish_round()
    assert await query(nodes.url, _OWNERS) == owners


async def test_after_a_restart_of_the_database_nobody_is_evicted_for_a_lease(postgres, nodes):
    ana = await nodes.host(await nodes.start(lease_s=2))
    await ana.deal()
    silent = PostgresStore(nodes.url, f"127.0.0.1:{free_port()}", 2)
    await silent.open()
    nodes.push_async_callback(silent.close)
    renewed = "UPDATE holecard.nodes SET renewed_at = {} WHERE id = $1"
    await query(nodes.url, renewed.format("now() + '1 h'"), silent.member.id)
    await asyncio.to_thread(postgres.stop)
    try:
        moving = asyncio.create_task(ana.finish_round())
        await until(lambda: ana.notices()[-1:] == ["outage"])
        assert not ana.of(events.Settled), "nothing is shown that was not saved"
    finally:
        down_at = time.monotonic()
        await asyncio.to_thread(postgres.start)
    await query(nodes.url, renewed.format("now() - interval '1 h'"), silent.member.id)
    await moving

    async def evicted():
        return len(await query(nodes.url, "TABLE holecard.nodes")) == 1

    await until(evicted)
    assert time.monotonic() - down_at > 2
    assert not resumed(ana)


async def test_a_node_that_alone_loses_the_database_sends_its_players_on(wire, nodes):
    cut_off = await nodes.start(store=wire.url, lease_s=1.5)
    ana = await nodes.host(cut_off)
    await ana.deal()
    heir = await nodes.start(lease_s=5)
    await cut_off.peers.catch_up()
    wire.stall()
    await until(lambda: resumed(ana))
    await ana.finish_round()
    assert ana.node == heir.address
    wire.mend()
    await until_running([cut_off], [0])
    assert (await (await nodes.player(cut_off)).tables()).total == 1


async def test_a_commit_or_a_create_whose_answer_is_lost_happens_once(wire, nodes):
    ana = await nodes.player(await nodes.start(store=wire.url), asks_again=False)
    wire.lose_answer_to(b"Lost once")
    create = requests.Create("key", TableSettings(name="Lost once", stakes=Stakes()))
    with pytest.raises(Refused, match="Try again"):
        await ana._session.request(create)
    await ana._session.request(create)
    await ana.deal()
    wire.lose_answer_to(b"settled")
    await ana.finish_round()
    assert wire.answers_lost == 2 and len(ana.of(events.Settled)) == 1
    assert ana.notices()[-2:] == ["outage", "recovered"] and not resumed(ana)
    assert len(await query(nodes.url, _OWNERS)) == 1


async def test_a_node_that_lost_its_lease_may_adopt_its_own_tables_again(nodes):
    ana = await nodes.host(await nodes.start(lease_s=2))
    await ana.deal()
    await query(nodes.url, "DELETE FROM holecard.nodes")
    await until(lambda: resumed(ana))
    await ana.finish_round()
    assert [row["epoch"] for row in await query(nodes.url, _OWNERS)] == [2]


async def test_a_damaged_table_harms_no_other(nodes):
    leaver = await nodes.start()
    ana, ben = await nodes.host(leaver), await nodes.host(leaver)
    await nodes.start()
    await query(
        nodes.url, "UPDATE holecard.journal SET facts = '' WHERE table_id = $1", ben.view.id
    )
    await leaver.stop()
    await until(lambda: resumed(ana) and not ben.view)
    await ana.deal()
    await ben.create()
