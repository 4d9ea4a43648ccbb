"""The ways in which a request is refused."""

from typing import Literal

from holecard_protocol.replies import Error
from holecard_protocol.requests import RequestId

Code = Literal[
    # Any message
    "bad_message", "unknown_type", "hello_first", "over_limit", "unavailable", "server_fault",
    # Signing in
    "bad_version", "bad_name", "name_taken", "bad_token", "bad_password", "bad_key", "banned",
    "displaced", "already_welcomed", "tls_required",
    # The lobby
    "invalid_rules", "invalid_table", "no_such_table", "table_full", "table_closing", "kicked",
    "already_at_table", "no_such_shoe",
    # A table
    "not_at_table", "not_seated", "stale_decision", "illegal_action", "bad_bet", "paused",
    "muted", "not_host", "no_such_player", "not_now", "bad_entropy",
    # A tournament
    "no_such_tournament", "is_tournament", "not_entered", "no_such_season",
]  # fmt: skip


class Refusal(Exception):
    """A request that changed nothing. `message` is a sentence for the player."""

    def __init__(self, code: Code, message: str, *, limit: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.limit = limit

    def reply(self, request_id: RequestId | None = None, *, closing: bool = False) -> Error:
        return Error(self.code, self.message, self.limit, closing, id=request_id)


def over_limit(limit: str, message: str) -> Refusal:
    return Refusal("over_limit", message, limit=limit)
