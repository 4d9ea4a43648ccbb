"""A name belongs to whoever holds its token, until it has gone unused for too long."""

import hashlib
import hmac
from collections.abc import Iterable

from holecard_protocol.errors import Refusal
from holecard_protocol.requests import Hello
from holecard_protocol.text import name_key
from holecard_server.context import Context
from holecard_server.net.admission import Origin
from holecard_server.storage.interface import Account


def hashed(secret: str) -> bytes:
    """Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


def matches(given: str | None, secret: str) -> bool:
    return hmac.compare_digest(hashed(given or ""), hashed(secret))


class Names:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.journal.store
        self._renewed: dict[str, Account] = {}  # and not yet saved

    async def sign_in(self, name: str, hello: Hello, origin: Origin) -> tuple[Account, str]:
        key = name_key(name)
        now = self._context.wall_clock()
        account = await self._store.account(key, now)
        if hello.token:
            if not account or not hmac.compare_digest(account.token_hash, hashed(hello.token)):
                raise Refusal("bad_token", f"The token for {name} is unknown or has expired.")
            account.kind = self._renewed.get(account.id, account).kind  # the store may lag
            self.renew(account)
            return account, hello.token
        if not account:
            origin.take_name()
            token = self._new_token()
            player_id = self._context.random(8).hex()
            expires_at = now + self._context.limits.guest_name_s
            account = Account(player_id, name, key, hashed(token), "guest", expires_at)
            if hello.temporary:
                account.kind = "temporary"
            if await self._store.add_account(account, now):
                return account, token
        raise Refusal("name_taken", f"The name {name} is taken on this server.")

    async def reissue(self, name: str) -> tuple[Account, str]:
        """Give the name a fresh token, in place of its old one."""
        account = await self._store.account(name_key(name), self._context.wall_clock())
        if account is None:
            raise Refusal("no_such_player", "Nobody holds that name, so it is free to take.")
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
