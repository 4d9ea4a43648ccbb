"""Honest servers pass, whatever the links do. Each way of cheating is caught, live and on file."""

import asyncio
import random

import pytest
from msgspec.structs import replace

from holecard_client import events, replies
from holecard_client.fairness import auditor
from holecard_client.session import Session
from holecard_protocol.shuffle import digest, shuffled
from holecard_protocol.table import Share
from holecard_server.engine import shoe
from holecard_server.engine.table import Table
from tests.client.recording import CREDITS, assert_replays, recording, seed_everything, verified
from tests.support import serving, stack_shoe, until

OTHER = "ab" * 32
RUNS_DRY = {"decks": 1, "penetration": 90}


@pytest.fixture
def path(tmp_path, monkeypatch):
    seed_everything(monkeypatch)
    return tmp_path / "hands.jsonl"


def lie(monkeypatch, kind, change):
    """The server's messages of this kind reach each new link as `change` leaves them."""
    real = Session._received

    def received(session, message):
        real(session, (change(message) or message) if isinstance(message, kind) else message)

    monkeypatch.setattr(Session, "_received", received)


def assert_failed(client, path, reason):
    failures = [verdict.sentence for verdict in client.verdicts if verdict.status == "FAILED"]
    assert failures and reason in failures[0], client.verdicts
    assert any(reason in sentence for sentence in verified(path))


async def play_with_bots(path, rules, rounds=6):
    async with serving() as server, recording(server, path) as ana:
        await ana.create(CREDITS, rules)
        await ana.set_bots(5)
        await ana.play(rounds)
    return ana


# Honest servers


async def test_each_shoe_gets_its_verdict_before_the_next_bets(path):
    async with serving() as server, recording(server, path) as ana:
        view = await ana.create(CREDITS, {"penetration": 0})
        for number in (1, 2):
            await ana.play(1)
            verdict = ana.verdicts[-1]
            assert (verdict.shoe, verdict.status, verdict.table) == (number, "verified", view.id)
    assert len(ana.verdicts) == 2


@pytest.mark.parametrize(
    "rules", [RUNS_DRY | {"resplits": 2}, {"second_chances": True, "decks": 1}]
)
async def test_no_drop_or_departure_makes_an_honest_shoe_fail(path, rules):
    chance = random.Random(7)

    async def wander(client, code):
        async for asked in client.decisions():
            if client.view.round > 30:
                break
            action = "split" if "split" in asked.actions else chance.choice(asked.actions)
            answering = asyncio.ensure_future(client.move(asked, action))
            await asyncio.sleep(0)
            if (roll := chance.random()) < 0.25:
                client._session._link.transport.close()
            await answering
            if roll > 0.95:
                await client.leave()
                await client.join(code)
        await client.leave()

    async with (
        serving() as server,
        recording(server, path) as ana,
        recording(server, path) as ben,
        recording(server, path) as cy,
    ):
        code = (await ana.create(rules=rules)).code
        await ana.set_bots(3)
        await asyncio.gather(ben.join(code), cy.join(code))
        await asyncio.gather(*(wander(client, code) for client in (ana, ben, cy)))
    for client in (ana, ben, cy):
        assert "verified" in client.statuses
        assert set(client.statuses) <= {"verified", "consistent"}, client.verdicts
    assert not [sentence for sentence in verified(path) if "FAILED" in sentence]
    assert_replays(path)


async def test_a_seed_missed_in_a_drop_is_fetched(path):
    async with (
        serving() as server,
        recording(server, path.with_suffix(".ana")) as ana,
        recording(server, path) as ben,
    ):
        await ben.join((await ana.create(CREDITS, {"decks": 1})).code)
        await asyncio.gather(ana.play(1), ben.play(1))
        async with ben.offline():
            await ana.play(12)
        await until(lambda: ben.verdicts)
        assert [(verdict.shoe, verdict.status) for verdict in ben.verdicts] == [(1, "verified")]
    assert verified(path)[0] == ben.verdicts[0].sentence


@pytest.mark.parametrize(("rounds", "status"), [(0, "unrevealed"), (12, "verified")])
async def test_a_leaver_asks_for_the_seed_at_the_end(path, rounds, status):
    async with serving() as server, recording(server, path.with_suffix(".ana")) as ana:
        async with recording(server, path) as ben:
            await ben.join((await ana.create(CREDITS, {"decks": 1})).code)
            await asyncio.gather(ana.play(1), ben.play(1))
            await ben.leave()
            await ana.play(rounds)
        assert ben.statuses == [status]
        assert verified(path) == [ben.verdicts[0].sentence]


