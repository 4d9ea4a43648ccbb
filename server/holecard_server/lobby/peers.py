"""The other nodes, as a lobby sees them. A single server has none; `cluster` overrides all this."""

from typing import Any, NamedTuple

from holecard_protocol.replies import Redirect
from holecard_protocol.requests import RequestId
from holecard_server.actor.mailbox import Recipient
from holecard_server.config.settings import HouseTable
from holecard_server.lobby.messages import BansChanged, Order, ToLobby
from holecard_server.net.connection import Connection
from holecard_server.storage.entry import Entry
from holecard_server.storage.interface import Home, Store, Target

Row = dict[str, Any]


class Page(NamedTuple):
    rows: list[Row]
    total: int


class Peers:
    def __init__(self, store: Store, lobby: Recipient[ToLobby]) -> None:
        self._store = store
        self._lobby = lobby

    async def join(self) -> None:
        """Take part, once the lobby is running. Raises `StartupError`."""

    async def catch_up(self) -> None:
        """Returns once the lobby knows all that the others have done until now."""

    async def hand_over(self) -> None:
        """Once the tables have stopped: give them to the others, and send everyone after them."""

    # Players

    def addresses(self) -> list[str]:
        return []

    def online(self) -> int:
        """How many players the others have."""
        return 0

    def now(self) -> float:
        """By a clock that the nodes share, as of the last `catch_up`."""
        return 0.0

    def welcomed(self, connection: Connection) -> None:
        """This player's older connection may be at another node."""

    def sat_down(self, player_id: str, code: str, signed_in_at: float) -> None:
        """This player may have a seat at another node, which must go."""

    def redirect(self, address: str, request_id: RequestId | None = None) -> Redirect:
        """Raises `Refusal` if nobody should be sent there."""
        return Redirect(address, id=request_id)

    # Tables

    async def create_table(self, entry: Entry, checkpoint: bytes) -> Home | None:
        return await self._store.create_table(entry, checkpoint)

    def entry_of(self, table_id: str) -> Entry | None:
        """How to list a table that has moved to another node."""
        return None

    def have_room(self) -> bool:
        """Whether a new table would go to another node."""
        return False

    def house_tables(self) -> list[HouseTable]:
        """The house tables that the other nodes' settings list."""
        return []

    # The operator

    async def order(self, order: Order) -> None:
        self._lobby.post(order)

    async def ban_changed(self, target: Target) -> None:
        self._lobby.post(BansChanged(await self._store.bans(target), target))

    def status(self, own: Row) -> Row:
        return own

    def about_table(self, table_id: str) -> Row:
        return {}

    async def ask_others(self, *question: str) -> list[Row]:
        """The rows that the other nodes give for it. Raises `Refusal` if one does not answer."""
        return []
