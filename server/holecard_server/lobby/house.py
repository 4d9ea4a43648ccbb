"""Keeps the house tables as the settings list them. A house table is known by its name."""

from functools import partial

from holecard_server.actor.context import Context
from holecard_server.actor.messages import Close, Run
from holecard_server.actor.store_tasks import StoreTasks
from holecard_server.config.settings import HouseTable
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.messages import OpenHouseTables
from holecard_server.lobby.peers import Peers
from holecard_server.lobby.routing import Router
from holecard_server.storage.entry import Entry
from holecard_server.table import house_stacks, house_tables
from holecard_server.table.messages import Edit


class House:
    def __init__(
        self, context: Context, tables: Directory, peers: Peers, router: Router, tasks: StoreTasks
    ) -> None:
        self._context = context
        self._tables = tables
        self._peers = peers
        self._router = router
        self._tasks = tasks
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
        if listing.code not in self._context.running:
            return False
        listed = [*self._context.limits.house_tables, *self._peers.house_tables()]
        unchanged = HouseTable(listing.settings, listing.rules)
        if unchanged in listed:
            if entry.closing:  # it was closing for an edit that has since been undone
                self._edit(listing.code, unchanged)
            return False
        edited = next((t for t in listed if t.settings.name == listing.settings.name), None)
        if edited:
            self._edit(listing.code, edited)
        else:
            self._context.post(listing.code, Close())
        return listing.phase != "playing"

    def _edit(self, code: str, table: HouseTable) -> None:
        def edit(stacks: house_stacks.Stacks) -> None:
            self._context.post(code, Edit(table, stacks))

        self._tasks.insist(partial(house_stacks.kept_for, table, self._context), edit)

    async def _open(
        self, tables: list[HouseTable], tables_open: int, asking: list[OpenHouseTables]
    ) -> None:
        until_done = self._context.journal.until_done
        for table in tables:
            stacks = await until_done(partial(house_stacks.kept_for, table, self._context))
            open_it = partial(self._router.open, house_tables.new_state(table, stacks), tables_open)
            if saved := (await until_done(open_it)).saved:
                await Run(saved).ask(self._context.lobby)
        for question in asking:
            question.answer(None)