async def test_a_leaver_goes_on_asking_from_the_lobby(path, monkeypatch):
    monkeypatch.setattr(auditor, "_RETRY_S", 0.01)
    async with (
        serving() as server,
        recording(server, path) as ana,
        recording(server, path) as ben,
    ):
        await ben.join((await ana.create(CREDITS)).code)
        await asyncio.gather(ana.play(1), ben.play(1))
        await ben.leave()
        await ben.tables()
        await ana.leave()
        await until(lambda: ben.statuses == ["verified"])


async def test_finishing_does_not_wait_for_a_server_that_is_gone(path):
    async with serving() as server, recording(server, path) as ana:
        await ana.create(CREDITS)
        await ana.play(1)
        async with ana.offline():
            await until(lambda: ana.status.state == "reconnecting")
            await ana.auditor.finish()
            assert ana.statuses == ["unrevealed"]


async def test_an_omission_is_named_to_everyone(path, monkeypatch):
    real = shoe.reveal

    def too_late_for_ben(table, person, *given):
        if person.name == "Ana":
            real(table, person, *given)
            shoe.shuffle(table)

    monkeypatch.setattr(shoe, "reveal", too_late_for_ben)
    async with (
        serving() as server,
        recording(server, path, "Ana") as ana,
        recording(server, path, "Ben") as ben,
    ):
        await ben.join((await ana.create(CREDITS, {"penetration": 0})).code)
        await asyncio.gather(ana.play(1), ben.play(1))
    assert (ana.statuses, ben.statuses) == (["verified"], ["consistent"])
    assert ana.verdicts[0].sentence.endswith("though seat 2's entropy was left out.")
    assert ben.verdicts[0].sentence.endswith("but the server left out your entropy.")


# Cheating servers


async def test_a_swapped_card(path, monkeypatch):
    def swapped(*given):
        cards = shuffled(*given)
        cards[13], cards[-1] = cards[-1], cards[13]  # the hole card
        return cards

    monkeypatch.setattr(shoe, "shuffled", swapped)
    assert_failed(await play_with_bots(path, {"decks": 1}, 1), path, "card 14 of round 1 was")


async def test_ignored_entropy(path, monkeypatch):
    monkeypatch.setattr(shoe, "shuffled", lambda rules, seed, shares: shuffled(rules, seed, []))
    assert_failed(await play_with_bots(path, {}, 1), path, "and should have been")


def _shares(change):
    return lambda event: replace(event, shares=[change(share) for share in event.shares])


def _hands_exchanged(dealt):
    first, second, *rest = dealt.hands
    return replace(dealt, hands=[replace(first, seat=1), replace(second, seat=0), *rest])


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        (events.ShoeRetired, lambda e: replace(e, seed=OTHER), "its seed is not the one"),
        (events.ShoeRetired, lambda e: events.Event(seq=e.seq), "without revealing its seed"),
        (events.Shuffled, _shares(lambda s: replace(s, entropy=OTHER)), "not what it pledged"),
        (events.Shuffled, _shares(lambda s: replace(s, seat=5)), "changed the pledges"),
        (events.Shuffled, _shares(lambda s: Share(0, digest(OTHER), OTHER)), "changed the pledges"),
        (events.Shuffled, lambda e: replace(e, size=50), "has 52 cards, and the server said 50"),
        (events.ShoeRefilled, lambda e: replace(e, size=e.size + 1), "and the server said"),
        (events.Dealt, _hands_exchanged, "card 1 of round 1 was"),
        (events.Moved, lambda e: replace(e, cards=(*e.cards, "As")), "no move called for"),
        (events.DealerDrew, lambda e: replace(e, discarded=True), "no move called for"),
    ],
)
async def test_a_false_event(path, monkeypatch, kind, change, reason):
    lie(monkeypatch, kind, change)
    assert_failed(await play_with_bots(path, RUNS_DRY), path, reason)


async def test_a_second_commitment_once_the_entropy_is_known(path, monkeypatch):
    real = shoe.shuffle

    def commit_again(table):
        table.conceal(shoe.SeedChosen(OTHER))
        table.emit(events.ShoeCommitted(1, digest(OTHER), table.view.shoe.shares))
        real(table)

    monkeypatch.setattr(shoe, "shuffle", commit_again)
    assert_failed(await play_with_bots(path, {}, 1), path, "changed its commitment")


async def test_a_refill_from_a_point_that_suits_the_server(path, monkeypatch):
    def refill(table):
        cards = table.state.cards
        more = shuffled(table.view.rules, table.state.seed, table.view.shoe.shares, 1, cards[30:])
        table.conceal(shoe.CardsStacked(more))
        table.emit(events.ShoeRefilled(30, len(cards)))

    monkeypatch.setattr(Table, "refill", refill)
    assert_failed(await play_with_bots(path, RUNS_DRY), path, "its refill left out other cards")


