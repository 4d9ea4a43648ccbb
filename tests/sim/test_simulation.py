"""A short batch of seeds, and proof that the simulation can fail."""

import pytest

from holecard_protocol import events
from holecard_server.engine import payouts, shoe
from holecard_server.engine.game import Game
from holecard_server.storage import codec
from holecard_server.table.actor import TableActor
from tests.sim.simulation import Simulation


@pytest.mark.parametrize("seed", range(40))
def test_seed(seed):
    assert Simulation(seed).run().tally()["settled"] > 0


def test_a_seed_repeats_exactly():
    first, other, again = (Simulation(seed).run().fingerprint() for seed in (1, 2, 1))
    assert first == again != other


def show_before_saving(patch):
    to_save = TableActor._to_save

    def hasty(actor, result):
        result.outbox.publish()
        return to_save(actor, result)

    patch.setattr(TableActor, "_to_save", hasty)


def forget_the_last_step_in_recovery(patch):
    restore = codec.restore
    patch.setattr(codec, "restore", lambda saved: restore(saved._replace(steps=saved.steps[:-1])))


def forget_the_hole_card_in_recovery(patch):
    restore = codec.restore

    def forgetful(saved):
        state = restore(saved)
        state.hole = state.hole and "2c"
        return state

    patch.setattr(codec, "restore", forgetful)


def pay_a_push_as_a_win(patch):
    patch.setattr(payouts, "_PUSH", ("push", 10))


def ignore_the_players_entropy(patch):
    shuffled = shoe.shuffled
    patch.setattr(shoe, "shuffled", lambda rules, seed, shares: shuffled(rules, seed, []))


def send_the_hole_card_with_the_deal(patch):
    class Leaky(events.Dealt, frozen=True, tag="dealt"):
        hole: str = ""

    def emit(game, event):
        honest_emit(game, event)
        if type(event) is events.Dealt:
            game.facts[-1] = Leaky(event.hands, event.up, game.state.hole, seq=event.seq)

    honest_emit = Game.emit
    patch.setattr(Game, "emit", emit)


@pytest.mark.parametrize(
    ("plant", "complaint"),
    [
        (show_before_saving, "shown before it was saved"),
        (forget_the_last_step_in_recovery, "differs from the (saved one|events)|saved out of turn"),
        (forget_the_hole_card_in_recovery, "not in its order"),
        (pay_a_push_as_a_win, "credits do not add up"),
        (ignore_the_players_entropy, "not in its order"),
        (send_the_hole_card_with_the_deal, "a hidden card"),
    ],
)
def test_a_planted_bug_is_caught_and_its_seed_reproduces_it(monkeypatch, plant, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint) as caught:
        for seed in range(20):
            Simulation(seed).run()
    assert f"tests.sim.simulation {seed}" in caught.value.__notes__[0]
    with pytest.raises(AssertionError) as again:
        Simulation(seed).run()
    assert (str(again.value), again.value.__notes__) == (str(caught.value), caught.value.__notes__)
