"""A bot in a tournament: the server moves it from table to table."""

import time
from collections.abc import Callable

from holecard_client import Message
from holecard_common.address import Address
from holecard_loadtest.bots.bot import Bot
from holecard_loadtest.bots.shared import Shared
from holecard_loadtest.bots.state import TableState
from holecard_protocol import replies
from holecard_protocol.view import TableView


class Entrant(Bot):
    def __init__(
        self,
        shared: Shared,
        address: Address,
        table_for: Callable[["Entrant", TableView], TableState],
        tell: Callable[["Entrant", replies.Tournament], None],
    ) -> None:
        super().__init__(TableState(shared, 0), address)
        self._table_for = table_for
        self._tell = tell

    def _heard(self, message: Message) -> None:
        if isinstance(message, replies.Tournament):
            self._tell(self, message)
        elif isinstance(message, replies.Left) and message.reason in ("closed", "expired"):
            self._leave_table(None)  # the second, if the table closed while it was away
        elif isinstance(message, replies.Snapshot):
            table = self._table_for(self, message.view)
            if table is not self._table:
                self._leave_table(None)
                self._table = table
            self._seated(message.view)
        elif isinstance(message, replies.Welcome) and not message.table:
            self._leave_table(None)  # if it had one, that finished while it was away
            super()._heard(message)
        elif not _is_overtaken_pledge(message):
            super()._heard(message)

    def _leave_table(self, why: str | None) -> None:
        if self in self._shared.away:
            self._shared.last_return_at = time.monotonic()
        super()._leave_table(why)


def _is_overtaken_pledge(message: Message) -> bool:
    """A bot pledges as it sits down, and a table that has finished may close meanwhile."""
    if not isinstance(message, replies.Error):
        return False
    return message.code == "not_at_table" and message.id is None