@pytest.mark.parametrize(("cut", "reason"), [(5, "before its time"), (200, "shuffle was due")])
async def test_a_shuffle_when_it_suits_the_server(path, monkeypatch, cut, reason):
    monkeypatch.setattr(shoe, "is_spent", lambda table: table.view.shoe.dealt > cut)
    assert_failed(await play_with_bots(path, {"penetration": 10}), path, reason)


async def test_a_table_that_closes_without_its_seed(path, monkeypatch):
    monkeypatch.setattr(shoe, "retire", lambda table: None)
    async with serving() as server, recording(server, path) as ana:
        await ana.create(CREDITS)
        await ana.play(1)
        await ana.close_table()
    assert_failed(ana, path, "without revealing its seed")


async def test_an_old_shoe_dealt_again_with_its_old_entropy(path, monkeypatch):
    real = shoe.commit

    def commit_again(table):
        old = table.view.shoe
        if not old.number:
            return real(table)
        table.conceal(shoe.SeedChosen(old.seed))
        pledges = [replace(share, entropy=None) for share in old.shares]
        return table.emit(events.ShoeCommitted(old.number + 1, old.commitment, pledges))

    monkeypatch.setattr(shoe, "commit", commit_again)
    ana = await play_with_bots(path, {"penetration": 0}, 2)
    assert ana.statuses == ["verified", "FAILED"]
    assert_failed(ana, path, "reuses the entropy")


def _set(**fields):
    def change(view):
        for name, value in fields.items():
            setattr(view.shoe, name, value(getattr(view.shoe, name)))

    return change


def _other_card(view):
    cards = view.seat(0).hands[0].cards
    cards[1] = "2s" if cards[1] != "2s" else "3s"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (_set(commitment=lambda _: OTHER), "changed its commitment"),
        (_set(shares=lambda old: [replace(old[0], entropy=None)]), "changed the entropy"),
        (_set(dealt=lambda dealt: dealt + 1), "skipped or dealt twice before round 2"),
        (_set(dealt=lambda dealt: dealt - 1), "took back"),
        (lambda view: setattr(view, "rules", replace(view.rules, decks=5)), "rules changed"),
        (_other_card, "card 3 of round 2 was"),
    ],
)
async def test_a_false_snapshot_after_a_drop(path, monkeypatch, change, reason):
    async with serving() as server, recording(server, path) as ana:
        await ana.create(CREDITS)
        await ana.play(1)
        await ana.answer("bet")
        assert (await ana.asked()).kind == "turn"
        async with ana.offline():
            lie(monkeypatch, replies.Snapshot, lambda snapshot: change(snapshot.view))
    assert_failed(ana, path, reason)


@pytest.mark.parametrize("false", [False, True])
@pytest.mark.parametrize("moves", [["split"], ["split", "stand", "stand"]])
async def test_cards_dealt_during_a_drop_are_checked(path, monkeypatch, moves, false):
    def other_card(snapshot):
        snapshot.view.seat(0).hands[1].cards[1] = "2d"

    top = "8s Td 8h 7c 3c Kd"
    stack_shoe(monkeypatch, top)
    monkeypatch.setattr("holecard_protocol.shuffle.shuffled", shoe.shuffled)
    async with (
        serving() as server,
        recording(server, path.with_suffix(".ana")) as ana,
        recording(server, path) as ben,
    ):
        await ben.join((await ana.create(CREDITS)).code, watch=True)
        await ana.answer("bet")
        await until(lambda: ben.view.phase == "playing")
        if false:
            lie(monkeypatch, replies.Snapshot, other_card)
        async with ben.offline():
            await ana.answer(*moves)
        await ana.leave()
    if false:
        assert_failed(ben, path, "round 1 had a 2d that was not due")
    else:
        assert [(verdict.status, verdict.cards) for verdict in ben.verdicts] == [("consistent", 6)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda shoe: replace(shoe, seed=OTHER, commitment=digest(OTHER)), "its commitment"),
        (lambda shoe: replace(shoe, shares=shoe.shares[:1]), "changed the pledges"),
        (lambda shoe: replace(shoe, dealt=3), "than the server admits"),
        (lambda shoe: replace(shoe, refills=[0]), "not refilled just when it ran dry"),
        (lambda shoe: replace(shoe, refills=[0] * 9999), "no round could need"),
    ],
)
async def test_a_false_shoe_for_someone_who_left(path, monkeypatch, change, reason):
    lie(monkeypatch, replies.RetiredShoe, lambda reply: replace(reply, shoe=change(reply.shoe)))
    async with (
        serving() as server,
        recording(server, path.with_suffix(".ana")) as ana,
        recording(server, path) as ben,
    ):
        await ben.join((await ana.create(CREDITS)).code)
        await asyncio.gather(ana.play(1), ben.play(1))
        await ben.leave()
        await ana.leave()
    assert_failed(ben, path, reason)
