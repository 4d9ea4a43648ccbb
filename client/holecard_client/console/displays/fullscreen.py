"""Puts a `Screen` on a terminal: keys go in, and frames come out."""

import asyncio
import contextlib
import random

from holecard_client.console.displays.renderer import Renderer
from holecard_client.console.displays.screen import Screen
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.displays.terminal import Terminal

_FRAME_S = 0.02  # the least time between two frames
_BUSY_S = 0.003  # a frame that starts this late shares its loop with other work
_PUT_OFF_S = 0.1
_MOST_PUT_OFF = 8  # times in a row


class _FullScreen:
    def __init__(self, screen: Screen, terminal: Terminal, ascii_cards: bool) -> None:
        self._screen = screen
        self._renderer = Renderer(terminal.open_output(), ascii_cards=ascii_cards)
        self._loop = asyncio.get_running_loop()
        self._rest_s = terminal.rest_s
        self._frame: asyncio.TimerHandle | None = None
        self._next_frame_at = 0.0
        self._due_at = 0.0
        self._may_put_off = _MOST_PUT_OFF  # more times
        self._tick: asyncio.TimerHandle | None = None
        self._clock_left_s = 0.0

    def redraw(self) -> None:
        """Ask for a frame."""
        if not self._frame:
            self._due_at = max(self._next_frame_at, self._loop.time() + self._rest_s())
            self._frame = self._loop.call_at(self._due_at, self._draw_frame)

    def press(self, key: str, text: str) -> None:
        if key == "gone":
            self._screen.controller.end(leave=False)  # its player may be back
        elif key == "c-l":
            self._renderer.forget()
        elif not self._screen.controller.over.done():
            self._screen.press(key, text)
        if self._frame and self._may_put_off not in (0, _MOST_PUT_OFF):  # one has been put off
            self._frame.cancel()
            self._frame = None
            self._next_frame_at = 0.0
        self._may_put_off = 0
        self.redraw()

    def make_way(self) -> bool:
        """For Ctrl-Z. The next frame, which comes after the suspension, takes the screen back."""
        self.redraw()
        if not self._screen.controller.may_suspend():
            return False
        self._screen.editor.timing.show(None)
        self._renderer.close()
        return True

    def close(self) -> None:
        for timer in (self._frame, self._tick):
            if timer:
                timer.cancel()
        with contextlib.suppress(OSError):
            self._renderer.close()

    def _draw_frame(self) -> None:
        screen = self._screen
        self._frame = None
        # A rest has been imposed since this frame was asked for.
        if self._rest_s():
            self.redraw()
            return
        # Over ssh, many consoles share one loop. When it is busy, echoes of keys go first.
        if self._may_put_off > 1 and self._loop.time() > self._due_at + _BUSY_S:
            self._may_put_off -= 1
            self._next_frame_at = self._loop.time() + random.uniform(0, _PUT_OFF_S)
            self.redraw()
            return
        self._may_put_off = _MOST_PUT_OFF
        try:
            size = self._renderer.size()
            self._renderer.show(draw(screen, size), size, bell=screen.bell_due)
        except OSError:  # the terminal has gone
            screen.controller.end(leave=False)
        except Exception as error:
            screen.controller.fail(error)
        screen.bell_due = False
        self._next_frame_at = self._loop.time() + _FRAME_S
        screen.editor.shown()
        self._set_tick()

    def _set_tick(self) -> None:
        """Ask for a frame at the moment when the clock will show another second."""
        if self._tick:
            self._tick.cancel()
        table = self._screen.controller.table
        room = self._screen.controller.room
        if clock := table and table.clock():
            stands_still = clock[0] == self._clock_left_s
            self._clock_left_s = clock[0]
            wait_s = 1.0 if stands_still else clock[0] % 1
            self._tick = self._loop.call_later(wait_s + 0.005, self.redraw)
        elif room and (left_s := room.break_left_s or room.starts_in_s):
            self._tick = self._loop.call_later(left_s % 1 + 0.005, self.redraw)


async def run(screen: Screen, terminal: Terminal, *, ascii_cards: bool) -> None:
    """Until the controller ends. The terminal is then as it was."""
    shown = _FullScreen(screen, terminal, ascii_cards)
    screen.redraw = shown.redraw
    screen.controller.start(screen.keep_listing())
    try:
        with (
            terminal.keys(shown.press, shown.make_way),
            terminal.resizes(shown.redraw),
            contextlib.closing(shown),
        ):
            shown.redraw()
            await asyncio.wait([screen.controller.over])
    finally:
        screen.redraw = lambda: None
        await screen.edges.close()
