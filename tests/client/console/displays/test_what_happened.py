"""The full screen says what happened, where a player could be misled."""

import asyncio

import pytest

from holecard_client import Auditor, Client, Disconnected, Stakes, TableSettings, replies, session
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.draw.frame import Size
from holecard_server.engine import betting
from tests.client.console.tables import text_of
from tests.support import admin, serving, stack_shoe, until

SIXTEEN_AGAINST_TWENTY = "Ts Td 6h Kc"


@pytest.fixture
async def ana(sign_in, monkeypatch):
    """Alone, in mid-hand, with 500 bet."""
    stack_shoe(monkeypatch, SIXTEEN_AGAINST_TWENTY)
    ana = await sign_in("Ana")
    await ana.enter("/create Ours seconds=0", "PLACE YOUR BET")
    await ana.enter("500", "YOUR TURN")
    return ana


@pytest.mark.parametrize("way", ["/lobby", "/quit", "/join {}", "/watch {}", "/join 0000"])
async def test_every_way_of_leaving_names_the_stake_and_asks(server, ana, way):
    async with Client(server.address) as other:
        await ana.enter(way.format((await other.create()).code), "You have 500 at stake", "?")
        ana.type("n")
        await ana.sees("YOUR TURN")
        assert ana.client.seat.decision.kind == "turn"


async def test_ctrl_c_names_the_stake_and_asks_only_once(ana):
    ana.screen.press("c-c")
    await ana.sees("You have 500 at stake", "Leave the table and quit?")
    ana.type("l")
    await ana.sees("Lobby", "The dealer has 20, and you lost 500 on the hand that you left")


async def test_the_result_follows_you_to_the_next_table(server, ana):
    async with Client(server.address) as other:
        await ana.enter(f"/watch {(await other.create()).code}", "Leave the table?")
        ana.type("y")
        await ana.sees("You are watching", "you lost 500")


async def test_the_result_is_printed_after_quitting(ana):
    ana.controller.end()
    await ana.client.leave()
    assert any("you lost 500" in words for words in ana.controller.parting_words)


async def test_a_hand_that_others_play_on_after_is_said_to_stand(monkeypatch, pair):
    stack_shoe(monkeypatch, "Ts Td 6d 8h 9c Tc 4h")
    ana, ben = pair
    await ben.enter("40", "is in")
    await ben.enter("/lobby", "Your bet of 40 comes back")
    ben.type("n")
    await ana.enter("10", "YOUR TURN")
    await ben.sees("Ana is playing")
    await ben.enter("/lobby", "You have 40 at stake")
    ben.type("y")
    await ben.sees("Lobby", "You left a hand with 40 at stake. It stands")
    await ana.enter("s", "YOU LOST")
    await ben.enter(
        f"/join {ana.client.view.code}", "The hand that you left in round 1 came to -40."
    )


async def test_a_hand_that_is_over_is_left_without_a_question(ana):
    await ana.enter("s", "YOU LOST 500")
    await ana.enter("/lobby", "Lobby")
    assert ana.screen.news == ""


@pytest.mark.parametrize(
    ("cards", "rules", "label"),
    [
        ("Ts Td 6h 5c Kc", "", "15 did not draw"),
        ("Ts Ad 6h 6c Kc", "dealer_hits_soft_17=yes", "soft 17 did not draw"),
        ("Ts Td 6h 8c Kc", "", "18 stands"),
    ],
)
async def test_a_dealer_with_nobody_to_beat(monkeypatch, sign_in, cards, rules, label):
    stack_shoe(monkeypatch, cards)
    ana = await sign_in("Ana")
    await ana.enter(f"/create Ours {rules}", "PLACE YOUR BET")
    await ana.enter("10", "YOUR TURN")
    await ana.enter("h", "YOU LOST", label)


async def test_a_few_credits_are_not_none(monkeypatch, sign_in):
    stack_shoe(monkeypatch, SIXTEEN_AGAINST_TWENTY)
    ana = await sign_in("Ana")
    await ana.enter("/create Ours starting_credits=100", "PLACE YOUR BET")
    await ana.enter("95", "YOUR TURN")
    await ana.enter("s", "You have 5, and the minimum bet is 10.", "/rebuy Add 100", "100 more.")
    assert "out of credits" not in ana.text
    await ana.enter("/rebuy", "You bought back in with 100, which makes 105.")


async def test_going_from_table_to_table_shows_no_refusal_of_the_consoles_own(
    monkeypatch, server, sign_in
):
    stack_shoe(monkeypatch, SIXTEEN_AGAINST_TWENTY)
    ana, ben, cy = [await sign_in(name) for name in ("Ana", "Ben", "Cy")]
    Auditor(cy.client, cy.controller.report_shoe)
    told = []
    monkeypatch.setattr(cy.screen, "tell", told.append)
    for host in (ana, ben):
        await host.enter(f"/create {host.client.name}s seconds=0", "PLACE YOUR BET")
        await host.enter("10", "YOUR TURN")
    for host in (ana, ben, ana):
        await cy.enter(f"/watch {host.client.view.code}", f"{host.client.name} is playing")
    await cy.enter("/standings", "Pushed")
    assert not any(told)


