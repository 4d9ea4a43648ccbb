import functools
import hashlib
import itertools
import json
import math
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from holecard_protocol import shuffle
from holecard_protocol.cards import DECK
from holecard_protocol.rules import Rules
from holecard_protocol.shuffle import dealing_order, digest, shuffled
from holecard_protocol.table import Share, Shoe

ROOT = Path(__file__).parents[2]
SEED = "00" * 32
ENTROPY = {0: "11" * 32, 3: "ab" * 32}


def by_the_manual(decks, spanish, seed, entropy_by_seat, refills):
    """A shoe's order as docs/internals/shuffle.md gives it, sharing no code with the product."""
    ranks = "A23456789JQK" if spanish else "A23456789TJQK"
    unshuffled = [rank + suit for _ in range(decks) for suit in "shdc" for rank in ranks]
    order = []
    for counter, start in enumerate([0, *refills]):
        cards = list(unshuffled)
        for card in order[start:]:
            if card in cards:
                cards.remove(card)
        cards = cards or list(unshuffled)
        key = b"holecard shoe 1" + counter.to_bytes(4, "big") + bytes.fromhex(seed)
        for seat in sorted(entropy_by_seat):
            key += bytes([seat]) + bytes.fromhex(entropy_by_seat[seat])
        output = iter(hashlib.shake_256(key).digest(4096))
        words = (256 * high + next(output) for high in output)
        for n in range(len(cards), 1, -1):
            word = next(word for word in words if word < 65536 - 65536 % n)
            cards[n - 1], cards[word % n] = cards[word % n], cards[n - 1]
        order += cards
    return order


def by_the_product(decks, spanish, seed, entropy_by_seat, refills):
    shares = [Share(seat, digest(entropy), entropy) for seat, entropy in entropy_by_seat.items()]
    shares.append(Share(5, SEED))  # pledged, and never revealed
    shoe = Shoe(shares=shares, refills=refills, seed=seed)
    return dealing_order(Rules(decks=decks, spanish_21=spanish), shoe)


@pytest.mark.parametrize("order", [by_the_product, by_the_manual])
def test_the_manuals_vectors(order):
    manual = (ROOT / "docs/internals/shuffle.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d) \| (yes|no) \| (.+) \| (.+) \| (\d+) \| `(.+)` \|$", manual, re.M)
    assert len(rows) == 7
    for decks, spanish, seats, refills, position, cards in rows:
        entropy = {int(seat): ENTROPY[int(seat)] for seat in re.findall(r"\d", seats)}
        starts = [int(start) for start in re.findall(r"\d+", refills)]
        dealt = order(int(decks), spanish == "yes", SEED, entropy, starts)
        assert dealt[int(position) :][:10] == cards.split()


def test_the_manual_and_the_product_agree():
    chance = random.Random(1)
    for _ in range(100):
        decks, seats = chance.randint(1, 8), chance.sample(range(5), chance.randint(0, 5))
        given = (
            decks,
            chance.random() < 0.5,
            chance.randbytes(32).hex(),
            {seat: chance.randbytes(32).hex() for seat in seats},
            [chance.randrange(48 * decks)] * chance.randint(0, 2),
        )
        assert by_the_product(*given) == by_the_manual(*given)


def test_the_manual_is_enough_to_check_a_hand_history():
    text = (ROOT / "tests" / "data" / "hands.jsonl").read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    deals = [line for line in lines if "seats" in line]
    assert len(deals) == 4
    for deal in deals:
        committed, *_, retired = (x for x in lines if x["shoe"] == deal["shoe"] and "record" in x)
        (pledged,), (share,) = committed["shares"], retired["shares"]
        hashes = [hashlib.sha256(bytes.fromhex(x)) for x in (retired["seed"], share["entropy"])]
        assert [x.hexdigest() for x in hashes] == [committed["commitment"], pledged["pledge"]]
        entropy, refills = {share["seat"]: committed["entropy"]}, retired.get("refills", [])
        order = by_the_manual(deal["rules"]["decks"], False, retired["seed"], entropy, refills)
        cards = deal["cards"].split()
        assert order[deal["position"] :][: len(cards)] == cards


def test_a_refill_holds_every_card_but_those_on_the_table():
    order = dealing_order(Rules(decks=1), Shoe(seed=SEED, refills=[40]))
    assert sorted(order[40:]) == sorted(DECK)


def test_a_word_that_would_favour_low_positions_is_passed_over(monkeypatch):
    """Its bias is too small for any sample to show, so the boundary is tested as it is."""

    def shuffled_after(*words):
        monkeypatch.setattr(shuffle, "_words", lambda _: itertools.chain(words, itertools.count()))
        return shuffled(Rules(decks=1), SEED, [])

    limit = 65536 - 65536 % 52
    assert shuffled_after(limit, 65535) == shuffled_after() != shuffled_after(limit - 1)


# Bias. Each score is a chi-square in standard deviations from its mean, and the seeds are fixed.

SHOES = 5000
TOO_FAR = 4


def score(counts, cells, freedom):
    """For tallies in which each shuffle adds one to every row, and one to every column."""
    expected = counts.total() / len(cells)
    chi_square = sum((counts[cell] - expected) ** 2 for cell in cells) / expected
    return abs(chi_square * 51 / 52 - freedom) / math.sqrt(2 * freedom)


def bias(order_for):
    """How unevenly the cards fall on the positions, and how unevenly they follow each other."""
    places, followers = Counter(), Counter()
    for number in range(SHOES):
        cards = order_for(number)
        places.update(enumerate(cards))
        followers.update(itertools.pairwise([*cards, cards[0]]))
    return max(
        score(places, list(itertools.product(range(52), DECK)), 51 * 51),
        score(followers, list(itertools.permutations(DECK, 2)), 50 * 51),
    )


def from_seed(number):
    return shuffled(Rules(decks=1), f"{number:064x}", [])


def from_entropy_alone(number):
    return shuffled(Rules(decks=1), SEED, [Share(0, SEED, f"{number:064x}")])


@pytest.mark.parametrize("order_for", [from_seed, from_entropy_alone])
def test_the_shuffle_shows_no_bias(order_for):
    assert bias(order_for) < TOO_FAR


def miswritten(choices, number):
    chance, cards = random.Random(number), list(DECK)
    for last in range(51, 0, -1):
        other = int(chance.random() * choices(last))
        cards[last], cards[other] = cards[other], cards[last]
    return cards


def rarely_stacked(number):
    cards = from_seed(number)
    if number % 20 == 0:
        cards.insert(3, cards.pop(cards.index("As")))  # the hole card
    return cards


@pytest.mark.parametrize(
    "order_for",
    [
        functools.partial(miswritten, lambda last: 52),
        functools.partial(miswritten, lambda last: last),
        rarely_stacked,
    ],
    ids=["swaps with any card", "never leaves a card in place", "stacks one shoe in twenty"],
)
def test_a_planted_bias_is_found(order_for):
    assert bias(order_for) > TOO_FAR
