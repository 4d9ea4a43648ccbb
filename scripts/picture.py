"""Draws docs/table.svg: a real console, in a pseudo-terminal, at a table with a stacked shoe."""

import asyncio
import contextlib
import itertools
import os
import sys
import tempfile
from html import escape
from pathlib import Path

import pytest

from holecard_client import PRESETS, Client, Stakes, TableSettings
from tests.e2e.terminal import answer, seated
from tests.support import serving, stack_shoe

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 14
GROUND = "#1b1d22"
INKS = {"default": "#dcdfe4", "red": "#ff6b6b", "green": "#5fd787", "magenta": "#d787d7"}
FONTS = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"
SHOE = "As Tc Td 8s Ah Qh 9d  Kd 6h 6s 8h 6c Js 5c  Ks  2d 8d  Kc  3c Ad"


async def play(stack):
    server = await stack.enter_async_context(serving())
    ana, ben, cy, eli, fay = [
        await stack.enter_async_context(Client(server.address, name))
        for name in ("Ana", "Ben", "Cy", "Eli", "Fay")
    ]
    view = await ana.create(TableSettings(name="Friday Night", stakes=Stakes()), PRESETS["vegas"])
    await ben.join(view.code)
    await cy.join(view.code)
    dee = stack.enter_context(seated(server, "Dee", view))
    await dee.sees("PLACE YOUR BET")
    await eli.join(view.code)
    await fay.join(view.code)
    await dee.play("20", "BET 20")
    for player, bet in ((ana, 50), (ben, 40), (cy, 25), (eli, 10), (fay, 100)):
        await answer(player, bet)
    await answer(ben, "hit")
    await answer(cy, "surrender")
    for asked, keys, label in (
        ("16", "p", "SPLIT"),
        ("1 of 2", "d", "DOUBLE"),
        ("2 of 2", "p", "SPLIT"),
    ):
        await dee.until(lambda asked=asked: asked in dee.lines[20])
        await dee.play(keys, label)
    await dee.sees("hand 2 of 3")
    await fay.say("three eights?!")
    await ben.say("double it, Dee")
    await dee.sees("double it")
    await dee.arm("d", "DOUBLE")
    await dee.sees("27s")
    return dee.screen


def style_of(cell):
    ink = INKS.get(cell.fg, f"#{cell.fg}")
    ground = GROUND if cell.bg == "default" else f"#{cell.bg}"
    if cell.reverse:
        ink, ground = ground, ink
    # The terminal helper keeps faint text as italics.
    return (
        ground,
        f'fill="{ink}"' + ' font-weight="bold"' * cell.bold + ' opacity=".6"' * cell.italics,
    )


def svg(screen):
    width = screen.columns * CELL_WIDTH + 2 * MARGIN
    height = screen.lines * CELL_HEIGHT + 2 * MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="15" '
        'shape-rendering="crispEdges">'
    )
    yield "<title>Six players at a Holecard table</title>"
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{GROUND}"/>'
    for row in range(screen.lines):
        top, cells = MARGIN + row * CELL_HEIGHT, screen.buffer[row]
        runs = itertools.groupby(range(screen.columns), lambda x, cells=cells: style_of(cells[x]))
        for (ground, ink), run in runs:
            places = {MARGIN + column * CELL_WIDTH: cells[column].data for column in run}
            if ground != GROUND:
                size = f'width="{len(places) * CELL_WIDTH}" height="{CELL_HEIGHT}"'
                yield f'<rect x="{min(places)}" y="{top}" {size} fill="{ground}"/>'
            # Each character gets its own place, so the columns hold in any font.
            if inked := {x: char for x, char in places.items() if char.strip()}:
                xs, text = " ".join(map(str, inked)), escape("".join(inked.values()))
                yield f'<text x="{xs}" y="{top + 14}" {ink}>{text}</text>'
    yield "</svg>"


async def main(path):
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        os.environ.update(HOME=home, XDG_DATA_HOME=home)
        stack_shoe(patch, SHOE)
        async with contextlib.AsyncExitStack() as stack:
            path.write_text("\n".join(svg(await play(stack))) + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
