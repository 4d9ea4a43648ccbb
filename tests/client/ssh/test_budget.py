"""CPU time here is made up, so that the tests count work and not seconds."""

import asyncio
from types import SimpleNamespace

import pytest

from holecard_client.ssh import budget
from holecard_client.ssh.keyboard import Keyboard


@pytest.fixture
def door(monkeypatch):
    """A loop whose clock jumps over waits, and moves only with them and with `work`."""
    clock = SimpleNamespace(now=0.0, cpu=0.0)
    monkeypatch.setattr(budget, "time", SimpleNamespace(thread_time=lambda: clock.cpu))
    loop = budget.MeteredLoop()

    def select(timeout):
        clock.now += timeout
        return []

    def work(seconds):
        clock.now += seconds
        clock.cpu += seconds

    loop.time = lambda: clock.now
    loop._selector.select = select
    yield SimpleNamespace(run=loop.run_until_complete, work=work, clock=clock)
    loop.close()


def test_dear_commands_share_an_allowance_and_ordinary_typing_never_waits_for_it(door):
    limits = SimpleNamespace(ssh_paste_chars=2000, ssh_keys_per_s=100)

    async def visitor(command_s, every_s):
        budget.open_budget()
        keyboard = Keyboard(limits, lambda _: None)
        commands = []
        rests = []

        async def command():
            await asyncio.sleep(0)
            door.work(command_s)

        keyboard.listen(lambda *_: commands.append(asyncio.create_task(command())))
        while door.clock.now < 30:
            keyboard.feed("\r")
            rests.append(budget.rest_s())
            await asyncio.sleep(every_s)
        keyboard.listen(None)
        await asyncio.gather(*commands)
        return len(commands), len(rests), max(rests)

    async def crowd():
        return await asyncio.gather(visitor(0.002, 0.2), *(visitor(0.02, 0.05) for _ in range(10)))

    (obeyed, typed, longest_rest_s), *rude = door.run(crowd())
    assert obeyed == typed > 100 and longest_rest_s == 0
    assert door.clock.cpu < 0.4 * 30  # they asked for four cores
    assert all(obeyed > 10 for obeyed, _, _ in rude)
