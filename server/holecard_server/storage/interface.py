"""What every store does. A store keeps bytes, and knows nothing of blackjack."""

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from holecard_server.errors import StartupError
from holecard_server.storage.checksum import Unreadable, seal, unseal
from holecard_server.storage.entry import AnyEntry, Entry


class StoreError(Exception):
    """The store cannot be used just now. The same call may be made again."""


PARTS = {"accounts": "a name", "bans": "a ban", "tables": "a table", "entrants": "a tournament"}
"""What a row of each SQL table is called, where damage is named."""


def damaged(store: object, part: str = "") -> StartupError:
    where = f", in {part}" if part else ""
    return StartupError(f"The store {store} is damaged{where}: restore a backup, or move it away.")


class KeptShoe(NamedTuple):
    number: int
    retired_at: float
    body: bytes


KeptRound = tuple[float, Sequence[str], bytes]
"""For the hand log: when it was settled, the keys that it is found by, and the round."""


def seal_sheet(rounds: Iterable[KeptRound]) -> bytes:
    """A sheet is some rounds of one table, which are kept, found and deleted together."""
    return seal(msgspec.msgpack.encode([body for _, _, body in rounds]))


def unseal_sheet(sealed: bytes) -> list[bytes]:
    """Raises `Unreadable`."""
    return msgspec.msgpack.decode(unseal(sealed), type=list[bytes])


class Kept(NamedTuple):
    """Named bytes on a shelf. A feature that needs no SQL of its own keeps its things as these.

    They are checksummed, backed up and copied, and a new shelf needs no migration.
    """

    shelf: str
    name: str
    body: bytes | None  # None deletes it
    until: float | None = None  # when the sweep deletes it

    def sealed(self) -> "Kept":
        if self.body is None:
            return self
        return self._replace(body=seal(self.body, at=self._place()))

    def unsealed(self) -> bytes:
        """Raises `Unreadable`."""
        return unseal(self.body or b"", at=self._place())

    def _place(self) -> str:
        return f"{self.shelf} {self.name} {self.until and float(self.until)}"


class NewTable(NamedTuple):
    entry: Entry
    checkpoint: bytes


class KeptResults(NamedTuple):
    """What is left of a tournament that has ended."""

    code: str
    ended_at: float
    listed: bool
    listing: bytes
    body: bytes
    places: dict[str, int]  # by player


class TournamentWrites(NamedTuple):
    """What is saved with a tournament's step, or not at all."""

    tables: list[NewTable]  # just drawn
    released: list[str]  # players who may now enter another
    results: KeptResults | None  # with its last step


class Step(msgspec.Struct, gc=False):
    """What one table did between two commits. A table's steps are numbered from 1."""

    table_id: str
    number: int
    facts: bytes
    checkpoint: bytes | None = None  # the state after this step, which makes older steps needless
    entry: AnyEntry | None = None  # if it changed, for a store that shares it
    shoes: Sequence[KeptShoe] = ()
    last: bool = False  # the table is closed: keep nothing of it but its shoes and rounds
    epoch: int = 0  # as the table was loaded
    tournament: TournamentWrites | None = None
    successor: NewTable | None = None  # with a last step: it takes the code, if its key is free
    kept: Sequence[Kept] = ()  # saved with this step, or not at all
    rounds: Sequence[KeptRound] = ()  # likewise


class SavedTable(NamedTuple):
    id: str
    checkpoint: bytes
    steps: list[bytes]  # the facts since the checkpoint
    number: int  # of its last step
    epoch: int = 0  # in a cluster, it goes up each time that the table is given to a node
    code: str = ""
    from_backup: bool = False  # it has taken no step since, so its cards may have been seen


class Home(NamedTuple):
    """Where a table is played."""

    id: str
    code: str
    node: str | None = None  # another node's address, or None for this one


class Account(msgspec.Struct, gc=False):
    id: str
    name: str
    key: str  # the name, whatever its case or form
    token_hash: bytes  # or, for a name that an ssh key holds, `ssh_key_hash` of that key
    kind: Literal["temporary", "guest", "regular"]
    expires_at: float


def ssh_key_hash(key: bytes) -> bytes:
    """It is longer than a token's hash. So no token matches it, and SQL can tell the two apart."""
    return b"ssh:" + key


class Skeletons(NamedTuple):
    """How a name looks. Two names that share either of these pass for each other."""

    exact: str
    folded: str  # whatever its case


BanKind = Literal["name", "address", "mute"]  # a mute is a name's ban from chat


class Target(NamedTuple):
    kind: BanKind
    value: str  # a name's key, or a network


class Ban(NamedTuple):
    kind: BanKind
    value: str
    until: float | None = None
    reason: str = ""

    @property
    def target(self) -> Target:
        return Target(self.kind, self.value)