async def test_a_lost_seat_is_named_until_a_key_is_pressed(monkeypatch, sign_in):
    awake = asyncio.Event()
    real = session.dial

    async def dial(*given):
        await awake.wait()
        return await real(*given)

    async with serving(hold_s=0.05) as server, Client(server.address, "Ben") as ben:
        ana = await sign_in("Ana", server)
        await ana.client.join((await ben.create(TableSettings(stakes=Stakes()))).code)
        await until(lambda: len(ben.view.occupied()) == 2)
        monkeypatch.setattr(session, "dial", dial)
        ana.client._session.drop(Disconnected("The lid is shut."))
        await until(lambda: len(ben.view.occupied()) == 1)
        awake.set()
        await ana.sees("Lobby", "Your seat is no longer held")
        for later in ("Shoe 1 is verified.", ""):
            ana.screen.tell(later)
            await ana.sees("Your seat is no longer held", later)
        ana.type("x")
        assert "no longer held" not in ana.text


@pytest.mark.parametrize("key", ["f1", "pageup", "c-c"])
async def test_a_solo_deal_waits_while_the_table_is_hidden(monkeypatch, sign_in, key):
    stack_shoe(monkeypatch, f"{SIXTEEN_AGAINST_TWENTY} " * 2)
    monkeypatch.setattr(betting, "REDEAL_S", 60)
    ana = await sign_in("Ana")
    await ana.enter("p", "YOUR TURN")
    ana.type("s")
    ana.screen.press("enter")
    ana.screen.press(key)
    await until(lambda: ana.controller.table.view.paused)
    assert ana.client.seat.decision.kind == "ready" and "PAUSED" not in ana.text
    ana.screen.press("escape")
    await ana.sees("Deal in", "Enter Deal now")
    assert "paused" not in ana.text and "goes on" not in ana.text


async def test_nobody_else_waits_for_a_reader(sign_in):
    ana, ben = await sign_in("Ana"), await sign_in("Ben")
    view = await ana.client.create()
    await ana.enter("/help", "The next deal waits for you.")
    await ben.client.join(view.code)
    await until(lambda: not ben.client.view.paused)


async def test_the_hosts_own_pause_outlasts_a_page(sign_in):
    ana = await sign_in("Ana")
    await ana.client.create()
    await ana.enter("/help", "The next deal waits for you.")
    await ana.enter("/pause", "PAUSED", "The host paused the game.")
    await ana.enter("/help", "Hit, stand")
    ana.screen.press("escape")
    await ana.enter("/standings", "Pushed")
    assert ana.client.view.paused


async def test_chat_that_comes_behind_a_page_is_announced(pair):
    ana, ben = pair
    for number in range(40):
        ana.client._received(replies.Chat("Cy", f"line {number}"))
    ana.screen.press("pageup")
    await ben.enter("at the end")
    await ana.sees("Chat history", "Big Ben: at the end")
    assert "new chat" not in ana.text
    ana.screen.press("pageup")
    await ben.enter("out of view")
    await ana.sees("1 new chat message: press PgDn.", "line 10")
    assert "1 new chat message" in text_of(draw(ana.screen, Size(40, 10)))
    assert "line 10" in ana.text
    for _ in range(5):
        ana.screen.press("pagedown")
    await ana.sees("Big Ben: out of view")
    assert "new chat" not in ana.text
    await ana.enter("/help", "Hit, stand")
    await ben.enter("behind the help")
    await ana.sees("1 new chat message: press Esc.")


async def test_the_rules_say_what_a_peek_is(pair):
    ana, _ = pair
    assert "peek" not in ana.text
    await ana.enter("/rules")
    await until(lambda: "blackjack only after you play" in " ".join(ana.text.split()))


@pytest.mark.parametrize("name", ['"Big Ben"', "'big ben'", "“Big Ben”", "@Big Ben", "«Big Ben»"])
async def test_quotes_around_a_name_are_optional(pair, name):
    await pair[0].enter(f"/mute {name}", "The host muted Big Ben.")


async def test_quotes_that_belong_to_a_name_or_to_chat_are_kept(sign_in, pair):
    ana, _ = pair
    other = await sign_in("Cy")
    await other.enter(f'/join "{ana.client.view.code}"', "Cy (you)")
    await other.enter('/say "hi"', 'Cy: "hi"')
    await (await sign_in('"Doc"')).client.join(ana.client.view.code)
    await ana.enter('/mute "Doc"', 'The host muted "Doc".')
    ana.type('/kick "Big')
    ana.screen.press("tab")
    assert ana.screen.editor.draft.text == "/kick Big Ben"


@pytest.mark.parametrize("how", ["kick", "ban"])
@pytest.mark.parametrize("tournament", [False, True])
async def test_the_table_is_told_that_the_operator_removed_someone(
    sign_in, tmp_path, how, tournament
):
    key = tmp_path / "key"
    async with serving(operator_key=str(key)) as server:
        ana, ben = await sign_in("Ana", server), await sign_in("Ben", server)
        if tournament:
            await ana.enter("/tournament Cup bots=1", "Waiting room")
            await ben.client.enter(ana.client.tournament.code)
            await ana.enter("/start", "Ranking")
            await ben.sees("Ranking")
        else:
            await ben.client.join((await ana.client.create()).code)
        await admin(how, "Ben", "--server", server.address, "--operator-key", key)
        await ana.sees("* Ben was removed by the server's", "operator.")
        assert "held" not in str(ana.controller.table.notes)
