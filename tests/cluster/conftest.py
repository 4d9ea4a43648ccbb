import pytest

from tests.cluster.nodes import Nodes
from tests.support import stack_shoe


@pytest.fixture
async def nodes(database, monkeypatch):
    stack_shoe(monkeypatch, "9s 8d 7h 9c " * 4)  # no blackjack, so a deal leaves a hand to play
    async with Nodes(database) as nodes:
        yield nodes
