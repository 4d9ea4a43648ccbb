"""`kick`, `ban` and `mute`, and lifting the last two."""

import itertools
import re

from holecard_common.typed.numerals import looks_like_time
from holecard_common.typed.options import QUOTES
from holecard_protocol.errors import Refusal
from holecard_protocol.requests import Admin
from holecard_protocol.text import REASON_CHARS, clean, name_key, player_name
from holecard_protocol.tournament import tournament_of
from holecard_server.actor.context import Context
from holecard_server.lobby.messages import Order
from holecard_server.lobby.peers import Peers
from holecard_server.net.bans import Bans, for_how_long, parse_network, with_reason
from holecard_server.operator.status import Status
from holecard_server.storage.interface import Account, Ban, BanKind, Target

_AROUND_A_NAME = f"@:;.!?()<>[]{QUOTES}"  # what comes with one that is copied from the chat
_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


class Moderation:
    def __init__(self, context: Context, bans: Bans, peers: Peers, status: Status) -> None:
        self._store = context.journal.store
        self._wall_clock = context.wall_clock
        self._bans = bans
        self._peers = peers
        self._status = status

    async def kick(self, request: Admin) -> str:
        account = await self._someone(request)
        why = with_reason("The operator has removed you.", _reason(request))
        code = await self._status.table_of(account.id)
        if not code and not self._store.node:
            raise Refusal("not_at_table", f"{account.name} is not at a table.")
        await self._peers.order(Order("eject", account.id, why))
        if not code:  # only their own node knows of a spectator
            return f"{account.name} has no seat, and is removed from any table that they watch."

        async def has_gone() -> bool:
            place = await self._status.table_of(account.id)
            return not place or place not in (code, tournament_of(code))

        await self._status.until_saved(has_gone, self._peers)
        return f"{account.name} is removed from {code}."

    async def mute(self, request: Admin) -> str:
        account = await self._someone(request)
        mute = await self._impose("mute", account.key, request)
        await self._peers.order(Order("mute", account.id, self._bans.sentence(mute)))
        return f"{account.name} is muted{for_how_long(request.for_s)}."

    async def ban(self, request: Admin) -> str:
        term = for_how_long(request.for_s)
        if request.address:
            ban = await self._impose("address", _network(request.argument), request)
            return f"The address {ban.value} is banned{term}."
        account = await self._holder(request)
        key = account.key if account else name_key(player_name(request.argument))
        if not account and not self._bans.get(Target("name", key)):
            await self._check_no_stray_words(key)
        ban = await self._impose("name", key, request)
        if not account:
            return f"Nobody has the name {key}. It is banned{term} anyway, so nobody can take it."
        # The lobby knows the name of a seat's holder only if it has seen them connected.
        await self._peers.order(Order("eject", account.id, self._bans.sentence(ban)))
        return f"The name {key} is banned{term}."

    async def lift(self, request: Admin) -> str:
        muted = request.command == "unmute"
        kind: BanKind = "mute" if muted else "address" if request.address else "name"
        what = "address" if kind == "address" else "name"
        done = "muted" if muted else "banned"
        value = _network(request.argument) if kind == "address" else name_key(request.argument)
        ban = self._bans.get(Target(kind, value))
        if not ban:
            if kind != "address":
                await self._holder(request)  # to catch an address
            raise Refusal("not_now", f"The {what} {value:.60} is not {done}.")
        await self._store.set_ban(ban, False)
        await self._peers.ban_changed(ban.target)
        if muted and (account := await self._store.account(ban.value, self._wall_clock())):
            await self._peers.order(Order("unmute", account.id, "The operator has unmuted you."))
        return f"The {what} {ban.value:.60} is un{done}."

    async def unquote(self, target: str) -> str:
        """Without a pair of quotes around it, unless they are part of a name that is known."""
        if len(target) < 3 or target[0] not in QUOTES or target[-1] not in QUOTES:
            return target
        key = name_key(target)
        barred = self._bans.get(Target("name", key)) or self._bans.get(Target("mute", key))
        known = barred or await self._store.account(key, self._wall_clock())
        return target if known else target[1:-1]

    async def _impose(self, kind: BanKind, value: str, request: Admin) -> Ban:
        until = request.for_s and self._wall_clock() + request.for_s
        ban = Ban(kind, value, until, _reason(request))
        await self._store.set_ban(ban, True)
        await self._peers.ban_changed(ban.target)
        return ban

    async def _holder(self, request: Admin) -> Account | None:
        """Whoever has the name. One that nobody has, and that reads as an address, is a slip."""
        key = name_key(request.argument)
        account = await self._store.account(key, self._wall_clock())
        if not account and _read_network(key):
            by_name = request.command in ("kick", "mute", "unmute")
            advice = "`admin players` shows who is there" if by_name else "Add --address"
            raise Refusal("bad_message", f"{key:.60} is an address, not a name. {advice}.")
        return account

    async def _check_no_stray_words(self, key: str) -> None:
        """A name that nobody has may be banned, so `Mallory 30m` would pass for one."""
        words = key.replace(",", " ").split()
        for start, end in itertools.combinations(range(len(words) + 1), 2):
            part = " ".join(words[start:end])
            for name in dict.fromkeys([part, part.strip(_AROUND_A_NAME)]):
                account = await self._store.account(name, self._wall_clock())
                if account or self._bans.get(Target("name", name)):
                    raise Refusal(
                        "no_such_player",
                        f"Nobody has the name {key}, so nothing is banned. Did you mean {name}? "
                        "A time goes after --for, and a reason after --reason.",
                    )
            if start and looks_like_time(part):
                raise Refusal(
                    "no_such_player",
                    f"Nobody has the name {key}, so nothing is banned. A time goes after --for.",
                )

    async def _someone(self, request: Admin) -> Account:
        if account := await self._holder(request):
            return account
        raise Refusal("no_such_player", f"Nobody has the name {clean(request.argument):.60}.")


def _reason(request: Admin) -> str:
    reason = clean(request.reason)
    if len(reason) > REASON_CHARS:
        raise Refusal("bad_message", f"A reason may have at most {REASON_CHARS} characters.")
    return reason


def _network(text: str) -> str:
    if network := _read_network(clean(text)):
        return network
    raise Refusal("bad_message", f"{clean(text):.60} is not an IP address or a network.")


def _read_network(text: str) -> str | None:
    """An address that was copied from a log may have its port with it."""
    if match := _WITH_PORT.fullmatch(text):
        text = match[1] or match[2]
    try:
        network = parse_network(text)
    except ValueError:
        return None
    if network.version == 6 and "/" not in text:  # whoever has it has the rest of its /64
        return str(network.supernet(new_prefix=64))
    return str(network)
