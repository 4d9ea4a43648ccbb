"""Times one bot of the client library, moving back to back at a server that has nobody else.

Usage: lone.py PYTHON STORE POWER_SAFE DURATION_S. An empty STORE or POWER_SAFE is the default.
It prints one JSON object.
"""

import contextlib
import json
import os
import sys
import time
from typing import Any

from holecard_client import Client, TableSettings
from holecard_loadtest.plan import Plan
from holecard_loadtest.run.cleanup import Scratch
from holecard_loadtest.run.machine import pin, run_loop, split_cores
from holecard_loadtest.run.servers import LOOPBACK, Node

WARM_UP_MOVES = 20


async def play(client: Client, duration_s: float) -> dict[str, Any]:
    await client.create(TableSettings(seats=1, decision_s=0))
    moves = -WARM_UP_MOVES
    began_at = seconds = 0.0
    async for asked in client.decisions():
        if moves <= 0:
            began_at = time.monotonic()
        await client.move(asked, "stand" if asked.kind == "turn" else asked.actions[-1])
        moves += 1
        seconds = time.monotonic() - began_at
        if moves > 0 and seconds > duration_s:
            break
    return {"actions": moves, "move_ms": round(1000 * seconds / moves, 3)}


async def measure(python: str, store: str, duration_s: float) -> dict[str, Any]:
    server_cores, bot_cores = split_cores(1)
    pin(os.getpid(), bot_cores)
    with contextlib.closing(Scratch()) as scratch:
        node = Node(Plan(server_python=python, store=store), scratch, LOOPBACK, server_cores)
        try:
            await node.start()
            async with Client(node.address) as client:
                return await play(client, duration_s)
        finally:
            node.kill()


if __name__ == "__main__":
    python, store, os.environ["HOLECARD_POWER_SAFE"], duration_s = sys.argv[1:]
    print(json.dumps(run_loop(measure(python, store, float(duration_s)))))
