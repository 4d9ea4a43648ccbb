"""What the full screen writes to its terminal."""

import asyncio
import re
from types import SimpleNamespace

from holecard_client.console.displays import fullscreen
from holecard_client.ssh.terminal import RemoteTerminal
from tests.support import until

LIMITS = SimpleNamespace(ssh_paste_chars=100, ssh_keys_per_s=100)


async def show(console):
    frames = []
    terminal = RemoteTerminal("xterm", {}, frames.append, LIMITS, lambda _: None)
    task = asyncio.create_task(fullscreen.run(console.screen, terminal, ascii_cards=False))
    await until(lambda: b"Ctrl-C" in b"".join(frames))
    return SimpleNamespace(frames=frames, terminal=terminal, task=task)


async def end(console, shown):
    console.controller.end()
    await shown.task


async def test_only_rows_that_changed_are_written(pair):
    ana, _ = pair
    shown = await show(ana)
    shown.terminal.receive(b"hello ther")
    await until(lambda: b"hello ther" in shown.frames[-1])
    shown.frames.clear()
    ana.screen.changed()
    await until(lambda: ana.screen.drawn_table)
    assert shown.frames == []
    shown.terminal.receive(b"e")
    (frame,) = await until(lambda: shown.frames)
    assert set(re.findall(rb"\x1b\[(\d+)B", frame)) == {b"22"} and b"hello there" in frame
    await end(ana, shown)


async def test_the_terminal_is_put_back_and_nothing_is_drawn_afterwards(pair):
    ana, _ = pair
    shown = await show(ana)
    shown.terminal.receive(b"x")  # which asks for a frame
    await end(ana, shown)
    await asyncio.sleep(0.03)
    assert b"\x1b[?7h\x1b[?1049l\x1b[?2004l" in shown.frames[-1]
