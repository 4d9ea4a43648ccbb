import asyncio

import pytest

from holecard_client import Rules
from holecard_client.coach.advisor import NoAnswer
from holecard_client.coach.decisions import Edge
from holecard_client.coach.questions import GiveHint
from holecard_client.ssh.odds import Calculator, VisitorAdvisor


class Worker:
    """It notes each question as a hint's decision, or as an edge's decks."""

    def __init__(self):
        self.asked = []
        self.may_answer = asyncio.Event()

    async def ask(self, question, kind):
        hint = isinstance(question, GiveHint)
        self.asked.append(question.decision if hint else question.rules.decks)
        await self.may_answer.wait()
        return Edge(1.0, False)


@pytest.fixture
def calculator():
    return Calculator(Worker())


def edge(calculator, origin, decks):
    return asyncio.create_task(VisitorAdvisor(calculator, origin).edge(Rules(decks=decks)))


def hint(calculator, origin, name):
    return asyncio.create_task(VisitorAdvisor(calculator, origin).hint(name))


async def order_of(calculator, tasks):
    await asyncio.sleep(0)
    calculator.worker.may_answer.set()
    await asyncio.gather(*tasks)
    return calculator.worker.asked


async def test_addresses_take_turns_and_a_hint_goes_first_even_from_the_crowds_own(calculator):
    tasks = [edge(calculator, b"crowd", 1) for _ in range(50)]
    tasks += [edge(calculator, b"other", 2), hint(calculator, b"crowd", "hint")]
    asked = await order_of(calculator, tasks)
    assert asked[:2] == [1, "hint"] and asked[:33].count(2) == 10


async def test_one_addresss_hints_keep_nobody_out(calculator):
    tasks = [hint(calculator, b"crowd", "theirs") for _ in range(50)]
    tasks += [edge(calculator, b"other", 2), hint(calculator, b"other", "ours")]
    asked = await order_of(calculator, tasks)
    assert "ours" in asked[:3] and 2 in asked[:4]


async def test_questions_that_are_given_up_are_not_asked_or_kept(calculator):
    given_up = [edge(calculator, b"crowd", 1) for _ in range(5)]
    await asyncio.sleep(0)
    for task in given_up:
        task.cancel()
    await asyncio.wait(given_up)
    assert calculator._others == {}
    assert await order_of(calculator, [hint(calculator, b"other", "hint")]) == [1, "hint"]


async def test_a_visitor_may_have_only_so_many_waiting(calculator):
    greedy = VisitorAdvisor(calculator, b"one")
    many = asyncio.gather(*(greedy.hint("hint") for _ in range(50)), return_exceptions=True)
    assert len(await order_of(calculator, [many])) == 20
    assert sum(isinstance(answer, NoAnswer) for answer in many.result()) == 30
