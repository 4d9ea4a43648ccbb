import asyncio
import contextlib

import pytest

from holecard_client import Rules, house_edge
from holecard_client.coach.advisor import Advisor, NoAnswer
from holecard_client.coach.decisions import Decision
from holecard_client.coach.judge import hint, judge
from tests.client.coach.workers import worker_in_a_thread

DECISION = Decision(Rules(), ("Ts", "3d"), "6h", ("hit", "stand", "double"))


async def test_a_child_gives_what_the_judge_does():
    async with contextlib.AsyncExitStack() as stack:
        advisor = Advisor()
        stack.push_async_callback(advisor.close)
        assert await advisor.hint(DECISION) == hint(DECISION)
        judgment = await advisor.judge(DECISION, "hit", explain=True)
        assert judgment == judge(DECISION, "hit", explain=True)


async def test_a_hint_does_not_wait_for_an_edge_or_get_an_answer_that_was_given_up():
    advisor = Advisor(worker_in_a_thread)
    given_up = asyncio.create_task(advisor.edge(Rules(decks=2)))
    edge = asyncio.create_task(advisor.edge(Rules()))
    await asyncio.sleep(0)
    given_up.cancel()
    assert await advisor.hint(DECISION) == hint(DECISION)
    assert not edge.done()
    assert (await edge).percent == pytest.approx(house_edge(Rules()).edge_percent)
    await advisor.close()


async def test_a_refusal_says_why_and_the_next_question_is_answered():
    advisor = Advisor(worker_in_a_thread)
    with pytest.raises(NoAnswer, match="holds only 24"):
        await advisor.edge(Rules(), (25, 0, 0, 0, 0, 0, 0, 0, 0, 0))
    assert await advisor.hint(DECISION) == hint(DECISION)
    await advisor.close()


async def test_a_worker_that_fails_is_opened_again():
    @contextlib.asynccontextmanager
    async def broken():
        raise OSError
        yield

    workers = [worker_in_a_thread, broken]
    advisor = Advisor(lambda: workers.pop()())
    with pytest.raises(NoAnswer, match="has stopped"):
        await advisor.hint(DECISION)
    assert await advisor.hint(DECISION) == hint(DECISION)
    await advisor.close()
