"""The bans and mutes in force. Looking one up costs the same however many there are."""

import bisect
import heapq
import ipaddress
import math
from collections import Counter
from collections.abc import Callable, Iterable

from holecard_protocol.errors import Refusal
from holecard_protocol.text import NAME_CHARS, name_key
from holecard_server.storage.interface import Ban, Store, Target, damaged

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address
IpNetwork = ipaddress.IPv4Network | ipaddress.IPv6Network

_MAPPED = ipaddress.IPv6Network("::ffff:0:0/96")
_LONGEST_KEY = 18 * NAME_CHARS  # NFKC makes one character into 18 at most
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


class Bans:
    """Only the lobby changes it. A ban that has run out is gone by the time that anyone looks."""

    def __init__(self, wall_clock: Callable[[], float]) -> None:
        self._wall_clock = wall_clock
        self._bans: dict[Target, Ban] = {}
        self._sorted: dict[bool, list[Target]] = {False: [], True: []}  # by whether they are mutes
        self._endings: list[tuple[float, Target]] = []  # a heap
        # An address is looked up once for each length of prefix in use, of which there are few.
        self._networks: dict[tuple[int, int, int], list[Target]] = {}  # by `_prefix`
        self._lengths: Counter[tuple[int, int]] = Counter()  # by IP version and length

    def replace(self, bans: Iterable[Ban]) -> None:
        wanted = {ban.target: ban for ban in bans}
        for target in self._bans.keys() - wanted.keys():
            self.remove(target)
        for target, ban in wanted.items():
            if self._bans.get(target) != ban:
                self.put(ban)

    def put(self, ban: Ban) -> None:
        target = ban.target
        self.remove(target)
        self._bans[target] = ban
        bisect.insort(self._sorted[ban.kind == "mute"], target)
        if ban.until is not None:
            heapq.heappush(self._endings, (ban.until, target))
        if ban.kind == "address":
            prefix = _prefix_of(ban.value)
            self._networks.setdefault(prefix, []).append(target)
            self._lengths[prefix[:2]] += 1

    def remove(self, target: Target) -> None:
        if not self._bans.pop(target, None):
            return
        listed = self._sorted[target.kind == "mute"]
        del listed[bisect.bisect_left(listed, target)]
        if target.kind == "address":
            prefix = _prefix_of(target.value)
            self._networks[prefix].remove(target)
            if not self._networks[prefix]:
                del self._networks[prefix]
            self._lengths -= Counter([prefix[:2]])

    def get(self, target: Target) -> Ban | None:
        self._drop_ended()
        return self._bans.get(target)

    def page(self, start: int, stop: int | None, *, mutes: bool) -> tuple[list[Ban], int]:
        """Some of them, in order, and how many there are."""
        self._drop_ended()
        listed = self._sorted[mutes]
        return [self._bans[target] for target in listed[start:stop]], len(listed)

    def refusal(self, host: str, name_key: str) -> Refusal | None:
        """Why this player may not come in. Of several bans, they are told of the longest."""
        self._drop_ended()
        targets = [Target("name", name_key)]
        if self._lengths:
            address = parse_host(host)
            for version, length in self._lengths:
                if version == address.version:
                    targets += self._networks.get(_prefix(address, length), ())
        if bans := [self._bans[target] for target in targets if target in self._bans]:
            longest = max(bans, key=lambda ban: ban.until or math.inf)
            return Refusal("banned", self.sentence(longest))
        return None

    def check_chat(self, name_key: str) -> None:
        if mute := self.get(Target("mute", name_key)):
            raise Refusal("muted", self.sentence(mute))

    def sentence(self, ban: Ban) -> str:
        """What the player is told."""
        muted = ban.kind == "mute"
        what = "The operator has muted you" if muted else "You are banned from this server"
        left_s = ban.until and ban.until - self._wall_clock()
        return with_reason(f"{what}{for_how_long(left_s)}.", ban.reason)

    def _drop_ended(self) -> None:
        while self._endings and self._endings[0][0] <= self._wall_clock():
            until, target = heapq.heappop(self._endings)
            if target in self._bans and self._bans[target].until == until:  # or it was given anew
                self.remove(target)


async def read_bans(store: Store) -> list[Ban]:
    """Those that an older release spelled another way are migrated. Raises `StartupError`."""
    bans = {ban.target: ban for ban in await store.bans()}
    for old in list(bans.values()):
        try:
            value = str(parse_network(old.value)) if old.kind == "address" else name_key(old.value)
        except ValueError:
            raise damaged(store, "a ban") from None
        new = old._replace(value=value)
        is_possible = 0 < len(value) <= _LONGEST_KEY  # the first release stored any text at all
        if new == old and is_possible:
            continue
        twin = bans.get(new.target)
        if is_possible and (not twin or (twin.until or math.inf) < (new.until or math.inf)):
            await store.set_ban(new, True)
            bans[new.target] = new
        await store.set_ban(bans.pop(old.target), False)
    return list(bans.values())


def with_reason(sentence: str, reason: str) -> str:
    return f"{sentence} Reason: {reason}" if reason else sentence


def for_how_long(seconds: float | None) -> str:
    """In at most two units, rounded up, so that nobody is told to come back too soon."""
    if seconds is None:
        return ""
    step = 3600 if seconds > 86400 else 60 if seconds > 60 else 1
    left = max(math.ceil(round(seconds, 3) / step), 1) * step
    parts = []
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count:,} {unit}{'' if count == 1 else 's'}")
    return " for " + " and ".join(parts)


def parse_host(host: str) -> IpAddress:
    address = ipaddress.ip_address(host.partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address


def parse_network(text: str) -> IpNetwork:
    """In the form that `parse_host` gives its addresses. Raises `ValueError`."""
    network = ipaddress.ip_network(text, strict=False)
    if isinstance(network, ipaddress.IPv4Network):
        return network
    length = network.prefixlen - (_MAPPED.prefixlen if network.subnet_of(_MAPPED) else 0)
    return ipaddress.ip_network((parse_host(str(network.network_address)), length))


def _prefix(address: IpAddress, length: int) -> tuple[int, int, int]:
    return address.version, length, int(address) >> (address.max_prefixlen - length)


def _prefix_of(text: str) -> tuple[int, int, int]:
    network = parse_network(text)
    return _prefix(network.network_address, network.prefixlen)
