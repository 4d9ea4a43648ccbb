"""Which of a visitor's keys signs them in.

A client offers its keys one at a time, and stops at the first that succeeds. So when the name asked
for belongs to some other key, the one offered gets only a partial success: it is kept as a second
choice, and the client goes on through its keys. When they run out, it tries keyboard-interactive,
which asks nothing and signs it in with the second choice, or else as a guest.
"""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable

import asyncssh
from asyncssh.constants import MSG_KEXINIT, MSG_USERAUTH_REQUEST
from asyncssh.packet import SSHPacket

from holecard_client.ssh.budget import Budget
from holecard_client.ssh.channel import Channel, report
from holecard_common.ssh import DoorLimits, KeyHoldsName, LimitMet, OtherKeyHolds, Question
from holecard_protocol.errors import Refusal

_NAME_CHARS = 100  # more than any name has
_KEY_EXCHANGES_A_MINUTE = 10
_BAD_NAME = "ssh cannot carry that name. Put a plainer one before the @."


class Authenticator(asyncssh.SSHServer, ABC):
    """Every kind of forwarding is refused, because `SSHServer` refuses what is not overridden."""

    def __init__(self, channel: Channel) -> None:
        self.key: bytes | None = None  # the best whose signature has been checked
        self._channel = channel
        self._offered: bytes | None = None  # accepted, but not yet signed for
        self._is_second_choice = False

    @abstractmethod
    def refuse(self, refusal: Refusal) -> None:
        """End the connection, and say why."""

    def public_key_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """asyncssh calls this for a bare offer, and again just before it checks a signature."""
        offered = hashlib.sha256(key.public_data).digest()
        self._offered = None
        is_second_choice = await self._ask(OtherKeyHolds(offered, username[:_NAME_CHARS]))
        if is_second_choice and not await self._beats_second_choice(offered):
            return False
        self._offered = offered
        self._is_second_choice = is_second_choice
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        self._offered = None  # it was never signed for
        return True

    def method_succeeded(self) -> bool:
        """Whether that completes the sign-in. If a key is on offer, its signature was right."""
        signed = self._offered
        self._offered = None
        if signed:
            self.key = signed
        return not (signed and self._is_second_choice)

    async def _beats_second_choice(self, offered: bytes) -> bool:
        """Any key beats none, and one that holds a name beats one that does not."""
        if self.key is None:
            return True
        if await self._ask(KeyHoldsName(self.key)):
            return False
        return await self._ask(KeyHoldsName(offered))

    async def _ask(self, question: Question) -> bool:
        try:
            return await self._channel.ask(question)
        except OSError:
            self.refuse(Refusal("unavailable", "The server is busy. Try again in a moment."))
            return False


class ServerConnection(asyncssh.SSHServerConnection):
    """Adds what asyncssh has no option for: a partial success, and limits on dear requests."""

    def __init__(
        self,
        authenticator: Authenticator,
        options: asyncssh.SSHServerConnectionOptions,
        limits: DoorLimits,
    ) -> None:
        super().__init__(asyncio.get_running_loop(), options)
        self._authenticator = authenticator
        self._tries_left = limits.ssh_key_tries
        self._key_exchanges = Budget(_KEY_EXCHANGES_A_MINUTE, _KEY_EXCHANGES_A_MINUTE / 60)

    def process_packet(self, pkttype: int, pktid: int, packet: SSHPacket) -> bool | Awaitable[None]:
        if pkttype == MSG_USERAUTH_REQUEST:
            self._tries_left -= 1
        if self._tries_left < 0:
            advice = "Name one with ssh -o IdentitiesOnly=yes -i FILE."
            report(LimitMet("ssh_key_tries"))
            raise asyncssh.PermissionDenied(f"You offered too many keys. {advice}")
        if pkttype == MSG_KEXINIT and not self._key_exchanges.spend():
            raise asyncssh.KeyExchangeFailed("Your ssh changes its keys too often.")
        try:
            return super().process_packet(pkttype, pktid, packet)
        except asyncssh.IllegalUserName:  # its own reason is not written for players
            raise asyncssh.IllegalUserName(_BAD_NAME) from None

    async def send_userauth_success(self) -> None:
        if self._authenticator.method_succeeded():
            await super().send_userauth_success()
        else:
            self.send_userauth_failure(partial_success=True)
