import copy

import pytest

from holecard_loadtest.checks import Violation
from holecard_loadtest.checks.resuming import check_resume
from holecard_protocol.rules import PRESETS
from tests.loadtest.games import Game


@pytest.fixture(scope="module", params=["vegas", "spanish"])
def views(request):
    """The table after each step of a game."""
    game = Game(PRESETS[request.param], seats=4)
    views = []
    for _ in range(600):
        views.append(game.snapshot())
        game.step()
    assert any(len(seat.hands) > 1 for view in views for seat in view.occupied())
    return views


def test_any_later_view_agrees_with_what_was_seen(views):
    for at, seen in enumerate(views):
        for now in views[at : at + 25]:
            check_resume(seen, now)


def test_a_lost_step_is_caught_though_its_event_numbers_are_used_again(views):
    for at, seen in enumerate(views[3:], 3):
        for lost in views[at - 3 : at]:
            for seq in (lost.seq, seen.seq, seen.seq + 6):
                now = copy.copy(lost)
                now.seq = seq
                with pytest.raises(Violation):
                    check_resume(seen, now)


def other(card):
    return "2c" if card != "2c" else "3c"


def change_card(view):
    cards = view.seats[0].hands[0].cards
    cards[1] = other(cards[1])


def change_dealer(view):
    view.dealer[0] = other(view.dealer[0])


def change_stack(view):
    view.seats[0].player.stack_tenths += 5


def change_bet(view):
    view.seats[0].hands[0].bet += 1
    view.seats[0].player.stack_tenths -= 10


def change_shoe(view):
    view.shoe.commitment = "0" * 64


def lose_seat(view):
    view.seats[0] = None


@pytest.mark.parametrize(
    "change", [change_card, change_dealer, change_stack, change_bet, change_shoe, lose_seat]
)
def test_what_was_seen_must_stand(views, change):
    seen = next(view for view in views if view.phase == "playing")
    now = copy.deepcopy(seen)
    now.seq += 1
    check_resume(seen, now)
    change(now)
    with pytest.raises(Violation):
        check_resume(seen, now)
