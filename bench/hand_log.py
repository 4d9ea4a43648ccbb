"""`make bench-hands`: finding a player's rounds among many, and how long a commit waits for that.

The log is filled as people's tables fill it, which is the dearest way: three seats, and only three
rounds to a sheet. Times are the processor's, so the disk's flushes are not in them.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import click

from holecard_common.flags import Count
from holecard_common.history import Move, PlayedSeat, Round
from holecard_protocol.requests import Admin
from holecard_protocol.rules import Rules
from holecard_protocol.table import TableSettings
from holecard_protocol.view import new_view
from holecard_server.config.settings import Settings
from holecard_server.engine.state import State
from holecard_server.operator.hands import Hands
from holecard_server.storage.entry import entry_for
from holecard_server.storage.interface import Step, Store
from holecard_server.storage.sqlite.store import SqliteStore
from holecard_server.table.hand_log import RoundKeeper

FEW = 1000
TABLES = 111
SHEET = 3
MOST_SLOWDOWN = 2
LONGEST_WAIT_MS = 20
_T = TypeVar("_T")


class TimedStore(SqliteStore):
    """A commit waits behind one call at most, so the longest call is the longest wait."""

    longest_ms = 0.0

    async def _run(self, work: Callable[[], _T]) -> _T:
        def timed() -> _T:
            began = time.thread_time()
            result = work()
            self.longest_ms = max(self.longest_ms, 1000 * (time.thread_time() - began))
            return result

        return await super()._run(timed)


def a_round(table: str, number: int, names: list[str]) -> Round:
    seats = [
        PlayedSeat(
            seat, f"{name:0>24}", name, False, 10, 9900, -100, [(["Tc", "4d", "3s"], "lose")]
        )
        for seat, name in enumerate(names)
    ]
    moves: list[Move] = [(seat.number, "hit", "") for seat in seats]
    moves += [(seat.number, "stand", "") for seat in seats]
    cards = "Tc Tc Tc Ks 4d 4d 4d Jd 3s 3s 3s"
    rules = {"preset": "classic"}
    return Round(table, table[-4:], number, 1, 0, rules, cards, seats, moves, ["Ks", "Jd"], None)


async def fill(store: Store, rounds: int) -> None:
    """Ana plays three sheets: the first, the last and one half way."""
    tables = {f"{number:024}": RoundKeeper() for number in range(TABLES)}
    for table in tables:
        state = State(new_view(table, table[-4:], TableSettings(), Rules()), key=table)
        await store.create_table(entry_for(state), b"state")
    commits = rounds // (TABLES * SHEET)
    for commit in range(1, commits + 1):
        steps = []
        for number, (table, keeper) in enumerate(tables.items()):
            names = [f"P{commit // 20}-{number}-{seat}" for seat in range(3)]
            if not number and commit in (1, (commits + 1) // 2, commits):
                names[0] = "Ana"
            kept = keeper.keep([a_round(table, commit, names)] * SHEET, commit)
            steps.append(Step(table, commit, b"", b"state", epoch=1, rounds=kept))
        await store.commit(steps)
        await store.sweep(0, 1, 1)


async def find_ms(store: Store) -> float:
    context: Any = SimpleNamespace(
        journal=SimpleNamespace(store=store), limits=Settings(), wall_clock=lambda: 0
    )
    hands = Hands(context)
    began = time.process_time()
    page = await hands.page(Admin("", "hands", "Ana"))
    assert len(page.rows) == 3 * SHEET
    return 1000 * (time.process_time() - began)


async def measure(folder: Path, sizes: list[int]) -> dict[str, list[float]]:
    paths = [folder / f"{number}.db" for number in range(len(sizes))]
    stores = [TimedStore(path) for path in paths]

    def longest_ms() -> list[float]:
        longest = [store.longest_ms for store in stores]
        for store in stores:
            store.longest_ms = 0
        return longest

    for path, rounds, reopened in zip(paths, sizes, stores, strict=True):
        store = SqliteStore(path)
        await store.open()
        await fill(store, rounds)
        await store.close()
        await reopened.open()
    rows = {"file, MB": [path.stat().st_size / 1e6 for path in paths], "opening, ms": longest_ms()}
    # By turns, since the machine's speed drifts.
    times = [[await find_ms(store) for store in stores] for _ in range(51)]
    rows["finding, ms"] = [statistics.median(column) for column in zip(*times, strict=True)]
    rows["a commit's wait for finding, ms"] = longest_ms()
    for store, rounds in zip(stores, sizes, strict=True):
        await store.forget_rounds(0, rounds * 9 // 10)
    rows["a commit's wait for trimming, ms"] = longest_ms()
    for store in stores:
        await store.close()
    return rows


@click.command(help=__doc__)
@click.option("--rounds", type=Count(FEW), default=1_000_000, show_default=True)
def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = asyncio.run(measure(Path(folder), [FEW, rounds]))
    click.echo(f"{'rounds':<34}{FEW:>10,}{rounds:>12,}")
    for name, (few, many) in rows.items():
        click.echo(f"{name:<34}{few:>10.2f}{many:>12.2f}")
    few, many = rows["finding, ms"]
    longest_ms = max(max(row) for name, row in rows.items() if "wait" in name)
    if many > MOST_SLOWDOWN * few or longest_ms > LONGEST_WAIT_MS:
        raise click.ClickException(
            f"Finding may take {MOST_SLOWDOWN} times as long, and a wait {LONGEST_WAIT_MS} ms."
        )


if __name__ == "__main__":
    main()
