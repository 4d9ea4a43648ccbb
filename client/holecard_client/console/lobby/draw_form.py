"""The screen that sets up a table."""

import math

from holecard_client.console.draw.frame import CURSOR, Size, cut, paragraph, rows, rule, title_bar
from holecard_client.console.draw.space import ALL, share
from holecard_client.console.lobby.form import Form, value_name
from holecard_client.console.text.spans import Line, Span, columns, head, left, length, safe, tail
from holecard_common.typed.table_options import TABLE_OPTIONS
from holecard_protocol.rules import OPTIONS

_LABEL_COLUMNS = 25
_CONTROL_COLUMNS = 21  # what most of them fit in
_SHARED_ROWS = (("name", "seats", "listed"), ("min_bet", "max_bet"), ("starting_credits", "rebuys"))
_NAME_COLUMNS = 22


def draw_form(form: Form, size: Size, verdict: Span) -> list[Line]:
    """`verdict` is the edge of the rules as they stand, or what is wrong with the form."""
    width = size.width
    option = form.fields[form.key]
    longest = max((field.description for field in form.fields.values()), key=len)
    judged = paragraph(verdict[1], width, verdict[0])
    given = share(
        size.height - 2,
        ("fields", 0, 3),
        ("verdict", 0, max(len(judged), math.ceil(80 / width))),
        ("description", 0, len(paragraph(longest, width))),
        ("fields", 0, ALL),
    )
    room = given["fields"]
    groups = [(key,) for key in form.keys] if width < 80 else _groups(form.keys)
    lines = [_fields(form, group, width) for group in groups]
    at = next(row for row, group in enumerate(groups) if form.key in group)
    split = next(row for row, group in enumerate(groups) if group[0] in OPTIONS)
    differs = "+ differs from Classic" if width >= 44 else "+ not Classic"
    lines.insert(split, rule(width, "House options", differs))
    at += at >= split
    start = max(0, min(at - room + 2, len(lines) - room, at))
    below = len(lines) - start - room
    described = cut(paragraph(option.description, width), given["description"], width)
    return [
        title_bar(
            f"Create a {form.thing}", width, notes=["Enter creates it as shown"][: width // 50]
        ),
        *rows(lines[start:], room),
        rule(width, option.label, f"{below} more{' below' * (width >= 50)}" if below > 0 else ""),
        *rows(described, given["description"]),
        *rows(judged, given["verdict"]),
    ]


def _groups(keys: list[str]) -> list[tuple[str, ...]]:
    groups = [tuple(key for key in group if key in keys) for group in _SHARED_ROWS]
    shared = {key: group for group in groups for key in group}
    return list(dict.fromkeys(shared.get(key, (key,)) for key in keys))


def _fields(form: Form, group: tuple[str, ...], width: int) -> Line:
    line: Line = []
    for key in group:
        option = form.fields[key]
        chosen = key == form.key
        changed = key in OPTIONS and form.value(key) != option.default
        label = option.label + " +" * changed
        label_columns = max(
            len(label) + 1, 0 if line else min(_LABEL_COLUMNS, width - _CONTROL_COLUMNS)
        )
        line += [
            ("strong", "> " if chosen else "  "),
            ("you" if chosen else "strong" if changed else "", left(label, label_columns)),
        ]
        line += [*_control(form, key, width - length(line)), ("", " ")]
    return line


def _control(form: Form, key: str, room: int) -> Line:
    value = form.value(key)
    choices = form.choices(key)
    chosen = key == form.key
    style = "chosen" if chosen else ""
    cursor = [CURSOR] if chosen else []
    if form.fields[key].type is bool:
        return [(style, "["), *cursor, (style, "x]" if value else " ]")]
    if not choices:
        box = min(_NAME_COLUMNS if form.is_text(key) else 13, room - 3)
        text = safe("" if value is None else str(value))
        if not form.is_text(key) and text.isdecimal():
            text = f"{int(text):,}"
        text = tail(text, box - 1) if chosen else head(text, box)
        usual = "100 x minimum"[:box] if form.fields[key].default is None and not text else ""
        rest = " " * (box - columns(text + usual))
        return [(style, f"[{text}"), *cursor, (style or "dim", usual), (style, f"{rest}]")]
    shown = value_name(key, value)
    gap = " " * (len(shown) + 4 <= room)
    stepper = [(style, f"<{gap}"), *cursor, (style, f"{shown}{gap}>")]
    if key == "preset":
        others = " ".join(name for name in choices if name != value)
        return [*stepper, ("dim", f"  {others}" * (length(stepper) + 2 + len(others) <= room))]
    buttons: Line = []
    for choice in choices:
        name = value_name(key, choice)
        if choice == value:
            buttons += [(style or "strong", "("), *cursor, (style or "strong", f"*) {name}")]
        else:
            buttons.append(("", f"( ) {name}"))
        buttons.append(("", "  "))
    if len(choices) <= 5 and length(buttons) - 2 <= room:
        return buttons
    ends = (
        f"  {form.fields[key].takes}"
        if form.fields[key].type is int and key not in TABLE_OPTIONS
        else ""
    )
    return [*stepper, ("dim", ends * (length(stepper) + len(ends) <= room))]
