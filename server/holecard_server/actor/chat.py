"""A line of chat, wherever it is said. The connection has already checked its length and rate."""

from collections.abc import Container
from typing import Any

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Chat
from holecard_protocol.text import clean
from holecard_server.engine.table import Person


def chat_line(person: Person, text: str, muted: Container[str] = (), **where: Any) -> Chat:
    """`muted` has the players whom a host has muted there. Raises `Refusal`."""
    if person.id in muted:
        raise Refusal("muted", "The host has muted you.")
    if not (said := clean(text)):
        raise Refusal("bad_message", "There is nothing in that to say.")
    return Chat(person.name, said, **where)
