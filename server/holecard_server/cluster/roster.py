"""What a node last read of the cluster: who is alive, and who has which table."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from holecard_server.storage import codec
from holecard_server.storage.entry import AnyEntry, Entry, TournamentEntry
from holecard_server.storage.postgres.membership import Membership, Node, TableRow

_PUNCTUAL = 0.6  # of a lease. A node silent for longer may be dead, and is given nothing new.


class Roster:
    def __init__(self, member: Membership) -> None:
        self._member = member
        self.nodes: list[Node] = []
        self.entries: dict[str, Entry] = {}  # of every open table, by id
        self.tournaments: dict[str, TournamentEntry] = {}  # by id. They are owned as tables are.
        self.owners: dict[str, str | None] = {}  # a table's id to its node's
        self._counts: Counter[str | None] = Counter()

    # Nodes

    def others(self) -> list[Node]:
        """Those whose leases have not run out."""
        return [n for n in self.nodes if n.id != self._member.id and n.silent_s <= n.lease_s]

    def expired(self) -> list[Node]:
        return [n for n in self.nodes if n.id != self._member.id and n.silent_s > n.lease_s]

    def is_safe(self, address: str) -> bool:
        """A player who came by TLS is never sent on without it."""
        return address.startswith("tls://") or not self._member.address.startswith("tls://")

    def takers(self) -> list[Node]:
        """The others that may be given tables and players."""
        punctual = (node for node in self.others() if node.silent_s < _PUNCTUAL * node.lease_s)
        return [node for node in punctual if self.is_safe(node.address)]

    def address_of(self, table_id: str) -> str | None:
        return next((n.address for n in self.nodes if n.id == self.owners.get(table_id)), None)

    def house_tables(self) -> list[bytes]:
        """The nodes' lists of house tables, without repeats, in the same order on every node."""
        return sorted({node.house_tables for node in self.nodes})

    # Tables

    def tables_of(self, node_id: str) -> list[str]:
        """Its tournaments too."""
        return [each for each in self.ids() if self.owners.get(each) == node_id]

    def ids(self) -> list[str]:
        return [*self.tournaments, *self.entries]

    def count(self, node_id: str) -> int:
        return self._counts[node_id]

    def least_busy(self) -> str:
        """The id of the node with the fewest tables: ours in a tie, and "" if there is none."""
        ours = [self._member.id] if self._member.id else []
        return min(ours + [node.id for node in self.takers()], key=self.count, default="")

    def share_out(self, table_ids: Iterable[str]) -> dict[str, str]:
        """A node for each table, such that the least busy fill up first."""
        counts = {node.id: self.count(node.id) for node in self.takers()}
        if self._member.id:
            counts[self._member.id] = self.count(self._member.id)
        plan = {}
        for table_id in table_ids if counts else ():
            plan[table_id] = min(counts, key=counts.__getitem__)
            counts[plan[table_id]] += 1
        return plan

    def assign(self, table_id: str, node_id: str | None) -> None:
        self.forget(table_id)
        self.owners[table_id] = node_id
        self._counts[node_id] += 1

    def forget(self, table_id: str) -> None:
        if table_id in self.owners:
            node_id = self.owners.pop(table_id)
            self._counts[node_id] -= 1
            if not self._counts[node_id]:
                del self._counts[node_id]

    def note(self, row: TableRow) -> AnyEntry | None:
        """Returns the table's entry, or the last that it had if it has closed."""
        if row.entry is None:
            self.forget(row.id)
            return self.entries.pop(row.id, None) or self.tournaments.pop(row.id, None)
        self.assign(row.id, row.node)
        with suppress(codec.Unreadable):  # it can still be joined by its code
            entry = codec.read_entry(row.entry)
            if isinstance(entry, Entry):
                self.entries[row.id] = entry
            else:
                self.tournaments[row.id] = entry
        return self.entries.get(row.id) or self.tournaments.get(row.id)
