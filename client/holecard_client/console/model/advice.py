"""Hints and house edges, worked out where they cannot delay a key."""

import asyncio
import contextlib
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from subprocess import DEVNULL, PIPE

from holecard_protocol.events import Asked
from holecard_protocol.rules import Rules, changes

_DELAY_S = 0.2  # rules that are only passed on the way to others are not worked out


def hint(rules: Rules, cards: Sequence[str], up: str, asked: Asked, hands: int) -> str:
    """The best move and why. It loads numpy the first time, so call it in a thread."""
    from holecard_client.odds import best_move

    try:
        advice = best_move(rules, cards, up, asked.actions, hands=hands)
    except ValueError:
        return "There is no hint for this hand."
    return hint_sentence(advice.returns)


def hint_sentence(returns: Mapping[str, float]) -> str:
    ranked = sorted(returns, key=returns.__getitem__, reverse=True)
    best = ranked[0].replace("_", " ")
    why = "wins the most" if returns[ranked[0]] > 0 else "loses the least"
    each = ", ".join(f"{move.replace('_', ' ')} {returns[move]:+.1%}" for move in ranked)
    return f"Hint: {best.upper()}, which {why}. Expected return on your bet: {each}."


class Edges:
    """House edges from `holecard odds`, run as a child: a thread would share our processor."""

    def __init__(self, found: Callable[[], None]) -> None:
        self._found = found
        self._known: dict[Rules, str] = {}
        self._wanted: Rules | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def sentence(self, rules: Rules) -> str:
        """What is known now. If that is nothing, `found` is called when it is."""
        if rules not in self._known and rules != self._wanted:
            self._wanted = rules
            for task in self._tasks:
                task.cancel()
            task = asyncio.create_task(self._look_up(rules))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return self._known.get(rules, "House edge with best play: working it out...")

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _look_up(self, rules: Rules) -> None:
        await asyncio.sleep(_DELAY_S)
        self._known[rules] = await edge_sentence(rules)
        self._found()


async def edge_sentence(rules: Rules) -> str:
    flags = [f"--rule={key}={value}" for key, value in changes(rules).items()]
    command = [sys.executable, "-P", "-m", "holecard_client.cli", "odds", "--json", *flags]
    try:
        report = json.loads(await _output(command))
    except (OSError, ValueError):
        return "The house edge could not be worked out."
    edge = report["edge_percent"]
    figure = f"about {edge:.2f}% (an estimate)" if report["estimate"] else f"{edge:.2f}%"
    return f"House edge with best play: {figure}{', in your favour' * (edge < 0)}."


async def _output(command: list[str]) -> bytes:
    child = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
    )
    try:
        return (await child.communicate())[0]
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await child.wait()
