"""The foot of the lobby's screen."""

from holecard_client.console.draw.frame import cut, paragraph, rows, rule
from holecard_client.console.lounge.model import Lounge
from holecard_client.console.table.draw_chat import chat_lines
from holecard_client.console.text.spans import Line

_NAMED = 24


def lounge_lines(lounge: Lounge, width: int, height: int) -> list[Line]:
    """A rule, who else is online, and the chat."""
    others = lounge.others(_NAMED)
    text = f"Online: {others}" if others else "Nobody else is online."
    people = paragraph(text, width, "" if others else "dim")
    shown = cut(people, max(height // 3, 1 if lounge.notes else 2), width)
    more = "/who" * (len(shown) < len(people) or lounge.people.total > _NAMED + 1)
    top = [rule(width, "People and chat", more), *shown]
    return rows([*top, *chat_lines(lounge.notes, width, height - len(top))], height)
