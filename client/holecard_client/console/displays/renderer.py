"""Writes to the terminal only the rows that have changed.

A prompt_toolkit `Application` lays out and compares every cell of every frame, and its key bindings
take a megabyte. The ssh door runs hundreds of consoles in one process, and their rows are already
safe and as wide as the screen. So the console uses prompt_toolkit's input, output and styles
directly, and compares whole rows.
"""

import functools

from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Attrs

from holecard_client.console.displays.styles import STYLE
from holecard_client.console.draw.frame import CURSOR, Size
from holecard_client.console.text.spans import Line, columns, unstyled
from holecard_client.console.text.words import SUIT_LETTERS, in_ascii


class Renderer:
    def __init__(self, output: Output, *, ascii_cards: bool) -> None:
        self.output = output
        self._ascii_cards = ascii_cards
        self._depth = output.get_default_color_depth()
        self._is_open = False  # the terminal is on its alternate screen
        self._size: Size | None = None  # None while the screen holds nothing of ours
        self._shown: list[Line] = []

    def size(self) -> Size:
        rows, width = self.output.get_size()
        return Size(width, rows)

    def show(self, lines: list[Line], size: Size, *, bell: bool) -> None:
        if size != self._size:
            self._start_afresh(size)
        if lines != self._shown:
            self._write_changes(lines)
        if bell:
            self.output.bell()
        self.output.flush()

    def forget(self) -> None:
        """The next frame is written whole."""
        self._size = None

    def close(self) -> None:
        """Put the terminal back as it was."""
        output = self.output
        if self._is_open:
            self._is_open = False
            self.forget()
            output.cursor_goto(0, 0)
            output.erase_down()
            output.enable_autowrap()
            output.quit_alternate_screen()
            output.disable_bracketed_paste()
            output.show_cursor()
            output.flush()

    def _start_afresh(self, size: Size) -> None:
        output = self.output
        if not self._is_open:
            self._is_open = True
            output.enter_alternate_screen()
        output.enable_bracketed_paste()
        output.reset_cursor_key_mode()
        output.disable_autowrap()
        output.reset_attributes()
        output.erase_screen()
        self._size = size
        self._shown = []

    def _write_changes(self, lines: list[Line]) -> None:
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
