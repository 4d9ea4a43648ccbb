"""Keeps the house tables as the settings list them. A house table is known by its name."""

from functools import partial

from holecard_server.actor.context import Context
from holecard_server.actor.messages import Close, Run
from holecard_server.config.settings import HouseTable
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.messages import OpenHouseTables
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.routing import Router
from holecard_server.storage.entry import Entry
from holecard_server.table import house_tables
from holecard_server.table.messages import Edit


class House:
    def __init__(self, context: Context, tables: Directory, peers: Peers, router: Router) -> None:
        self._context = context
        self._tables = tables
        self._peers = peers
        self._router = router
        self._asking: list[OpenHouseTables] = []

    def open_tables(self, question: OpenHouseTables) -> None:
        entries = [entry for entry in self._tables.entries.values() if entry.house]
        ending_now = [self._edit_or_close(entry) for entry in entries]
        names = {entry.listing.settings.name for entry in entries}
        missing = [t for t in self._context.limits.house_tables if t.settings.name not in names]
        self._asking.append(question)
        answers = []
        if not any(ending_now):  # else we are asked again when it has ended
            answers = self._asking
            self._asking = []
        self._context.supervisor.start(self._open(missing, len(self._tables.entries), answers))

    def _edit_or_close(self, entry: Entry) -> bool:
        """True if the table ends at once, since it has no round to finish first.

        It is left alone while any node's settings list it unchanged, so that nodes whose settings
        differ for a while do not undo each other's edits.
        """
        listing = entry.listing
        post = partial(self._context.post, listing.code)
        listed = [*self._context.limits.house_tables, *self._peers.house_tables()]
        unchanged = HouseTable(listing.settings, listing.rules)
        if unchanged in listed:
            if entry.closing:  # for an edit that has been taken back
                post(Edit(unchanged))
            return False
        edited = next((t for t in listed if t.settings.name == listing.settings.name), None)
        return post(Edit(edited) if edited else Close()) and listing.phase != "playing"

    async def _open(
        self, tables: list[HouseTable], tables_open: int, asking: list[OpenHouseTables]
    ) -> None:
        for table in tables:
            open_it = partial(self._router.open, house_tables.new_state(table), tables_open)
            if saved := (await self._context.journal.until_done(open_it)).saved:
                await Run(saved).ask(self._context.lobby)
        for question in asking:
            question.answer(None)
