import random
from types import SimpleNamespace

import pytest
from prompt_toolkit.input import vt100_parser
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from holecard_client.ssh.keyboard import Keyboard
from tests.e2e.terminal import pasted


@pytest.fixture
async def keyboard(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr("holecard_client.ssh.budget.monotonic", lambda: now[0])
    met = set()
    keyboard = Keyboard(SimpleNamespace(ssh_paste_chars=100, ssh_keys_per_s=10), met.add)
    keyboard.now = now
    keyboard.met = met
    return keyboard


def read_all(keyboard):
    keys = []
    while more := keyboard.read_keys() or keyboard.flush_keys():
        keys += more
    return [(key.key, key.data) for key in keys]


@pytest.mark.parametrize("piece", [1, 7, 64, 8192])
async def test_a_long_paste_is_cut_however_it_arrives_and_the_next_key_is_kept(keyboard, piece):
    text = pasted("0123456789" * 2000) + "\x1b[A"
    for start in range(0, len(text), piece):
        keyboard.feed(text[start : start + piece])
    assert read_all(keyboard) == [(Keys.BracketedPaste, "0123456789" * 10), (Keys.Up, "\x1b[A")]
    assert keyboard.met == {"ssh_paste_chars"}


async def test_keys_past_the_rate_are_lost_and_later_ones_are_not(keyboard):
    keyboard.feed("x" * 10_000)
    assert len(read_all(keyboard)) == 100 and keyboard.met == {"ssh_keys_per_s"}
    keyboard.now[0] += 0.55
    keyboard.feed("y" * 50)
    assert read_all(keyboard) == [("y", "y")] * 5


async def test_many_small_pastes_are_limited_too(keyboard):
    keyboard.feed(pasted("x") * 10_000)
    assert len(read_all(keyboard)) == 5


async def test_endless_escape_sequences_take_bounded_memory(keyboard):
    digits = random.Random(1)
    for _ in range(250):
        keyboard.now[0] += 60
        keyboard.feed("\x1b[" + "".join(digits.choices("0123456789", k=62)))
        keyboard.feed("1" * 1000)
        read_all(keyboard)
    cache = vt100_parser._IS_PREFIX_OF_LONGER_MATCH_CACHE
    assert len(cache) <= 10_000 and max(map(len, cache), default=0) <= 128


async def test_unread_keys_are_not_left_for_another_visitor(keyboard):
    with keyboard.attach(lambda: None):
        store_typeahead(keyboard, [KeyPress("s")])
    assert get_typeahead(keyboard) == []
