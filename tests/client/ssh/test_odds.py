import asyncio

from holecard_client import Rules
from holecard_client.coach.advisor import NoAnswer
from holecard_client.coach.decisions import Edge
from holecard_client.ssh.odds import VisitorAdvisor


class Worker:
    def __init__(self):
        self.asked = []
        self.may_answer = asyncio.Event()

    async def _ask(self, question, kind):
        self.asked.append(question.rules.decks)
        await self.may_answer.wait()
        return Edge(1.0, False)


async def test_one_visitor_cannot_crowd_out_another():
    worker = Worker()
    greedy = VisitorAdvisor(worker)
    for _ in range(5):  # a question that is given up still takes its turn
        given_up = asyncio.create_task(greedy.edge(Rules(decks=1)))
        await asyncio.sleep(0)
        given_up.cancel()
        await asyncio.wait([given_up])
    many = [asyncio.create_task(greedy.edge(Rules(decks=1))) for _ in range(50)]
    other = asyncio.create_task(VisitorAdvisor(worker).edge(Rules(decks=2)))
    while 2 not in worker.asked:
        await asyncio.sleep(0)
    assert worker.asked == [1, 2]
    worker.may_answer.set()
    assert (await other).percent == 10
    answers = await asyncio.gather(*many, return_exceptions=True)
    assert sum(isinstance(answer, NoAnswer) for answer in answers) == 30
