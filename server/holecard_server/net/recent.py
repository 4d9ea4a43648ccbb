"""What people said lately, and where those who left came from, so that a complaint has evidence.

It is in memory alone, and never in the store or the log.
"""

from collections import OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

from holecard_protocol.text import clean
from holecard_server.config.settings import Settings
from holecard_server.storage.interface import Account

LOBBY = "lobby"  # in place of a code


class Said(NamedTuple):
    at: float
    player: str
    name: str
    address: str
    where: str  # a table's or a tournament's code, or `LOBBY`
    text: str


class Leaver(NamedTuple):
    at: float
    name: str
    address: str


class Recent:
    def __init__(self, limits: Settings, wall_clock: Callable[[], float]) -> None:
        self._limits = limits
        self._wall_clock = wall_clock
        self.chat: deque[Said] = deque()
        self.leavers: OrderedDict[str, Leaver] = OrderedDict()  # by player, the latest last

    def said(self, account: Account, address: str, where: str, text: str) -> None:
        if text := clean(text):
            now = self._wall_clock()
            self.chat.append(Said(now, account.id, account.name, address, where, text))
            self.forget_old()

    def left(self, account: Account, address: str) -> None:
        self.leavers[account.id] = Leaver(self._wall_clock(), account.name, address)
        self.leavers.move_to_end(account.id)
        self.forget_old()

    def forget_old(self) -> None:
        limits = self._limits
        before = self._wall_clock() - limits.recent_s
        chat = self.chat
        while chat and (len(chat) > limits.recent_chat or chat[0].at <= before):
            chat.popleft()
        leavers = self.leavers
        while leavers and (
            len(leavers) > limits.recent_players or next(iter(leavers.values())).at <= before
        ):
            leavers.popitem(last=False)
