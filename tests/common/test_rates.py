import asyncio

import pytest

from holecard_common.rates import RateLimiter
from tests.sim.world import simulated


@simulated
async def test_each_key_has_its_own_allowance_which_comes_back_evenly(world):
    limiter = RateLimiter(lambda: 3, 60)
    assert [limiter.spend("ana") for _ in range(4)] == [True, True, True, False]
    assert limiter.spend("ben", 3)
    await asyncio.sleep(20)
    assert [limiter.spend("ana") for _ in range(2)] == [True, False]


@simulated
async def test_a_debt_says_how_long_to_wait(world):
    limiter = RateLimiter(lambda: 10)
    limiter.charge(cost=25)
    assert (limiter.wait_s(), limiter.wait_s(until_left=5)) == pytest.approx((1.5, 2))


@simulated
async def test_what_was_spent_stays_spent_when_the_limit_changes(world):
    limit = 100
    limiter = RateLimiter(lambda: limit, 60)
    limiter.charge(cost=100)
    limit = 102
    assert limiter.left() == pytest.approx(2)
    limit = 2
    assert limiter.wait_s(until_left=1) == pytest.approx(30)


@simulated
async def test_keys_that_have_rested_are_forgotten_and_the_others_are_not(world):
    limiter = RateLimiter(lambda: 1)
    limiter.charge("debtor", 10_000)
    for key in range(2000):
        limiter.charge(key)
        await asyncio.sleep(1)
    assert len(limiter._spent) < 100 and not limiter.has("debtor")
