import numpy as np
import pytest

from holecard_client.odds.shoe import read_seen


@pytest.mark.parametrize(
    ("cards", "spellings"),
    [
        ("5 5 K A", ["5 5 K A", "55KA", "55ka", "5,5;K/A", "2x5 KA", "['5', '5', 'K', 'A']"]),
        ("As Kd", ["AsKd", "ASKD", "A♠K♦", "A♠\ufe0fK♦\ufe0f", ["AsKd"]]),
        ("5 5 5 5", ["4x5", "4 X 5", "4×5", "4*5", [5] * 4, np.array([5] * 4)]),
        ("K K K 2", ["3xK 2", "Kx3 2"]),
        ("T T A Th", ["1010A10h", "2x10 ATh"]),
        ("", ["", None, [], "0x5"]),
    ],
)
def test_cards_as_people_write_them(cards, spellings):
    assert [read_seen(each) for each in spellings] == [cards.split()] * len(spellings)


@pytest.mark.parametrize("text", ["11", "5K1", "2-6", "jack", "4x", "4x5K", "KxK", "5ss", "4x52x6"])
def test_what_is_not_surely_cards_is_refused(text):
    with pytest.raises(ValueError, match="is not a card"):
        read_seen(text)


def test_counts_cannot_fill_the_memory():
    with pytest.raises(ValueError, match="10,000 cards"):
        read_seen("999x5 " * 100_000)
