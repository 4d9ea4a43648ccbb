"""The work that no request asks for: saving who still uses their name, and deleting what is old."""

import asyncio

from holecard_server.actor.context import Context
from holecard_server.lobby.messages import RenewNames
from holecard_server.names.register import Names
from holecard_server.storage.interface import StoreError
from holecard_server.telemetry.logs import log

_SAVE_EVERY_S = 1.0
_SWEEP_EVERY_S = 10.0


async def keep_up(context: Context, names: Names) -> None:
    limits = context.limits
    loop = asyncio.get_running_loop()
    sweep_at = 0.0
    failing = False
    while True:
        lifetimes_s = (limits.guest_name_s, limits.name_s, limits.history_s, limits.results_s)
        sweep_every_s = min(_SWEEP_EVERY_S, min(lifetimes_s) / 5)
        await asyncio.sleep(min(_SAVE_EVERY_S, sweep_every_s))
        try:
            sweep_due = loop.time() >= sweep_at
            if sweep_due:
                sweep_at = loop.time() + sweep_every_s
                await RenewNames().ask(context.lobby)
            await names.save_renewals()
            if sweep_due:
                store = context.journal.store
                now = context.wall_clock()
                await store.sweep(now, limits.history_s, limits.history_shoes)
                await store.forget_results(now - limits.results_s, limits.results)
                await store.forget_rounds(now - limits.history_s, limits.history_rounds)
                failing = False
        except StoreError as error:
            if not failing:  # it is tried again every second, and logged once
                log.error("upkeep_failed", reason=str(error))
            failing = True
