import asyncio

import pytest

from holecard_loadtest.bots import pace
from holecard_loadtest.bots.pace import Lane, Metronome, Thinking


class Clock:
    now = 100.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", clock := Clock())
    return clock


async def settle():
    for _ in range(100):
        await asyncio.sleep(0)


class Player:
    """Moves for ever, at a server that answers only while `answering` is set."""

    def __init__(self, pace, lane):
        self.pace = pace
        self.lane = lane
        self.dues = []
        self.answering = asyncio.Event()
        self.tasks = []
        pace.offer(lane, self.act)

    def act(self, due):
        self.dues.append(due)
        self.tasks.append(asyncio.create_task(self.hear()))
        return True

    async def hear(self):
        await self.answering.wait()
        self.pace.answered(self.lane)
        self.pace.offer(self.lane, self.act)


async def test_moves_fall_due_on_the_beat_while_the_server_stalls(clock):
    metronome = Metronome(rate=4)
    player = Player(metronome, Lane())
    await settle()
    clock.now += 2.1
    assert player.dues == [100]
    assert len(metronome.unsent_s()) == 7
    assert max(metronome.unsent_s()) == pytest.approx(1.85)

    player.answering.set()
    await settle()
    assert player.dues == [100 + beat / 4 for beat in range(9)]
    assert metronome.unsent_s() == []


async def test_tables_take_turns(clock):
    metronome = Metronome(rate=4)
    players = [Player(metronome, Lane()) for _ in range(3)]
    for player in players:
        player.answering.set()
    await settle()
    clock.now += 2.1
    metronome.unsent_s()
    await settle()
    assert [len(player.dues) for player in players] == [3, 3, 3]


@pytest.mark.parametrize("make", [lambda: Metronome(rate=1e-6), lambda: Thinking(think_s=1e6)])
async def test_a_head_start_and_a_hurry_ignore_the_pace(clock, make):
    slow = make()
    made = []
    slow.restart()

    def act(due):
        made.append(due)
        return True

    lane = Lane(free_moves=2)
    for _ in range(5):
        slow.offer(lane, act)
    await settle()
    assert len(made) == 2
    slow.hurry(lane)
    await settle()
    assert len(made) == 5


@pytest.mark.parametrize("make", [lambda: Metronome(rate=4), lambda: Thinking(think_s=0)])
async def test_once_held_only_hurried_tables_play(clock, make):
    held = make()
    player = Player(held, Lane())
    await settle()
    held.hold()
    clock.now += 10
    player.answering.set()
    await settle()
    assert len(player.dues) == 1
    player.answering.clear()
    held.hurry(player.lane)
    await settle()
    assert len(player.dues) == 2


async def test_a_stall_of_the_load_test_counts_for_as_long_as_it_lasted(clock):
    lags_s = []
    watcher = asyncio.create_task(pace.watch_lag(lags_s.append, every_s=0.01))
    await asyncio.sleep(0)
    clock.now += 1
    while not lags_s:
        await asyncio.sleep(0.01)
    watcher.cancel()
    assert lags_s[0] == pytest.approx(0.99)
    assert sum(lag_s > 0.495 for lag_s in lags_s) == 50
