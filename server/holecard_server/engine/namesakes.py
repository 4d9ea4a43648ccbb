"""Two players never show one name, though a name that has been freed may be taken by another."""

from collections import Counter
from collections.abc import Iterator, Sequence

from holecard_protocol.text import NAME_CHARS, name_key


def told_apart(names: Sequence[str]) -> Iterator[str]:
    """The first of each name keeps it. The others become `Ana (old)`, `Ana (old 2)` and so on."""
    keys = [name_key(name) for name in names]
    taken = set(keys)
    seen: set[str] = set()
    marked: Counter[str] = Counter()
    for name, key in zip(names, keys, strict=True):
        shown = name
        while key in seen and name_key(shown) in taken:
            marked[key] += 1
            mark = f" (old {marked[key]})".replace(" 1)", ")")
            shown = name[: NAME_CHARS - len(mark)].rstrip() + mark
        seen.add(key)
        taken.add(name_key(shown) if shown is not name else key)
        yield shown
