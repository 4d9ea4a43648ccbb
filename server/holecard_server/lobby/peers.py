"""The other nodes, as a lobby sees them. A single server has none; `cluster` overrides all this."""

from typing import TYPE_CHECKING, Any

from holecard_protocol.replies import Redirect
from holecard_protocol.requests import RequestId
from holecard_server.lobby.directory import Entry
from holecard_server.net.connection import Connection
from holecard_server.storage.interface import Home
from holecard_server.table.messages import Order

if TYPE_CHECKING:
    from holecard_server.lobby.actor import Lobby

Row = dict[str, Any]


class Peers:
    def __init__(self, lobby: "Lobby") -> None:
        self._lobby = lobby

    async def catch_up(self) -> None:
        """Learn all that the others have done until now."""

    async def hand_over(self) -> None:
        """Once the tables have stopped: give them to the others, and send everyone after them."""

    # Players

    def addresses(self) -> list[str]:
        return []

    def online(self) -> int:
        return len(self._lobby.online)

    def welcomed(self, connection: Connection) -> None:
        """This player's older connection may be at another node."""

    def redirect(self, address: str, request_id: RequestId | None = None) -> Redirect:
        """Raises `Refusal` if nobody should be sent there."""
        return Redirect(address, id=request_id)

    # Tables

    async def create_table(self, entry: Entry, checkpoint: bytes) -> Home | None:
        return await self._lobby.house.journal.store.create_table(entry, checkpoint)

    def table_moved(self, table_id: str) -> None:
        """It no longer runs here, so it is listed as the others' tables are."""

    def have_room(self) -> bool:
        """Whether a new table would go to another node."""
        return False

    def house_keys(self) -> set[str]:
        """Of the house tables in the others' settings."""
        return set()

    # The operator

    async def order(self, order: Order) -> None:
        self._lobby.mailbox.post(order)

    async def report(self, command: str, own: list[Row], *, first_page: bool) -> list[Row]:
        """This server's rows for `admin`, with whatever the others have to add."""
        return own
