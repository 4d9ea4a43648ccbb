"""How often a name or an address may do each thing. None of it is renewed by reconnecting."""

from collections.abc import Hashable

from holecard_common.rates import RateLimiter
from holecard_protocol.errors import over_limit
from holecard_server.config.settings import Settings

_BURST_S = 0.02  # how much of an unused allowance that is taken in turns can be spent at once


class Rates:
    def __init__(self, limits: Settings) -> None:
        self._limits = limits
        # By name
        self.messages = RateLimiter(lambda: limits.messages_per_s)
        self._chat = RateLimiter(lambda: limits.chat_per_minute, 60)
        # By address
        self.names = RateLimiter(lambda: limits.names_per_hour, 3600)
        self.tournaments = RateLimiter(lambda: limits.tournaments_per_hour, 3600)
        self.guesses = RateLimiter(lambda: limits.guesses_per_minute, 60)
        self._chat_by_address = RateLimiter(lambda: limits.chat_per_address, 60)
        self.lookups = RateLimiter(lambda: limits.lookups_per_address * _BURST_S, _BURST_S)
        # For everyone together
        self.all_lookups = RateLimiter(lambda: limits.lookups_per_s * _BURST_S, _BURST_S)
        self.crowd_writes = RateLimiter(lambda: limits.crowd_writes_per_s * _BURST_S, _BURST_S)
        self.unwaited_hands = RateLimiter(lambda: limits.bot_hands_per_s)

    def check_chat(self, player_id: str, address: Hashable, text: str) -> None:
        """`address` is None if it is trusted. Raises `Refusal`."""
        most = self._limits.chat_chars
        if len(text) > most:
            raise over_limit("chat_chars", f"Keep chat to {most} characters a line.")
        if not self._chat.has(player_id):
            raise over_limit("chat_per_minute", "You are chatting too fast. Wait a moment.")
        if address and not self._chat_by_address.spend(address):
            raise over_limit(
                "chat_per_address", "Your address is chatting too fast. Wait a moment."
            )
        self._chat.charge(player_id)


def take_turn(limiter: RateLimiter, key: Hashable, cost: int) -> float:
    """Returns how many seconds away the turn is. Its cost is borne by those who come after."""
    wait_s = limiter.wait_s(key)
    limiter.charge(key, cost)
    return wait_s
