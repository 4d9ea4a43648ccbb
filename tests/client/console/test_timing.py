"""The timing of keys, the dealer's pace and the clocks, on a clock that the test turns."""

from types import SimpleNamespace

import pytest

from holecard_client.console.input.key_timing import KeyTiming
from holecard_client.console.table.clocks import Clocks
from holecard_client.console.table.pacer import Pacer
from holecard_protocol import events as e
from holecard_protocol.replies import Notice
from holecard_protocol.table import DEALER_CARD_S


class Loop:
    def __init__(self):
        self.now, self.timers = 0.0, []

    def time(self):
        return self.now

    def call_later(self, delay_s, act):
        timer = SimpleNamespace(at=self.now + delay_s, act=act)
        timer.cancel = lambda: setattr(timer, "act", lambda: None)
        self.timers.append(timer)
        return timer

    def advance(self, seconds):
        end = self.now + seconds
        while due := [timer for timer in self.timers if timer.at <= end + 1e-9]:
            timer = min(due, key=lambda timer: timer.at)
            self.timers.remove(timer)
            self.now = timer.at
            timer.act()
        self.now = end


@pytest.fixture
def loop():
    return Loop()


def test_a_decision_gives_its_number_only_after_a_moment_on_screen(loop):
    timing = KeyTiming(loop, lambda: None)
    timing.show(7)
    loop.advance(0.29)
    timing.show(7)
    assert timing.number is None
    loop.advance(0.01)
    assert timing.number == 7
    timing.show(8)
    assert timing.number is None


def enters(loop, gaps_s):
    timing, acted = KeyTiming(loop, lambda: None), []
    for press, gap_s in enumerate(gaps_s):
        loop.advance(gap_s)
        timing.enter(lambda press=press: acted.append(press), empty=True)
    loop.advance(5)
    return acted


@pytest.mark.parametrize("delay_s", [0.2, 0.25, 0.5, 0.66, 0.9])
@pytest.mark.parametrize("repeat_s", [0.03, 0.09])
def test_a_held_enter_acts_once(loop, delay_s, repeat_s):
    assert enters(loop, [0, delay_s, *[repeat_s] * 100]) == [0]


def test_enter_pressed_again_and_again_is_not_held(loop):
    assert enters(loop, [0, 0.5, 0.5, 2]) == [0, 1, 2, 3]


ROUND_END = [e.HoleTurned("5c"), e.DealerDrew("5h"), e.Settled(1, []), e.BettingOpened(2)]


def test_the_dealer_takes_just_the_time_that_the_server_allows(loop):
    shown = []
    pacer = Pacer(loop, lambda event: shown.append(round(loop.now / DEALER_CARD_S, 6)))
    for event in [e.Moved(0, 0, "stand"), *ROUND_END]:
        pacer.put(event)
    loop.advance(10)
    assert shown == [0, 1, 2, 3, 3]


def test_a_new_deal_is_never_kept_waiting(loop):
    shown, events = [], [*ROUND_END, e.Dealt([], "9d")]
    pacer = Pacer(loop, shown.append)
    for event in events:
        pacer.put(event)
    assert shown == events
    loop.advance(10)
    assert shown == events


@pytest.mark.parametrize(
    ("stop", "go"),
    [(e.Paused(True), e.Paused(False)), (Notice("outage", ""), Notice("recovered", ""))],
)
def test_clocks_stand_still_in_a_pause_or_an_outage(loop, stop, go):
    clocks = Clocks(loop.time)
    clocks.hear(e.Asked(2, 1, "turn", ("hit",), 30))
    loop.advance(10)
    clocks.hear(stop)
    loop.advance(100)
    assert clocks.left_s(2) == 20
    clocks.hear(go)
    loop.advance(5)
    assert clocks.left_s(2) == 15


@pytest.mark.parametrize("seconds", [None, float("nan"), float("inf"), -1.0])
def test_a_time_that_makes_no_sense_is_no_clock(loop, seconds):
    clocks = Clocks(loop.time)
    clocks.hear(e.ClockSet([0], seconds))
    assert clocks.left_s(0) is None
