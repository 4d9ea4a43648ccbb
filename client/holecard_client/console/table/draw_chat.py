"""The chat: what people said, among the lines of the table or the room itself."""

from collections.abc import Reversible

from holecard_client.console.draw.frame import cut
from holecard_client.console.draw.space import ALL, share
from holecard_client.console.table.narration import Note
from holecard_client.console.text.spans import Line, shorten, wrap

_WIDEST = 120  # a longer line is hard to read, and a screenful of them is dear to wrap


def note_lines(note: Note, width: int) -> list[Line]:
    """What someone said goes on behind a bar, so that no part of it can pass for a `*` line."""
    width = min(width, _WIDEST)
    if note.speaker is None:
        parts = enumerate(wrap(note.text, width - 5))
        return [[(note.style or "dim", f"  {' ' if row else '*'} {part}")] for row, part in parts]
    speaker = shorten(note.speaker, max(width // 3, width - 32, 4))
    first, *rest = wrap(f"{speaker}: {note.text}", width - 5)
    name, colon, said = first.partition(": ")
    lines = [[(note.style or "speaker", f"  {name}{colon}"), ("", said)]]
    return lines + [[("dim", "  | "), ("", part)] for part in rest]


def chat_lines(notes: Reversible[Note], width: int, height: int) -> list[Line]:
    """The latest notes that fit. The table's own lines leave two thirds of the rows to people."""
    said = _latest(notes, width, height, spoken=True)
    told = _latest(notes, width, height, spoken=False)
    last_said, last_told = (len(some[0][1]) if some else 0 for some in (said, told))
    all_said = sum(len(lines) for _, lines in said)
    allowed = share(
        height,
        ("said", 0, min(last_said, 2)),
        ("told", 0, min(last_told, 2)),
        ("said", 0, last_said),
        ("told", 0, max(last_told, height // 3)),
        ("said", 0, all_said),
        ("told", 0, ALL),
    )["told"]
    shown: list[Line] = []
    for age, lines in sorted([*said, *told]):
        room = height - len(shown)
        if (age, lines) in told:
            room = min(room, allowed)
            if len(lines) > room and age != told[0][0]:
                room = 0
            allowed = allowed - len(lines) if room else 0
        shown[:0] = cut(lines, room, width)
    return shown


def _latest(
    notes: Reversible[Note], width: int, height: int, *, spoken: bool
) -> list[tuple[int, list[Line]]]:
    """Enough notes of one kind to fill the rows, with their ages. No others are wrapped."""
    found = []
    for age, note in enumerate(reversed(notes)):
        if height <= 0:
            break
        if (note.speaker is not None) == spoken:
            found.append((age, note_lines(note, width)))
            height -= len(found[-1][1])
    return found
