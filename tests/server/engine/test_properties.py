"""Random play under random rules."""

import random
from collections import Counter
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.rules import OPTIONS
from holecard_protocol.shuffle import dealing_order, new_cards
from holecard_protocol.table import Action, Stakes
from holecard_protocol.wire import encode
from holecard_server.storage import codec
from holecard_server.storage.interface import SavedTable
from tests.server.engine.harness import Game

NAMES = ["Ana", "Ben", "Cy", "Dee", "Eli", "Fay"]
MOST_DECISIONS = 6 * (3 + 4 * 21)


@st.composite
def games(draw):
    rules = {key: draw(st.sampled_from(option.values)) for key, option in OPTIONS.items()}
    if rules["spanish_21"]:
        rules |= {"bonus_hands": False, "charlie": 0, "even_money": False}
    if draw(st.booleans()):
        rules |= {"decks": 1, "penetration": 90}  # so that the shoe runs dry
    stakes = draw(st.sampled_from([None, Stakes(), Stakes(min_bet=3, starting_credits=10)]))
    seed = draw(st.integers(0, 2**32))
    return Game(*NAMES[: draw(st.integers(1, 6))], rules=rules, stakes=stakes, seed=seed), seed


def play_round(game, rng, before_each=lambda name, asked: None):
    number = game.view.round
    for seat in game.view.occupied():
        if not seat.decision:
            game.send(seat.player.name, r.Rebuy())
    for _ in range(MOST_DECISIONS):
        if game.view.round > number:
            return
        seat = rng.choice([seat for seat in game.view.occupied() if seat.decision])
        name, asked = seat.player.name, seat.decision
        before_each(name, asked)
        if asked.kind == "bet":
            game.bet(name, rng.randint(asked.min_bet, asked.max_bet))
        else:
            game.move(name, "split" if "split" in asked.actions else rng.choice(asked.actions))
    pytest.fail("the round did not end")


def on_the_table(view):
    held = [card for seat in view.in_round() for hand in seat.hands for card in hand.cards]
    return Counter(held + view.dealer + view.discards)


@settings(max_examples=120)
@given(games())
def test_rounds_end_and_cards_and_credits_are_conserved(drawn):
    (game, seed), shoe_number, dealt = drawn, 0, 0
    rng, view, stakes = random.Random(seed), game.view, game.view.settings.stakes
    for _ in range(8):
        play_round(game, rng)
        start = dealt if view.shoe.number == shoe_number else 0
        shoe_number, dealt = view.shoe.number, view.shoe.dealt
        cards = game.table.state.cards
        assert on_the_table(view) == Counter(cards[start:dealt])
        whole = Counter(new_cards(view.rules))
        assert Counter(cards[: whole.total()]) == whole
        if dealt - start <= whole.total():
            assert on_the_table(view) <= whole
        if view.shoe.seed:
            assert dealing_order(view.rules, view.shoe) == cards
        for player in (seat.player for seat in view.occupied() if stakes):
            bought = (1 + player.rebuys) * stakes.starting_credits * 10
            assert player.stack_tenths == bought + player.net_tenths >= 0


@settings(max_examples=40)
@given(games())
def test_every_action_not_offered_is_refused_and_changes_nothing(drawn):
    game, seed = drawn

    def try_the_rest(name, asked):
        before = game.frozen()
        wrong = [r.Move(asked.decision, a) for a in get_args(Action) if a not in asked.actions]
        wrong += [r.Move(asked.decision, "bet"), r.Move(asked.decision - 1, asked.actions[0])]
        wrong += [r.Bet(asked.decision, n) for n in (0, -5, (asked.max_bet or 9) + 1)]
        tries = [(name, request) for request in wrong]
        others = [seat.player.name for seat in game.view.occupied() if seat.player.name != name]
        tries += [(other, r.Move(asked.decision, asked.actions[0])) for other in others]
        for sender, request in tries:
            with pytest.raises(Refusal):
                game.send(sender, request)
        assert game.frozen() == before

    rng = random.Random(seed)
    for _ in range(3):
        play_round(game, rng, try_the_rest)


@settings(max_examples=25)
@given(games())
def test_a_checkpoint_and_the_facts_after_it_give_the_same_state(drawn):
    game, seed = drawn
    rng, checkpoints = random.Random(seed), []

    def checkpoint(name, asked):
        checkpoints.append((codec.save(game.table.state), len(game.table.facts)))

    for _ in range(3):
        play_round(game, rng, checkpoint)
    lines = [encode(fact) for fact in game.table.facts]
    for saved, done in rng.sample(checkpoints, 3):
        steps = [codec.seal(b"".join(lines[done:]))]
        assert codec.restore(SavedTable("00", saved, steps, 1)) == game.table.state


@settings(max_examples=20)
@given(games())
def test_free_play_has_no_amounts_and_events_have_no_gaps(drawn):
    game, seed = drawn
    play_round(game, random.Random(seed))
    events = [fact for fact in game.table.facts if isinstance(fact, e.Event)]
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    shown = b"".join(map(encode, [*events, game.view]))
    assert (b"tenths" in shown) == (game.view.settings.stakes is not None)
