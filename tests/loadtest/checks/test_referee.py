from itertools import pairwise

import pytest
from msgspec.structs import replace

from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.payouts import judge
from holecard_loadtest.checks.referee import Referee
from holecard_protocol import events as e
from holecard_protocol.rules import PRESETS, Rules
from holecard_protocol.table import Hand
from tests.loadtest.games import Game

VEGAS = PRESETS["vegas"]
SPANISH = PRESETS["spanish"]
EXTRAS = Rules(bonus_hands=True, charlie=5, blackjack_pays="6:5", dealer_hits_soft_17=True)
EARLY = Rules(surrender="early", peek_on_ten=True, insurance=True, decks=1, penetration=90)


def watch(game, events):
    referee = Referee(game.start)
    for event in events:
        assert referee.see(event)
    return referee


@pytest.mark.parametrize(
    ("rules", "reached"),
    [
        (PRESETS["classic"], {"hit", "stand", "double", "split", "blackjack", "push", "bust"}),
        (VEGAS, {"insurance", "even_money", "decline", "surrender", "split"}),
        (PRESETS["european"], {"double", "split"}),
        (SPANISH, {"bonus", "rescue", "insurance"}),
        (EXTRAS, {"bonus", "charlie"}),
        (EARLY, {"surrender", "decline"}),
        (Rules(surrender="late", blackjack_pays="1:1"), {"surrender"}),
    ],
)
def test_the_bots_reach_each_rule_and_the_engine_passes(rules, reached):
    game = Game(rules, seats=6)
    events = game.play(300)
    watch(game, events)

    moves = [event for event in events if isinstance(event, e.Moved)]
    results = [r for event in events if isinstance(event, e.Settled) for r in event.results]
    seen = {move.action for move in moves} | {h.outcome for r in results for h in r.hands}
    for first, second in pairwise(moves):
        if (first.action, second.action, first.seat) == ("double", "surrender", second.seat):
            seen.add("rescue")
    assert reached <= seen
    assert any(isinstance(event, e.Rebought) for event in events)


def test_second_chances_are_checked_in_free_play():
    game = Game(Rules(second_chances=True))
    events = game.play(100)
    watch(game, events)
    at = next(n for n, event in enumerate(events) if getattr(event, "discarded", False))
    with pytest.raises(Violation, match="second chance"):
        watch(game, [*events[:at], replace(events[at], discarded=False)])


@pytest.mark.parametrize(
    ("rules", "cards", "marks", "dealer", "verdict"),
    [
        (Rules(), "As Kd", "", "9s 9d", ("blackjack", 15)),
        (Rules(), "As Kd", "", "Ah Qd", ("push", 0)),
        (Rules(), "As Kd", "split", "9s 2d Th", ("push", 0)),
        (Rules(), "7s 7d 7h", "", "Ah Qd", ("lose", -10)),
        (Rules(), "Ts 6d 9h", "", "Th 6c 9d", ("bust", -10)),
        (EXTRAS, "As Kd", "", "9s 9d", ("blackjack", 12)),
        (EXTRAS, "8s 6d 7h", "", "9s 2d", ("bonus", 15)),
        (EXTRAS, "2s 2d 2h 3c 4d", "split", "9s 9d", ("lose", -10)),
        (VEGAS, "Ts 6d", "surrendered", "Ah Qd", ("lose", -10)),
        (EARLY, "Ts 6d", "surrendered", "Ah Qd", ("surrender", -5)),
        (SPANISH, "As Kd", "", "Ah Qd", ("blackjack", 15)),
        (SPANISH, "6s 7s 8s", "", "Ah Qd", ("bonus", 30)),
        (SPANISH, "7h 7h 7h", "split", "9s 9d", ("bonus", 20)),
        (SPANISH, "6s 7s 8s", "doubled", "9s 9d", ("win", 10)),
        (SPANISH, "2s 2d 3h 4c 5d 5s", "", "9s 9d", ("bonus", 20)),
        (SPANISH, "As 2d 2h 3c 4d 4s 5s", "", "9s 9d", ("bonus", 30)),
        (SPANISH, "5s 6d 2h", "doubled surrendered", "Ah Qd", ("surrender", -5)),
    ],
)
def test_what_a_hand_is_worth(rules, cards, marks, dealer, verdict):
    hand = Hand(cards.split(), doubled="doubled" in marks, surrendered="surrendered" in marks)
    assert judge(rules, hand, "split" in marks, dealer.split()) == verdict


def first_result(event, **changes):
    return replace(event, results=[replace(event.results[0], **changes), *event.results[1:]])


def first_hand(event, **changes):
    hands = event.results[0].hands
    return first_result(event, hands=[replace(hands[0], **changes), *hands[1:]])


def richer(event):
    return replace(event, standings=[replace(event.standings[0], stack_tenths=10**9)])


@pytest.mark.parametrize(
    ("kind", "forge", "complaint"),
    [
        (e.Settled, lambda x: first_hand(x, net_tenths=1), "paid wrongly"),
        (e.Settled, lambda x: first_hand(x, outcome="charlie"), "paid wrongly"),
        (e.Settled, lambda x: first_result(x, net_tenths=1), "sum of its hands"),
        (e.Settled, lambda x: first_result(x, stack_tenths=1), "stack does not add up"),
        (e.Settled, lambda x: first_result(x, insurance_tenths=1), "insurance"),
        (e.Settled, lambda x: replace(x, results=x.results[1:]), "seats settled"),
        (e.Settled, lambda x: e.DealerDrew("2c", seq=x.seq), "without need"),
        (e.Settled, lambda x: e.Voided(seq=x.seq), "called off"),
        (e.DealerDrew, lambda x: e.Settled(1, [], seq=x.seq), "stopped too soon"),
        (e.Dealt, lambda x: replace(x, hands=x.hands[1:]), "do not match the bets"),
        (e.Dealt, lambda x: replace(x, seq=x.seq + 1), "skipped"),
        (e.Moved, lambda x: replace(x, action="ready"), "not on offer"),
        (e.Moved, lambda x: replace(x, cards=("2c",) * 3), "drew too many"),
        (e.BetPlaced, lambda x: replace(x, amount=201), "more than it had"),
        (e.Rebought, lambda x: replace(x, stack_tenths=x.stack_tenths + 1), "rebuy"),
        (e.Closed, richer, "standings"),
    ],
)
def test_a_forged_event_is_caught(kind, forge, complaint):
    game = Game(VEGAS)
    events = game.play(60)
    at = next(n for n, event in enumerate(events) if type(event) is kind)
    referee = watch(game, events[:at])
    with pytest.raises(Violation, match=complaint):
        referee.see(forge(events[at]))


def test_every_seat_must_be_shown_the_same():
    game = Game(Rules())
    events = game.play(1)
    referee = watch(game, events)
    dealt = next(event for event in events if isinstance(event, e.Dealt))
    assert not referee.see(dealt)
    with pytest.raises(Violation, match="different events"):
        referee.see(replace(dealt, hands=dealt.hands[::-1]))


def test_the_referee_can_take_over_at_any_step():
    for steps in range(40):
        game = Game(SPANISH, seed=steps)
        for _ in range(steps):
            game.step()
        view = game.snapshot()
        referee = Referee(view)
        later = [event for event in game.play(view.round + 1) if event.seq > view.seq]
        assert all(map(referee.see, later))
