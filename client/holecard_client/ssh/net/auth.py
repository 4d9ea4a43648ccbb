"""Which of a visitor's keys signs them in.

A client offers its keys one at a time, and stops at the first that is accepted. So when the name
asked for belongs to a key, all other keys are passed over, and that one gets its turn. If it never
comes, the client is asked to go through its keys again, and the best of them is accepted. A client
with no key ends up at keyboard-interactive, which asks nothing and makes it a guest.
"""

import hashlib

import asyncssh

from holecard_client.ssh.channel import Channel
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.ssh import DoorLimits, KeyHoldsName, OtherKeyHolds, Question

_NO_QUESTIONS = ("", "", "", ())


class Authenticator(asyncssh.SSHServer):
    """Every kind of forwarding is refused, because `SSHServer` refuses what is not overridden."""

    ssh: asyncssh.SSHServerConnection

    def __init__(self, channel: Channel, limits: DoorLimits) -> None:
        self.key: bytes | None = None  # set only once its signature has been checked
        self._channel = channel
        self._tries_left = limits.ssh_key_tries
        self._accepted: bytes | None = None
        self._passed_over: list[bytes] = []
        self._second_choice: bytes | None = None

    def refuse(self, refusal: Refusal) -> None:
        raise NotImplementedError

    def public_key_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    def password_auth_supported(self) -> bool:
        # OpenSSH starts again from its keys only if the list of methods has changed. Nobody is
        # asked for this password, which never matches: keyboard-interactive comes first.
        return self._second_choice is not None

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """asyncssh calls this for a bare offer, and again before it checks a signature."""
        offered = hashlib.sha256(key.public_data).digest()
        self._accepted = None
        if not self._take_try():
            return False
        if self._second_choice:
            if offered != self._second_choice:
                return False
        elif await self._ask(OtherKeyHolds(offered, username[:100])):
            self._passed_over.append(offered)
            return False
        self._accepted = offered
        return True

    def get_kbdint_challenge(
        self, username: str, lang: str, submethods: str
    ) -> tuple[str, str, str, tuple[()]] | bool:
        self._accepted = None  # it was offered, and never signed for
        return self._take_try() and _NO_QUESTIONS

    async def validate_kbdint_response(self, username: str, responses: object) -> bool:
        self._accepted = None
        if self._second_choice or not self._passed_over:
            return True
        self._second_choice = await self._best_passed_over()
        self.ssh.send_userauth_failure(partial_success=True)
        return False

    def auth_completed(self) -> None:
        # Only two methods can succeed. Keyboard-interactive has cleared `_accepted`, and a
        # signature is checked straight after `validate_public_key` has set it to the same key.
        self.key = self._accepted

    async def _best_passed_over(self) -> bytes:
        for key in self._passed_over:
            if await self._ask(KeyHoldsName(key)):
                return key
        return self._passed_over[0]

    async def _ask(self, question: Question) -> bool:
        try:
            return await self._channel.ask(question)
        except OSError:
            self.refuse(Refusal("unavailable", "The server is busy. Try again in a moment."))
            return False

    def _take_try(self) -> bool:
        self._tries_left -= 1
        if self._tries_left < 0:
            advice = "Name one with ssh -o IdentitiesOnly=yes -i FILE."
            self.refuse(over_limit("ssh_key_tries", f"You offered too many keys. {advice}"))
        return self._tries_left >= 0
