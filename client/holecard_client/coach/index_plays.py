"""The move that a player's indices call for, at a count."""

import functools

from holecard_client.coach.decisions import Decision, IndexPlay
from holecard_client.coach.plan import Plan
from holecard_client.counting.counts import signed
from holecard_client.counting.index_finder import named_indices
from holecard_client.counting.indices import LIST_NAMES, Index, IndexList, read_indices
from holecard_client.odds import house_edge
from holecard_client.odds.by_chart import chart_move
from holecard_client.odds.edge import UP_CARDS, row_of
from holecard_protocol.cards import POINTS
from holecard_protocol.rules import Rules


@functools.lru_cache(maxsize=128)
def indices_against(plan: Plan, rules: Rules, ups: tuple[int, ...] = UP_CARDS) -> IndexList:
    """At least those against `ups`. One up card's are quick, so no hint waits long behind them."""
    if plan.indices in LIST_NAMES:
        return named_indices(plan.indices, rules, plan.system, ups=ups)
    return read_indices(plan.indices)


def index_play(decision: Decision, indices: IndexList, count: int) -> IndexPlay | None:
    """None if no index has a say in this decision."""
    if decision.is_offer and decision.offer != "surrender":
        if indices.insurance_at is None:
            return None
        move = decision.offer if indices.insures(count) else "decline"
        return IndexPlay(move, f"insure at {signed(indices.insurance_at)} or more")
    if not (governing := governing_indices(decision, indices, count)):
        return None
    words = ", and ".join(f"{index.move} at {signed(index.at)} or more" for index in governing)
    return IndexPlay(_move(decision, indices, count), words)


def governing_indices(decision: Decision, indices: IndexList, count: int) -> list[Index]:
    """Those that would change the move, if the count were on their other side."""
    move = _move(decision, indices, count)
    against = (index for index in indices.plays if index.up == POINTS[decision.up])
    return [index for index in against if _move(decision, indices, count, index) != move]


def _move(decision: Decision, indices: IndexList, count: int, turned: Index | None = None) -> str:
    wanted = indices.overrides(count)
    if turned:
        wanted[turned.play] = not wanted[turned.play]
    values = [POINTS[card] for card in decision.cards]
    legal = set(decision.actions)
    if decision.is_offer and row_of(values)[0] == "pair":
        legal.add("split")  # so that a pair is surrendered by its own row
    move = chart_move(house_edge(decision.rules).chart, values, POINTS[decision.up], legal, wanted)
    return "decline" if decision.is_offer and move != "surrender" else move
