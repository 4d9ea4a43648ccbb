"""Keeps `admin top` on a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from holecard_server.cli.top import draw
from holecard_server.cli.top.watch import Watch


def show(watch: Watch, intervals: Iterator[None], interval_s: float) -> None:
    bars = draw.BARS if sys.stdout.encoding.lower().startswith("utf") else draw.PLAIN_BARS

    def text() -> StyleAndTextTuples:
        size = app.output.get_size()
        lines = draw.screen(watch, size.columns, size.rows, interval_s, bars)
        return [(style, f"{words}\n") for style, words in lines]

    def leave(_event: object = None) -> None:
        if not app.is_done:
            app.exit()

    def follow() -> None:
        for _ in intervals:
            app.invalidate()
        if loop := app.loop:
            loop.call_soon_threadsafe(leave)

    keys = KeyBindings()
    for key in ("q", "Q", "c-c", "c-d"):
        keys.add(key)(leave)
    app: Application[None] = Application(
        Layout(Window(FormattedTextControl(text), always_hide_cursor=True)),
        key_bindings=keys,
        full_screen=True,
        refresh_interval=1,  # so that a server which hangs is seen to
    )
    with suppress(EOFError):  # the terminal has closed
        # A daemon thread, so that quitting never waits for the server to answer.
        app.run(pre_run=threading.Thread(target=follow, daemon=True).start)
