"""A page on the full screen. Only what is in view is laid out, however long the page is."""

from holecard_client.console.draw.frame import Size, paragraph, rows, title_bar
from holecard_client.console.pages import Block, Page, block_lines
from holecard_client.console.text.spans import Line


class Reader:
    def __init__(self, page: Page, *, following: bool = False) -> None:
        self.page = page
        self.following = following  # its end stays in view as it grows
        self.height = 1  # as it was last drawn
        self._top = (0, 0)  # the first row in view: a block, and a row of that block
        # Rows still to scroll. A frame scrolls a screenful at most, since it lays out each row.
        self.to_scroll = 0

    def draw(self, size: Size, edge: str, *, grows: bool) -> list[Line]:
        """`edge` heads the page. If it `grows`, the reader follows it once the end is in view."""
        height = self.height = max(size.height - 1, 1)
        blocks: list[Block] = [lambda width: paragraph(edge, width, "strong"), *self.page.body]
        drawn: dict[int, list[Line]] = {}

        def lines(block: int) -> list[Line]:
            if block not in drawn:
                drawn[block] = block_lines(blocks[block], size.width) if block < len(blocks) else []
            return drawn[block]

        def move(block: int, row: int) -> tuple[int, int]:
            """The place that is `row` rows from the start of `block`, within the page."""
            while row < 0 and block > 0:
                block -= 1
                row += len(lines(block))
            while block < len(blocks) and row >= len(lines(block)):
                row -= len(lines(block))
                block += 1
            return block, max(row, 0) if block < len(blocks) else 0

        end = (len(blocks), 0)
        block, row = move(end[0], -height) if self.following else min(self._top, end)
        step = max(-height, min(self.to_scroll, height))
        top = move(block, row + step)
        bottom = move(top[0], top[1] + height)
        if bottom == end:
            top = move(end[0], -height)
        self.to_scroll = 0 if top == self._top else self.to_scroll - step
        self._top = top
        self.following = grows and bottom == end
        shown = [line for block in range(top[0], bottom[0] + 1) for line in lines(block)][top[1] :]
        ways = ["Up"] * (top > (0 if edge else 1, 0)) + ["Down"] * (bottom != end)
        notes = [f"More: {'/'.join(ways)}", "PgUp/PgDn"] if ways else []
        spacer: list[Line] = [[]] if len(shown) < height else []
        title = title_bar(self.page.title, size.width, notes=notes)
        return [title, *rows([*spacer, *shown], height)]
