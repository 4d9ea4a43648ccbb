"""A name belongs to whoever holds its token or ssh key, until it has gone unused for too long."""

import hashlib
import hmac
from collections.abc import Callable, Iterable

from holecard_common.ssh import Voucher, read_voucher
from holecard_protocol.errors import Refusal
from holecard_protocol.requests import Hello
from holecard_protocol.text import name_key
from holecard_server.actor.context import Context
from holecard_server.names.lookalikes import Lookalikes
from holecard_server.net.admission import Origin
from holecard_server.net.bans import for_how_long
from holecard_server.storage.interface import Account, Skeletons, ssh_key_hash

_FILLED_AT_ONCE = 500


def hashed(secret: str) -> bytes:
    """Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


def matches(given: str | None, secret: str) -> bool:
    return hmac.compare_digest(hashed(given or ""), hashed(secret))


class Names:
    def __init__(self, context: Context, lookalikes: Lookalikes | None) -> None:
        self._context = context
        self._store = context.journal.store
        self._lookalikes = lookalikes
        self._renewed: dict[str, Account] = {}  # and not yet saved

    async def sign_in(
        self, name: str, hello: Hello, origin: Origin, ssh_key: bytes | None
    ) -> tuple[Account, str]:
        """The account, and its token. With `ssh_key`, the key holds the name, and there is none."""
        key = name_key(name)
        now = self._context.wall_clock()
        account = await self._store.account(key, now)
        if hello.token:
            if not account or not hmac.compare_digest(account.token_hash, hashed(hello.token)):
                raise Refusal("bad_token", f"The token for {name} is unknown or has expired.")
            self.came_back(account)
            if not ssh_key or hello.temporary:  # a guest's key is not worth a token
                return account, hello.token
            if account.kind == "temporary":  # a guest who has made a key keeps the name like anyone
                account.kind = "guest"
            await self._store.set_token(account.id, ssh_key_hash(ssh_key))
            return account, ""
        if account and account.kind == "temporary" and ssh_key:
            kept = for_how_long(self._context.limits.guest_name_s)
            raise Refusal("name_taken", f"A guest keeps the name {name}{kept} after they go.")
        if account:
            raise Refusal("name_taken", f"The name {name} is taken on this server.")
        skeletons = self._skeletons_unless_reserved(name)
        origin.take_name()
        token = "" if ssh_key else self._new_token()
        proof = ssh_key_hash(ssh_key) if ssh_key else hashed(token)
        player_id = self._context.random(8).hex()
        expires_at = now + self._context.limits.guest_name_s
        account = Account(player_id, name, key, proof, "guest", expires_at)
        if hello.temporary:
            account.kind = "temporary"
        if not await self._store.add_account(account, now, skeletons):
            message = f"The name {name}, or one that looks like it, is taken on this server."
            raise Refusal("name_taken", message)
        return account, token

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
        skeletons = self._lookalikes.skeletons(name)
        if self._lookalikes.is_reserved(skeletons):
            message = f"The name {name} could pass for the dealer, the server or a house bot."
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

    async def ssh_key_holds_a_name(self, ssh_key: bytes) -> bool:
        return await self._store.account_of_ssh_key(ssh_key_hash(ssh_key)) is not None

    async def other_ssh_key_holds(self, name: str, ssh_key: bytes) -> bool:
        account = await self._store.account(name_key(name), self._context.wall_clock())
        if not account or account.kind == "temporary":  # a guest's key is in nobody's agent
            return False
        proof = account.token_hash  # a key's hash is longer than a token's
        return len(proof) > len(hashed("")) and proof != ssh_key_hash(ssh_key)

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
        return limits.name_s if account.kind == "regular" else limits.guest_name_s

    def _new_token(self) -> str:
        return self._context.random(16).hex()
