"""What a player saw of a shoe, and the one function that checks it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec

from holecard_protocol.rules import Rules
from holecard_protocol.shuffle import dealing_order, digest, new_cards
from holecard_protocol.table import Digest, Share, Shoe

UNSEEN = "??"
_MAX_REFILLS = 64  # far more than a round can need, and few enough to shuffle at once

# What only someone who followed the table live can know. The keys are stored in hand histories.
BREACHES = {
    "withheld": "the server moved on without revealing its seed",
    "early": "it was retired before its time",
    "rewound": "the server took back what it had shown",
    "reused": "it reuses the entropy that you gave to another shoe",
    "burnt": "a card left it that no move called for",
}


class Observation(msgspec.Struct, omit_defaults=True, kw_only=True):
    """One look at a shoe: what the server said of it, cards that came from it, or both."""

    table: str
    shoe: int
    code: str = ""
    rules: Rules | None = None
    # What the server said. The rest of these mean nothing without `commitment`.
    commitment: Digest | None = None
    shares: list[Share] = []
    size: int = 0
    dealt: int = 0
    refills: list[int] = []
    seed: Digest | None = None
    entropy: Digest | None = None  # what this player revealed in answer to the commitment
    # `round` began, or will begin, when `position` cards had been dealt.
    round: int | None = None
    position: int = 0
    cards: str = ""  # from `position` on, with UNSEEN for a card that cannot be placed
    loose: str = ""  # those that belong in UNSEEN places, in an order that is not known
    finished: bool = False  # the round ends with `cards`
    breach: str | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.table, self.shoe


class Verdict(msgspec.Struct, frozen=True):
    """The result of checking one shoe."""

    shoe: int
    status: Literal["verified", "consistent", "unrevealed", "FAILED"]
    sentence: str
    table: str = ""  # its id
    code: str = ""
    cards: int = 0  # how many were seen


def check_shoe(observations: Sequence[Observation]) -> Verdict | None:
    """The verdict on one shoe, from observations in any order. None if it never concerned us."""
    number = observations[0].shoe
    seen = _count_cards(observations)
    code = next((observation.code for observation in observations if observation.code), "")
    retired = next((observation for observation in observations if observation.seed), None)
    ours = {observation.entropy for observation in observations if observation.entropy}
    cards = f"the {seen} card{'s' * (seen != 1)} that you saw" if seen else "its order"

    status: Literal["verified", "consistent", "unrevealed", "FAILED"]
    if fault := next(_faults(observations, retired), None):
        status = "FAILED"
        words = f"FAILED its check: {fault}"
    elif not seen and not ours:
        return None
    elif not retired:
        status = "unrevealed"
        words = f"is unrevealed: without its seed, {cards} cannot be checked"
    elif not ours.isdisjoint(share.entropy for share in retired.shares):
        status = "verified"
        words = f"is verified: {cards} came from its seed and your entropy"
        if omitted := [f"seat {s.seat + 1}'s" for s in retired.shares if not s.entropy]:
            words += f", though {' and '.join(omitted)} entropy was left out"
    else:
        why = "the server left out your entropy" if ours else "no entropy of yours is on record"
        status = "consistent"
        words = f"is consistent: {cards} came from its seed, but {why}"
    return Verdict(number, status, f"Shoe {number} {words}.", observations[0].table, code, seen)


def _faults(observations: Sequence[Observation], retired: Observation | None) -> Iterator[str]:
    """Only the first is read, so each step may rely on those before it."""
    claims = [observation for observation in observations if observation.commitment]
    yield from _changed_claims(claims)
    for observation in observations:
        if observation.breach:
            yield BREACHES.get(observation.breach, "the server broke the rules of the shuffle")
    yield from _broken_pledges(claims)
    yield from _skipped_cards(observations)
    rules = {observation.rules for observation in observations if observation.rules}
    if len(rules) > 1:
        yield "the table's rules changed while it was in play"
    if retired and rules:
        yield from _misdeals(rules.pop(), retired, observations)


def _changed_claims(claims: list[Observation]) -> Iterator[str]:
    if _differ(claim.commitment for claim in claims):
        yield "the server changed its commitment"
    if _differ(tuple((share.seat, share.pledge) for share in claim.shares) for claim in claims):
        yield "the server changed the pledges after it committed"
    if _differ(tuple(claim.shares) for claim in claims if claim.size or claim.seed):
        yield "the server changed the entropy after it shuffled"


def _broken_pledges(claims: list[Observation]) -> Iterator[str]:
    for claim in claims:
        if claim.seed and digest(claim.seed) != claim.commitment:
            yield "its seed is not the one that the server committed to"
        if len({share.seat for share in claim.shares}) < len(claim.shares):
            yield "one seat has two shares in its shuffle"
        for share in claim.shares:
            if share.entropy and digest(share.entropy) != share.pledge:
                yield f"seat {share.seat + 1}'s entropy is not what it pledged"
        if claim.entropy and digest(claim.entropy) not in (share.pledge for share in claim.shares):
            yield "your entropy is not among its pledges"


def _skipped_cards(observations: Sequence[Observation]) -> Iterator[str]:
    """Each round must begin where the last one ended, on whichever side of a drop it was seen."""
    starts = set()
    for observation in observations:
        if observation.round is not None:
            starts.add((observation.round, observation.position))
            if observation.finished:
                starts.add(
                    (observation.round + 1, observation.position + len(observation.cards.split()))
                )
    for (earlier, before), (later, after) in itertools.pairwise([(None, 0), *sorted(starts)]):
        if after < before or later == earlier:
            yield f"cards were skipped or dealt twice before round {later}"


def _misdeals(
    rules: Rules, retired: Observation, observations: Sequence[Observation]
) -> Iterator[str]:
    if not retired.commitment:
        yield "its seed came without a commitment"
    if len(retired.refills) > _MAX_REFILLS or _differ(retired.refills):
        yield "it was refilled in a way that no round could need"

    def order_with(refills: int) -> list[str]:
        shoe = Shoe(shares=retired.shares, refills=retired.refills[:refills], seed=retired.seed)
        return dealing_order(rules, shoe)

    orders = [order_with(refills) for refills in range(len(retired.refills) + 1)]
    order = orders[-1]
    size = len(new_cards(rules))
    if retired.dealt > len(order) or (retired.refills and retired.dealt <= len(orders[-2])):
        yield "it was not refilled just when it ran dry"
    for observation in observations:
        end = observation.position + len(observation.cards.split())
        if observation.size:
            refills = len(observation.refills)
            if observation.refills != retired.refills[:refills]:
                yield "the server changed the point at which it was refilled"
            if observation.size != len(orders[refills]):
                yield f"it has {len(orders[refills])} cards, and the server said {observation.size}"
        if max(end, observation.dealt) > retired.dealt:
            yield "more cards were dealt from it than the server admits"
        if observation.cards:
            if 100 * observation.position > rules.penetration * size:
                yield f"round {observation.round} was dealt from it after the shuffle was due"
            if end > size and observation.position != retired.refills[0]:
                yield "its refill left out other cards than those on the table"
            yield from _wrong_cards(observation, order[observation.position : end])


def _wrong_cards(observation: Observation, due: list[str]) -> Iterator[str]:
    unplaced: Counter[str] = Counter()
    for place, (seen, card) in enumerate(zip(observation.cards.split(), due, strict=True), 1):
        if seen == UNSEEN:
            unplaced[card] += 1
        elif seen != card:
            where = f"card {place} of round {observation.round}"
            yield f"{where} was {seen}, and should have been {card}"
    for card in Counter(observation.loose.split()) - unplaced:
        yield f"round {observation.round} had a {card} that was not due"


def _count_cards(observations: Sequence[Observation]) -> int:
    """A round may be seen more than once: across a drop, or by two consoles."""
    most: dict[int, int] = {}
    for observation in observations:
        cards = observation.cards.split() + observation.loose.split()
        seen = len(cards) - cards.count(UNSEEN)
        most[observation.position] = max(seen, most.get(observation.position, 0))
    return sum(most.values())


def _differ(values: Iterable[object]) -> bool:
    return len(set(values)) > 1
