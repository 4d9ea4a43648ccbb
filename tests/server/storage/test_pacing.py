import asyncio
from types import SimpleNamespace

from holecard_server.storage import pacing as dozing


async def test_work_in_hand_is_done_before_dozing_and_what_came_meanwhile_after(monkeypatch):
    order, loop = [], asyncio.get_running_loop()

    def sleep(seconds):
        order.append("dozed")
        loop.call_soon(loop.call_soon, order.append, "stepped")

    monkeypatch.setattr(dozing.time, "sleep", sleep)
    loop.call_soon(order.append, "published")
    await dozing.Dozer(SimpleNamespace(started=0))(0)
    assert order == ["published", "dozed", "stepped"]


async def test_the_loop_stays_awake_while_people_are_signing_in(monkeypatch):
    naps, errands = [], SimpleNamespace(started=0)
    monkeypatch.setattr(dozing.time, "sleep", naps.append)
    doze = dozing.Dozer(errands)
    errands.started += 1
    await doze(0)
    assert naps == []
    await doze(0)
    assert len(naps) == 1
