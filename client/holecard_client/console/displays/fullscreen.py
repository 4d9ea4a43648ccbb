"""Puts a `Screen` on a terminal, with prompt_toolkit."""

import asyncio
import functools
import time

from prompt_toolkit import Application
from prompt_toolkit.application import create_app_session, run_in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, Window

from holecard_client.console.displays.renderer import RowRenderer
from holecard_client.console.displays.screen import Screen
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.displays.terminal import Terminal
from holecard_client.console.draw.frame import Size
from holecard_client.console.input.keys import read_key
from holecard_client.console.text.spans import Line

_FRAME_S = 0.02  # the least time between two frames
_MOST_CPU = 0.1  # the share of a core that drawing may take, however large the window
_AVERAGED_S = 2.0  # over this long, so that one slow frame does not delay the next


class _FullScreen(Application[None]):
    def __init__(self, screen: Screen, terminal: Terminal, ascii_cards: bool) -> None:
        keys = KeyBindings()
        keys.add(Keys.Any)(self._press)
        keys.add(Keys.SIGINT)(self._press)
        super().__init__(
            Layout(Window()),  # never shown: the renderer asks for whole rows
            key_bindings=keys,
            full_screen=True,
            erase_when_done=True,
            terminal_size_polling_interval=terminal.size_poll_s,
            after_render=self._drawn,
            input=terminal.open_input(),
            output=terminal.open_output(),
        )
        self.renderer = RowRenderer(self.output, self._lines, ascii_cards=ascii_cards)
        # None of prompt_toolkit's own bindings applies here, and they take a megabyte.
        self._default_bindings = self._page_navigation_bindings = KeyBindings()
        self.ttimeoutlen = 0.05  # how long Esc waits to be told from an arrow key
        self.timeoutlen = None  # type: ignore[assignment]  # no binding is a sequence of keys
        self._screen = screen
        self._suspend = terminal.suspender()
        self._frame: asyncio.TimerHandle | None = None
        self._next_frame_at = 0.0
        self._rested_at = 0.0
        self._tick: asyncio.TimerHandle | None = None
        self._clock_left_s = 0.0

    @functools.cached_property
    def current_buffer(self) -> Buffer:
        """No buffer has the focus, so prompt_toolkit would make a dummy for every key."""
        return Buffer()

    def invalidate(self) -> None:
        """Ask for a frame. prompt_toolkit's own way is safe from threads, and costs a task."""
        if self.loop and not self._frame:
            self._frame = self.loop.call_at(self._next_frame_at, self._draw_frame)

    def exit_when_over(self) -> None:
        self.create_background_task(self._wait_until_over())

    async def _wait_until_over(self) -> None:
        await asyncio.wait([self._screen.controller.over])
        if self.future and not self.future.done():
            self.exit()

    def _draw_frame(self) -> None:
        self._frame = None
        began_s = time.thread_time()
        self._redraw()
        rest_s = (time.thread_time() - began_s) / _MOST_CPU
        now = asyncio.get_running_loop().time()
        self._rested_at = max(self._rested_at, now - _AVERAGED_S) + rest_s
        self._next_frame_at = max(now + _FRAME_S, self._rested_at)

    def _lines(self, size: Size) -> list[Line]:
        try:
            return draw(self._screen, size)
        except Exception as error:  # prompt_toolkit would not put the terminal back
            self._screen.controller.fail(error)
            return []

    def _drawn(self, _: Application[None]) -> None:
        self._screen.editor.shown()
        if self._screen.bell_due:
            self._screen.bell_due = False
            self.output.bell()
        self._set_tick()

    def _set_tick(self) -> None:
        """Ask for a frame at the moment when the clock will show another second."""
        if self._tick:
            self._tick.cancel()
        table = self._screen.controller.table
        room = self._screen.controller.room
        if self.loop and (clock := table and table.clock()):
            stands_still = clock[0] == self._clock_left_s
            self._clock_left_s = clock[0]
            wait_s = 1.0 if stands_still else clock[0] % 1
            self._tick = self.loop.call_later(wait_s + 0.005, self.invalidate)
        elif self.loop and room and (left_s := room.break_left_s):
            self._tick = self.loop.call_later(left_s % 1 + 0.005, self.invalidate)

    def _press(self, event: KeyPressEvent) -> None:
        press = event.key_sequence[0]
        if press.key == Keys.ControlL:
            self.renderer.clear()
        elif press.key == Keys.Ignore:
            pass
        elif press.key != Keys.ControlZ:
            self._screen.press(*read_key(press))
        elif self._screen.controller.may_suspend():
            self._screen.editor.timing.show(None)
            run_in_terminal(self._suspend)


async def run(screen: Screen, terminal: Terminal, *, ascii_cards: bool) -> None:
    """Until the controller ends. The terminal is then as it was."""
    app = _FullScreen(screen, terminal, ascii_cards)
    screen.redraw = terminal.on_resize = app.invalidate
    screen.controller.start(screen.keep_listing())
    try:
        # A session of its own, or the current app could be another console's in this process.
        with create_app_session(app.input, app.output):
            await app.run_async(app.exit_when_over, set_exception_handler=False)
    except (EOFError, OSError):
        screen.controller.end(leave=False)  # the terminal has gone: its player may be back
    finally:
        screen.redraw = terminal.on_resize = lambda: None
        await screen.edges.close()
