"""The order of a shoe, from its seed and the players' entropy. See docs/internals/shuffle.md."""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterator, Sequence

from holecard_protocol.cards import DECK, Card
from holecard_protocol.rules import Rules
from holecard_protocol.table import Share, Shoe

SECRET_BYTES = 32
_DOMAIN = b"holecard shoe 1"
_SPANISH_DECK = tuple(card for card in DECK if card[0] != "T")


def digest(secret: str) -> str:
    """The hash that commits to a seed, or pledges entropy. Both are in hex."""
    return hashlib.sha256(bytes.fromhex(secret)).hexdigest()


def new_cards(rules: Rules) -> list[Card]:
    """A shoe before its shuffle."""
    return list(_SPANISH_DECK if rules.spanish_21 else DECK) * rules.decks


def shuffled(
    rules: Rules,
    seed: str,
    shares: Sequence[Share],
    counter: int = 0,
    on_table: Sequence[Card] = (),
) -> list[Card]:
    """A shoe in dealing order. One that ran dry goes on with the next `counter`."""
    cards = _without(new_cards(rules), on_table) or new_cards(rules)
    key = _DOMAIN + counter.to_bytes(4) + bytes.fromhex(seed)
    for share in sorted(shares, key=lambda share: share.seat):
        if share.entropy:
            key += bytes([share.seat]) + bytes.fromhex(share.entropy)
    last = len(cards) - 1
    for word in _words(key):
        if last == 0:
            break
        # Words beyond the last whole multiple would favour the low positions.
        if word < 65536 - 65536 % (last + 1):
            other = word % (last + 1)
            cards[last], cards[other] = cards[other], cards[last]
            last -= 1
    return cards


def dealing_order(rules: Rules, shoe: Shoe) -> list[Card]:
    """Every card of a retired shoe, refills included."""
    if shoe.seed is None:
        raise ValueError(f"The seed of shoe {shoe.number} has not been revealed.")
    cards = shuffled(rules, shoe.seed, shoe.shares)
    for counter, start in enumerate(shoe.refills, 1):
        cards += shuffled(rules, shoe.seed, shoe.shares, counter, cards[start:])
    return cards


def _without(cards: list[Card], taken: Sequence[Card]) -> list[Card]:
    for card, copies in Counter(taken).items():
        for _ in range(min(copies, cards.count(card))):
            cards.remove(card)
    return cards


def _words(key: bytes) -> Iterator[int]:
    stream = hashlib.shake_256(key)
    read = 0
    while True:
        yield from struct.unpack_from(">512H", stream.digest(read + 1024), read)
        read += 1024
