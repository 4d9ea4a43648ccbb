"""A name belongs to whoever holds its token or ssh key, until it has gone unused for too long."""

import hashlib
import hmac
from collections.abc import Callable, Iterable

from holecard_common.guest_codes import new_guest_code, read_guest_code
from holecard_common.ssh import Voucher, read_voucher
from holecard_protocol.errors import Refusal
from holecard_protocol.requests import Hello
from holecard_protocol.text import name_key, player_name
from holecard_server.actor.context import Context
from holecard_server.names.lookalikes import Lookalikes
from holecard_server.net.admission import Origin
from holecard_server.net.bans import Bans
from holecard_server.storage.interface import Account, Skeletons, Target, ssh_key_hash

_FILLED_AT_ONCE = 500


def hashed(secret: str) -> bytes:
    """Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


def matches(given: str | None, secret: str) -> bool:
    return hmac.compare_digest(hashed(given or ""), hashed(secret))


def _taken(name: str) -> Refusal:
    message = f"The name {name}, or one that looks like it, is taken on this server."
    return Refusal("name_taken", message)


class Names:
    def __init__(self, context: Context, lookalikes: Lookalikes | None) -> None:
        self._context = context
        self._store = context.journal.store
        self._lookalikes = lookalikes
        self._renewed: dict[str, Account] = {}  # and not yet saved

    async def come_back(
        self, hello: Hello, token: str, origin: Origin, ssh_key: bytes | None
    ) -> tuple[Account, str]:
        """The token's account. It may have been renamed, so any free name may be asked for.

        With `ssh_key`, that key holds the name from now on, and there is no token.
        """
        if code := read_guest_code(token):
            origin.check_guess("guest code")
            token = code
        now = self._context.wall_clock()
        account = None if code else await self._store.account(name_key(hello.name), now)
        account = account or await self._store.account_of_token(hashed(token), now)
        if not account and code:
            origin.guessed_wrong("guest code")
            raise Refusal("bad_token", "That code is mistyped, or has expired.")
        if not account or not hmac.compare_digest(account.token_hash, hashed(token)):
            whose = f"The token for {player_name(hello.name)}" if hello.name else "That token"
            raise Refusal("bad_token", f"{whose} is unknown or has expired.")
        self.came_back(account)
        if not ssh_key:
            return account, token
        if account.kind == "temporary":
            account.kind = "guest"
        await self._store.set_token(account.id, ssh_key_hash(ssh_key))
        return account, ""

    async def take(
        self, name: str, hello: Hello, origin: Origin, ssh_key: bytes | None
    ) -> tuple[Account, str]:
        """A new account, and its token: none with `ssh_key`, and a short one for an ssh guest."""
        key = name_key(name)
        now = self._context.wall_clock()
        if await self._store.account(key, now):
            raise Refusal("name_taken", f"The name {name} is taken on this server.")
        skeletons = self._skeletons_unless_reserved(name)
        origin.take_name()
        if ssh_key:
            token, proof = "", ssh_key_hash(ssh_key)
        else:
            token = new_guest_code(self._context.random) if hello.voucher else self._new_token()
            proof = hashed(token)
        player_id = self._context.random(8).hex()
        expires_at = now + self._context.limits.guest_name_s
        account = Account(player_id, name, key, proof, "guest", expires_at)
        if hello.temporary:
            account.kind = "temporary"
        if not await self._store.add_account(account, now, skeletons):
            raise _taken(name)
        return account, token

    async def rename(self, account: Account, wanted: str, origin: Origin, bans: Bans) -> str:
        """Saves the new name, and returns it. All else that is kept of a player goes by their id.

        But bans and mutes go by name, so nobody may change into a ban, or out of a mute.
        """
        name = player_name(wanted)
        if name == account.name:  # as when the request is sent again
            return name
        key = name_key(name)
        bans.check_chat(account.key)
        if bans.get(Target("name", key)):
            raise _taken(name)
        skeletons = self._skeletons_unless_reserved(name)
        origin.take_name()
        now = self._context.wall_clock()
        if not await self._store.rename_account(account.id, name, key, now, skeletons):
            raise _taken(name)
        return name

    async def fill_in_skeletons(self) -> None:
        """A migration that SQL cannot do. It runs before anyone is let in."""
        if not self._lookalikes:
            return
        while names := await self._store.names_without_skeletons(_FILLED_AT_ONCE):
            skeletons = {player: self._lookalikes.skeletons(name) for player, name in names.items()}
            await self._store.set_skeletons(skeletons)

    def _skeletons_unless_reserved(self, name: str) -> Skeletons | None:
        if not self._lookalikes:
            return None
        if read_guest_code(name) == name.upper():
            raise Refusal("bad_name", "That looks like a guest's code, which must stay secret.")
        skeletons = self._lookalikes.skeletons(name)
        if not skeletons.exact:
            raise Refusal("bad_name", "A name must start with something that shows.")
        if self._lookalikes.is_reserved(skeletons):
            message = f"The name {name} could pass for the dealer, the operator, a bot or a label."
            raise Refusal("name_taken", message)
        return skeletons

    def came_back(self, account: Account) -> None:
        account.kind = self._renewed.get(account.id, account).kind  # the store may lag
        self.renew(account)

    def read_voucher(self, text: str) -> Voucher:
        voucher = read_voucher(text, self._store.secret, self._context.wall_clock())
        if not voucher:
            raise Refusal("bad_message", "That voucher is not from this server's ssh door.")
        return voucher

    async def held_by_ssh_key(
        self, ssh_key: bytes, check_bans: Callable[[str], None]
    ) -> Account | None:
        """A ban on the key's name outlasts the name, or waiting would be a way round it."""
        account = await self._store.account_of_ssh_key(ssh_key_hash(ssh_key))
        if not account:
            return None
        check_bans(account.key)
        if account.expires_at > self._context.wall_clock():
            return account
        await self._store.set_token(account.id, hashed(self._new_token()))  # frees the key
        return None

    async def reissue(self, name: str) -> tuple[Account, str]:
        """Give the name a fresh token, in place of its old one."""
        account = await self._store.account(name_key(name), self._context.wall_clock())
        if account is None:
            message = "Nobody holds that name. It is free to take, unless it looks like another."
            raise Refusal("no_such_player", message)
        token = self._new_token()
        await self._store.set_token(account.id, hashed(token))
        return account, token

    def sat_down(self, account: Account) -> None:
        if account.kind == "guest":
            account.kind = "regular"
            self.renew(account)

    def renew(self, account: Account) -> None:
        account.expires_at = self._context.wall_clock() + self._lifetime_s(account)
        self._renewed[account.id] = account

    def renew_ageing(self, online: Iterable[Account]) -> None:
        now = self._context.wall_clock()
        for account in online:
            if account.expires_at - now < 0.75 * self._lifetime_s(account):
                self.renew(account)

    async def save_renewals(self) -> None:
        renewed = self._renewed
        self._renewed = {}
        try:
            if renewed:
                await self._store.renew_accounts(list(renewed.values()))
        except BaseException:
            self._renewed = renewed | self._renewed
            raise

    def _lifetime_s(self, account: Account) -> float:
        limits = self._context.limits
        if account.kind != "regular":
            return limits.guest_name_s
        return max(limits.name_s, limits.results_s)  # or its results would be a stranger's

    def _new_token(self) -> str:
        return self._context.random(16).hex()
