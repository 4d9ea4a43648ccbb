"""Looking up bans."""

import ipaddress
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holecard_server.net.bans import Bans, for_how_long
from holecard_server.storage.interface import Ban

addresses = st.builds(
    lambda kind, high, low: kind(high << (kind(0).max_prefixlen - 2) | low),
    st.sampled_from([ipaddress.IPv4Address, ipaddress.IPv6Address]),
    st.integers(0, 3),
    st.integers(0, 7),
)
networks = st.builds(
    lambda address, bits: ipaddress.ip_network((address, address.max_prefixlen - bits), False),
    addresses,
    st.sampled_from([0, 1, 2, 31, 32]),
)


@given(st.lists(st.tuples(networks, st.booleans()), max_size=12), addresses)
def test_an_address_is_banned_if_a_banned_network_has_it(changes, address):
    bans = Bans(lambda: 0)
    for network, banned in changes:
        ban = Ban("address", str(network))
        bans.put(ban) if banned else bans.remove(ban.target)
    expected = any(banned and address in network for network, banned in dict(changes).items())
    assert bool(bans.refusal(str(address), "ana")) == expected


def test_a_ban_that_is_given_again_has_its_new_end():
    now = 0
    bans = Bans(lambda: now)
    bans.replace([Ban("name", "ana", 10), Ban("name", "ben"), Ban("address", "::1/128", 30, "B")])
    bans.put(Ban("name", "ana", 25, "A"))
    bans.put(Ban("name", "ben", 10))
    now = 20
    assert not bans.refusal("127.0.0.1", "ben")
    assert bans.refusal("127.0.0.1", "ana").message.endswith("for 5 seconds. Reason: A")
    assert bans.refusal("::1", "ana").message.endswith("for 10 seconds. Reason: B")


def test_a_look_or_a_page_makes_no_more_calls_among_more_bans():
    def calls(count):
        bans = Bans(lambda: 0)
        bans.replace(Ban("address", f"10.{n // 256}.{n % 256}.0/24", 99) for n in range(count))
        made = []
        sys.setprofile(lambda *_: made.append(1))
        try:
            bans.refusal("203.0.113.9", "ana")
            bans.page(0, 10, mutes=False)
        finally:
            sys.setprofile(None)
        return len(made)

    assert calls(2000) <= calls(20)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.2, "1 second"),
        (60, "1 minute"),
        (61, "2 minutes"),
        (7199.5, "2 hours"),
        (86400, "1 day"),
        (86401, "1 day and 1 hour"),
    ],
)
def test_time_left_is_rounded_up(seconds, words):
    assert for_how_long(seconds) == f" for {words}"
