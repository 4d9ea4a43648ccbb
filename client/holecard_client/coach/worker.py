"""Answers an `Advisor`'s questions, in a process of its own so that no key waits for numpy."""

import contextlib
import sys
from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from holecard_client.coach.decisions import Edge
from holecard_client.coach.judge import hint, judge, ranks
from holecard_client.coach.questions import BestRamp, GiveHint, Judge, Question
from holecard_client.odds.edge import column, is_estimate
from holecard_client.odds.shoe import shoe_after

_DECODER = msgspec.json.Decoder(Question)


def serve(questions: Iterable[bytes], answers: BinaryIO) -> None:
    """Answer each line in turn, until the other side closes. Any thread may call it."""
    with contextlib.suppress(OSError):
        for line in questions:
            answers.write(answer(line))
            answers.flush()


def answer(line: bytes) -> bytes:
    """The line that answers one question."""
    try:
        found = _work_out(_DECODER.decode(line))
    except (ValueError, LookupError, msgspec.DecodeError) as error:
        found = str(error)
    return msgspec.json.encode(found) + b"\n"


def _work_out(question: Question) -> object:
    if isinstance(question, Judge):
        return judge(question.decision, question.played, explain=question.explain)
    if isinstance(question, GiveHint):
        return hint(question.decision)
    rules = question.rules
    if isinstance(question, BestRamp):
        from holecard_client.counting.simulation import simulate  # no hint should wait for it

        plan = question.plan
        game = simulate(rules, count=plan.count, bets=question.spread, indices=plan.indices, seed=1)
        return [str(game.ramp)]
    shoe = shoe_after(rules, ranks(question.seen))
    return Edge(column(rules, shoe, question.up).edge_percent, is_estimate(rules))


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
