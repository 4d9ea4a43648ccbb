"""A slow and plain way to the same returns: deal the hole card, then try every card after it."""

import functools
from collections import defaultdict


def total(cards):
    points = sum(cards)
    return points + 10 if 1 in cards and points <= 11 else points


@functools.cache
def draws(shoe):
    size = sum(shoe)
    return [
        (index + 1, count / size, (*shoe[:index], count - 1, *shoe[index + 1 :]))
        for index, count in enumerate(shoe)
        if count
    ]


def shoe_without(rules, cards):
    tens = 12 if rules.spanish_21 else 16
    return tuple((tens if v == 10 else 4) * rules.decks - cards.count(v) for v in range(1, 11))


@functools.cache
def dealer_ends(cards, shoe, hits_soft_17, cheats):
    points = total(cards)
    if points > 17 or (points == 17 and not (hits_soft_17 and sum(cards) == 7)):
        return {points: 1.0}
    ends = defaultdict(float)
    for card, chance, left in draws(shoe):
        is_discarded = cheats and total((*cards, card)) > 21
        for taken, again, rest in draws(left) if is_discarded else [(card, 1, left)]:
            hand = tuple(sorted((*cards, taken)))
            for end, p in dealer_ends(hand, rest, hits_soft_17, cheats).items():
                ends[end] += chance * again * p
    return ends


def settle(rules, cards, dealer, shoe, doubled):
    points, natural = total(cards), total(dealer) == 21
    is_triple = sorted(cards) in ([6, 7, 8], [7, 7, 7])
    if points > 21:
        return -1
    if rules.spanish_21 and points == 21:
        assert not is_triple, "suits are beyond this model"
        return 1 if doubled or len(cards) < 5 else {5: 1.5, 6: 2}.get(len(cards), 3)
    if natural:
        return -1
    if rules.bonus_hands and (is_triple or (points == 21 and len(cards) == 6)):
        return 1.5
    if len(cards) == rules.charlie:
        return 1
    ends = dealer_ends(
        dealer, shoe, rules.dealer_hits_soft_17, rules.second_chances and points >= 17
    )
    return sum(p * (1 if end > 21 else (points > end) - (points < end)) for end, p in ends.items())


def returns(rules, cards, up):
    """What standing, hitting and doubling return on an unsplit hand that is no natural."""
    peeks = {1: rules.peek_on_ace, 10: rules.peek_on_ten}.get(up)

    def holes(hand):
        found = [
            ((up, hole), chance, left)
            for hole, chance, left in draws(shoe_without(rules, (*hand, up)))
            if not (peeks and total((up, hole)) == 21)
        ]
        scale = sum(chance for _, chance, _ in found)
        return [(dealer, chance / scale, left) for dealer, chance, left in found]

    def stand(hand, doubled=False):
        return sum(
            p * settle(rules, hand, dealer, left, doubled) for dealer, p, left in holes(hand)
        )

    def next_hands(hand):
        chances = defaultdict(float)
        for _, p, left in holes(hand):
            for card, q, _ in draws(left):
                chances[tuple(sorted((*hand, card)))] += p * q
        return chances.items()

    def after_doubling(hand):
        kept = 2 * stand(hand, doubled=True)
        return max(kept, -1) if rules.spanish_21 and total(hand) < 21 else kept

    @functools.cache
    def moves(hand):
        found = {"stand": stand(hand)}
        if total(hand) < 21 and len(hand) != rules.charlie:
            found["hit"] = sum(p * max(moves(more).values()) for more, p in next_hands(hand))
            if len(hand) == 2 or rules.spanish_21:
                found["double"] = sum(p * after_doubling(more) for more, p in next_hands(hand))
        return found

    return moves(tuple(cards))
