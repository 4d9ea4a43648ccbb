"""Puts a `Screen` on a terminal, with prompt_toolkit."""

import asyncio

from prompt_toolkit import Application
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, UIContent, UIControl, Window

from holecard_client.console.displays.screen import Screen
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.displays.styles import STYLE
from holecard_client.console.draw.frame import CURSOR, Size
from holecard_client.console.input.keys import key_name, suspender
from holecard_client.console.text.spans import Line, unstyled
from holecard_client.console.text.words import SUIT_LETTERS, in_ascii

_TICK_S = 0.5


class _Control(UIControl):
    def __init__(self, screen: Screen, ascii_cards: bool) -> None:
        self._screen = screen
        self._ascii_cards = ascii_cards

    def is_focusable(self) -> bool:
        return True

    def create_content(self, width: int, height: int) -> UIContent:
        try:
            lines = draw(self._screen, Size(width, height))
        except Exception as error:  # prompt_toolkit would not put the terminal back
            self._screen.controller.fail(error)
            lines = []
        cursors = (
            Point(len(unstyled(line[: line.index(CURSOR)])), row)
            for row, line in enumerate(lines)
            if CURSOR in line
        )
        cursor = next(cursors, None)
        return UIContent(
            lambda row: self._fragments(lines[row]), len(lines), cursor, show_cursor=bool(cursor)
        )

    def _fragments(self, line: Line) -> StyleAndTextTuples:
        fragments: StyleAndTextTuples = []
        for style, text in line:
            if self._ascii_cards:
                text = text.translate(SUIT_LETTERS) if "face" in style else in_ascii(text)
            fragments.append((f"class:{style.replace(' ', ',')}" if style else "", text))
        return fragments


async def run(screen: Screen, *, ascii_cards: bool) -> None:
    """Until the controller ends. The terminal is then as it was."""
    controller = screen.controller
    keys = KeyBindings()
    suspend = suspender()

    @keys.add(Keys.Any)
    @keys.add(Keys.SIGINT)
    def _(event: KeyPressEvent) -> None:
        press = event.key_sequence[0]
        if press.key == Keys.ControlL:
            event.app.renderer.clear()
        elif press.key != Keys.ControlZ:
            screen.press(key_name(press), press.data)
        elif controller.may_suspend():
            screen.editor.timing.show(None)
            run_in_terminal(suspend)

    def drawn(app: Application[None]) -> None:
        screen.editor.shown()
        if screen.bell_due:
            screen.bell_due = False
            app.output.bell()

    async def tick() -> None:
        while not controller.over.done():
            await asyncio.wait([controller.over], timeout=_TICK_S)
            if controller.table and controller.table.clock():
                app.invalidate()
        if app.future and not app.future.done():
            app.exit()

    def start_ticking() -> None:
        app.create_background_task(tick())

    app: Application[None] = Application(
        Layout(Window(_Control(screen, ascii_cards))),
        style=STYLE,
        include_default_pygments_style=False,
        key_bindings=keys,
        full_screen=True,
        erase_when_done=True,
        min_redraw_interval=0.02,
        after_render=drawn,
    )
    app.ttimeoutlen = 0.05  # how long Esc waits to be told from an arrow key
    screen.redraw = app.invalidate
    controller.start(screen.keep_listing())
    try:
        await app.run_async(start_ticking, set_exception_handler=False)
    except (EOFError, OSError):
        controller.end(leave=False)  # the terminal has gone: its player may be back
    finally:
        screen.redraw = lambda: None
        await screen.edges.close()
