"""How every screen fits its window: rows, or columns, go to the most important parts first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from holecard_client.console.text.spans import Line, left, length, right

ALL = 10_000  # whatever is left

Want = tuple[str, int] | tuple[str, int, int]
"""A part and its size, or the least and the most that it can use."""


def share(room: int, *wants: Want) -> Counter[str]:
    """The size of each part. A want that does not fit is passed over.

    A part may come again further down the list, to grow to that size if there is still room.
    """
    given: Counter[str] = Counter()
    for want in wants:
        part, least, most = want[0], want[1], want[-1]
        assert isinstance(most, int)
        size = min(most, given[part] + room)
        if size >= least and size > given[part]:
            room -= size - given[part]
            given[part] = size
    return given


class Column(NamedTuple):
    heading: str
    cells: Sequence[tuple[str, str]]
    numbers: bool = False  # they line up on the right

    @property
    def width(self) -> int:
        """With the gap before it."""
        return 1 + max(length([cell]) for cell in [("", self.heading), *self.cells])


def grid(columns: Mapping[str, Column], width: int, *wants: Want | str) -> list[Line]:
    """A row of headings, then the cells. A bare name in `wants` is the whole of that column."""
    given = share(width - 1, *((w, columns[w].width) if isinstance(w, str) else w for w in wants))
    lines: list[Line] = [[] for _ in range(1 + len(next(iter(columns.values())).cells))]
    for name, column in columns.items():
        if size := given[name]:
            place = right if column.numbers else left
            cells = [("dim", column.heading), *column.cells]
            for line, (style, text) in zip(lines, cells, strict=True):
                line.append((style, f" {place(text, size - 1)}"))
    return lines
