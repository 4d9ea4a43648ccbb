"""Writes to the terminal only the rows that have changed.

prompt_toolkit's own renderer lays out and compares every cell of every frame. The console's rows
are already safe and exactly as wide as the screen, so comparing whole rows is enough.
"""

import functools
from collections.abc import Callable
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.layout import Layout
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.renderer import Renderer
from prompt_toolkit.styles import Attrs

from holecard_client.console.displays.styles import STYLE
from holecard_client.console.draw.frame import CURSOR, Size
from holecard_client.console.text.spans import Line, columns, unstyled
from holecard_client.console.text.words import SUIT_LETTERS, in_ascii


class RowRenderer(Renderer):
    def __init__(
        self, output: Output, draw: Callable[[Size], list[Line]], *, ascii_cards: bool
    ) -> None:
        super().__init__(STYLE, output, full_screen=True)
        self._draw = draw
        self._ascii_cards = ascii_cards
        self._depth = output.get_default_color_depth()
        self._size: Size | None = None  # None while the screen holds nothing of ours
        self._shown: list[Line] = []

    def render(self, app: Application[Any], layout: Layout, is_done: bool = False) -> None:
        rows, width = self.output.get_size()
        size = Size(width, rows)
        lines = self._draw(size)
        if size != self._size:
            self._start_afresh(size)
        if lines == self._shown:
            return
        self.output.hide_cursor()
        for row, line in enumerate(lines):
            if row >= len(self._shown) or line != self._shown[row]:
                self._go_to(row)
                self._write(line)
        self._shown = lines
        for row, line in enumerate(lines):
            if CURSOR in line:
                self._go_to(row, columns(unstyled(line[: line.index(CURSOR)])))
                self.output.show_cursor()
        self.output.flush()

    def erase(self, leave_alternate_screen: bool = True) -> None:
        self._size = None
        self.output.cursor_goto(0, 0)
        super().erase(leave_alternate_screen)

    def request_absolute_cursor_position(self) -> None:
        """Not needed: rows are counted from the top of the screen."""

    def _start_afresh(self, size: Size) -> None:
        output = self.output
        # `Renderer.reset` reads these two flags to put the terminal back.
        if not self._in_alternate_screen:
            self._in_alternate_screen = True
            output.enter_alternate_screen()
        self._bracketed_paste_enabled = True
        output.enable_bracketed_paste()
        output.reset_cursor_key_mode()
        output.disable_autowrap()
        output.reset_attributes()
        output.erase_screen()
        self._size = size
        self._shown = []

    def _go_to(self, row: int, column: int = 0) -> None:
        # From the corner, because prompt_toolkit's outputs disagree on where counting starts.
        self.output.cursor_goto(0, 0)
        self.output.cursor_down(row)
        self.output.cursor_forward(column)

    def _write(self, line: Line) -> None:
        *spans, last = line
        ends_blank = not last[0] and last[1].isspace()
        write_spans(self.output, spans if ends_blank else line, self._depth, self._ascii_cards)
        if ends_blank:
            self.output.erase_end_of_line()


def write_spans(output: Output, spans: Line, depth: ColorDepth, ascii_cards: bool) -> None:
    """Write in colour where the cursor is, and leave the colours as they were."""
    current = ""
    for style, text in spans:
        if not text:
            continue
        if style != current:
            current = style
            output.set_attributes(_attributes(style), depth)
        if ascii_cards:
            text = text.translate(SUIT_LETTERS) if "face" in style else in_ascii(text)
        output.write(text)
    if current:
        output.reset_attributes()


@functools.cache
def _attributes(style: str) -> Attrs:
    return STYLE.get_attrs_for_style_str(f"class:{style.replace(' ', ',')}" if style else "")
