import asyncio
from types import SimpleNamespace

from holecard_client.console.displays.plain import Plain
from holecard_client.console.pages import Page


async def test_a_long_page_is_printed_a_little_in_each_turn_of_the_loop():
    printed = []
    printer = SimpleNamespace(print=printed.append, terminal=SimpleNamespace(rest_s=lambda: 0))
    lines = [f"Entrant {number}" for number in range(1250)]
    Plain(SimpleNamespace(start=asyncio.create_task), printer).show(Page("All", lines))
    for turn in range(60):
        assert len(printed) <= 1 + 25 * turn
        await asyncio.sleep(0)
    assert [line.strip() for line in printed[1:]] == lines
