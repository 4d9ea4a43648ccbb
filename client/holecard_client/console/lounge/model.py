"""Who is online, and the lobby's chat, as last heard."""

import math
import time
from collections import deque

from holecard_client import Client, Refused
from holecard_client.console.table.model import KEPT_NOTES
from holecard_client.console.table.narration import Note
from holecard_protocol.replies import People, Someone
from holecard_protocol.text import clean


class Lounge:
    def __init__(self, client: Client, *, is_open: bool) -> None:
        self._client = client
        self.is_open = is_open  # not in a solo game, or on a server from before there was one
        self.notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self.people = People([], 0)
        self.chatting = False  # what is typed in the lobby is chat, and not a search
        self._hearing = False
        self._listed_at = -math.inf

    async def refresh(self, *, stale_s: float = 0) -> None:
        if not self.is_open or time.monotonic() - self._listed_at < stale_s:
            return
        try:
            if not self._hearing:
                await self._client.hear_lobby()
                self._hearing = True
            self.people = await self._client.people()
        except Refused as refused:
            if refused.code != "unknown_type":
                raise
            self.is_open = False
        self._listed_at = time.monotonic()

    def leave(self) -> None:
        self.chatting = False
        self._listed_at = -math.inf

    def others(self, most: int) -> str:
        """Those in the lobby, and then the rest with where they are."""
        me = self._client.name
        named = [
            clean(each.name) + f" ({where(each)})" * (each.where != "lobby")
            for each in sorted(self.people.people, key=lambda each: each.where != "lobby")
            if each.name != me
        ][:most]
        more = self.people.total - 1 - len(named)
        return ", ".join(named) + f" and {more:,} more" * (more > 0)


def where(someone: Someone) -> str:
    place = clean(someone.place or "")
    places = {"lobby": "in the lobby", "table": f"at {place}", "tournament": f"in {place}"}
    return places.get(someone.where, "elsewhere")