class Store(ABC):
    path: Path | None = None
    """Its file, if it has one."""

    node = ""
    """In a cluster, the address at which players are sent to this server."""

    @functools.cached_property
    def secret(self) -> bytes:
        """Random, and the same for all the servers that use this store at one time."""
        return os.urandom(32)

    @abstractmethod
    async def open(self) -> list[SavedTable]:
        """Returns the tables that this server must resume. Raises `StartupError`."""

    @abstractmethod
    async def close(self) -> None: ...

    # Tables. A tournament is kept as one of them, so that it is saved, found and fenced alike.

    def surely_holds(self, table_id: str, epoch: int) -> bool:
        """False if another node might have the table by now. Then `load` tells."""
        return True

    @abstractmethod
    async def commit(self, steps: Sequence[Step]) -> set[str]:
        """Save steps, at most one a table, skipping any that an earlier try saved.

        Returns the ids of tables that are no longer this server's, whose steps were not saved.
        """

    @abstractmethod
    async def create_table(self, entry: AnyEntry, checkpoint: bytes) -> Home | None:
        """The new table, or the one already made with `entry.key`. None if the code is taken."""

    @abstractmethod
    async def find_table(self, code: str) -> Home | None: ...

    @abstractmethod
    async def load(self, table_id: str) -> SavedTable | None:
        """None unless the table is open and this server's."""

    @abstractmethod
    async def shoe(self, table_id: str, number: int) -> bytes | None: ...

    # The hand log

    @abstractmethod
    async def sheets(
        self, keys: Sequence[str], since: float, after: int, most: int
    ) -> list[tuple[int, bytes]]:
        """The sheets that have a round with one of these keys since then, each with its id.

        They come by rising id, beginning past `after`. Start with 0.
        """

    @abstractmethod
    async def forget_rounds(self, before: float, most: int) -> None:
        """Delete the sheets that ended by that time, and the oldest beyond that many rounds."""

    # Tournaments

    @abstractmethod
    async def load_drawn(self, table_ids: Sequence[str]) -> list[SavedTable]:
        """Those of a tournament's tables that are open, if that tournament is this server's."""

    async def peek(self, table_id: str) -> SavedTable | None:
        """Like `load`, whichever node has it. What it returns may be read, but not played on."""
        return await self.load(table_id)

    @abstractmethod
    async def claim(self, tournament_id: str, epoch: int, players: Sequence[str]) -> set[str]:
        """Hold these players for a tournament. Returns those that no other one holds.

        Their names do not expire until its last step, even once a step has `released` them.
        """

    @abstractmethod
    async def claimed(self, tournament_id: str) -> set[str]:
        """The players that it has claimed and not released."""

    @abstractmethod
    async def results(self, code: str) -> bytes | None:
        """The `body` that was kept."""

    @abstractmethod
    async def list_results(
        self, player: str | None, offset: int, limit: int
    ) -> list[tuple[bytes, int | None]]:
        """Each `listing` with that player's place, or else those that were listed. Latest first."""

    @abstractmethod
    async def forget_results(self, before: float, most: int) -> None:
        """Delete those that ended by that time, and the oldest beyond that many."""

    # Names

    @abstractmethod
    async def account(self, key: str, now: float) -> Account | None:
        """Whoever holds that name, unless it has expired."""

    @abstractmethod
    async def account_of_ssh_key(self, key_hash: bytes) -> Account | None:
        """The name that this key holds, even if it has expired."""

    @abstractmethod
    async def add_account(
        self, account: Account, now: float, skeletons: Skeletons | None = None
    ) -> bool:
        """False if someone else holds the name or its like, or if its ssh key holds another."""

    @abstractmethod
    async def account_of_token(self, token_hash: bytes, now: float) -> Account | None:
        """The name that this token holds, unless it has expired."""

    @abstractmethod
    async def rename_account(
        self, player_id: str, name: str, key: str, now: float, skeletons: Skeletons | None
    ) -> bool:
        """False if someone else holds the name or its like."""

    @abstractmethod
    async def names_without_skeletons(self, most: int) -> dict[str, str]:
        """By player: those that were stored before names had them."""

    @abstractmethod
    async def set_skeletons(self, by_player: Mapping[str, Skeletons]) -> None: ...

    @abstractmethod
    async def renew_accounts(self, accounts: Sequence[Account]) -> None:
        """Save their `kind` and `expires_at`."""

    @abstractmethod
    async def set_token(self, player_id: str, token_hash: bytes) -> None: ...

    @abstractmethod
    async def bans(self, only: Target | None = None) -> list[Ban]: ...

    @abstractmethod
    async def set_ban(self, ban: Ban, banned: bool) -> None: ...

    # Shelves

    @abstractmethod
    async def keep(self, things: Sequence[Kept], *, replace: bool = True) -> None:
        """All or none. Without `replace`, a name that is there already keeps what it has."""

    @abstractmethod
    async def shelf(self, shelf: str, first: str, last: str, most: int) -> list[Kept]:
        """Those named from `first` to `last`, in order. They are still sealed."""

    async def kept(self, shelf: str, name: str) -> bytes | None:
        """Raises `Unreadable`."""
        found = await self.shelf(shelf, name, name, 1)
        return found[0].unsealed() if found else None

    async def kept_once(self, name: str, make: Callable[[], bytes]) -> bytes:
        """One of the server's own secrets, which the first node to ask makes for all of them.

        Raises `StartupError`, with the name in its sentence.
        """
        try:
            while (body := await self.kept("server", name)) is None:
                await self.keep([Kept("server", name, make())], replace=False)
        except StoreError as error:
            raise StartupError(f"Cannot keep the {name} in the store {self}: {error}.") from None
        except Unreadable:
            raise damaged(self, f"the {name}") from None
        return body

    # Upkeep

    @abstractmethod
    async def sweep(self, now: float, history_s: float, history_shoes: int) -> None:
        """Delete all that has expired, old shoes, and steps that checkpoints have made needless.

        A banned name that an ssh key holds is kept, so that the key stays banned.
        """

    @abstractmethod
    async def backup(self, path: Path, besides: Iterable[Kept] = ()) -> None:
        """Copy everything to a new file, with whichever of `besides` the store lacks."""
