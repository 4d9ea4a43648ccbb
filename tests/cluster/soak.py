"""Long runs on a private PostgreSQL.

Usage: `python -m tests.cluster.soak [faults | tournament | cost TABLES RATE]`.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from tests.cluster import ledger
from tests.server.storage.postgres import MISSING, Postgres, binaries

RESTARTS = 5
_FAULTS = "--tables 100 --rate 300 --duration 60 --preset vegas --faults kill=20,freeze=20"
_JUST_DOWN = "SELECT FROM holecard.nodes WHERE now() - renewed_at BETWEEN '2 s' AND '3 s'"


async def load_test(url, flags):
    process = await asyncio.create_subprocess_exec(
        *(Path(sys.executable).with_name("holecard-loadtest"), "run", "--json", "--nodes=3"),
        *(f"--store={url}", *flags.split()),
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await process.communicate()
    if not output:
        sys.exit("The load test did not run.")
    return json.loads(output)


async def restart_now_and_then(postgres, url, done):
    """Each time just after a node was killed or frozen, before its tables have been adopted."""
    for _ in range(RESTARTS):
        await asyncio.sleep(45)
        while not await ledger.query(url, _JUST_DOWN):
            await asyncio.sleep(0.5)
        await asyncio.to_thread(postgres.stop)
        await asyncio.sleep(2 + 2 * len(done))  # for less than a lease, and then for more
        await asyncio.to_thread(postgres.start)
        done.append(time.monotonic())


async def faults(postgres):
    url, restarts = postgres.new_database(), []
    await ledger.install(url)
    restarting = asyncio.create_task(restart_now_and_then(postgres, url, restarts))
    run = await load_test(url, _FAULTS)
    restarting.cancel()
    kept = ("duration_s", "rounds", "actions", "faults", "takeover_s", "timeouts", "examples")
    report = {key: run[key] for key in (*kept, "errors", "violations", "idle_tables")}
    report |= {"database_restarts": len(restarts), "ledger": await ledger.audit(url)}
    print(json.dumps(report, indent=2))
    harmed = (
        run["errors"] or run["violations"] or run["idle_tables"] or report["ledger"]["breaches"]
    )
    return not harmed and len(restarts) == RESTARTS and run["faults"] == {"kill": 20, "freeze": 20}


async def tournament(postgres, faults="kill=20,freeze=10"):
    url = postgres.new_database()
    await ledger.install(url)
    run = await load_test(url, f"--tournament 216 --preset vegas --faults {faults}")
    kept = ("duration_s", "faults", "takeover_s", "timeouts", "tournament", "failures", "examples")
    report = {key: run[key] for key in kept} | {"ledger": await ledger.audit(url)}
    print(json.dumps(report, indent=2))
    return run["status"] == 0 and not report["ledger"]["breaches"]


async def cost(postgres, tables="500", rate="2000"):
    """The database's CPU time while the bots play at a steady rate."""
    url, began_at, samples = postgres.new_database(), time.monotonic(), []
    flags = f"--tables {tables} --rate {rate} --duration 75"
    playing = asyncio.create_task(load_test(url, flags))
    while not playing.done():
        samples.append((time.monotonic() - began_at, postgres.cpu_s()))
        await asyncio.sleep(1)
    run = playing.result()
    steady = [s for s in samples if 10 < s[0] - run["ramp_up_s"] < run["duration_s"] - 2]
    cores = (steady[-1][1] - steady[0][1]) / (steady[-1][0] - steady[0][0])
    report = {
        "actions_per_s": run["actions_per_s"],
        "database_cpu_percent": round(100 * cores, 1),
        "database_cpu_us_per_action": round(1e6 * cores / run["actions_per_s"]),
        "nodes_cpu_us_per_action": run["server"]["cpu_us_per_action"],
    }
    print(json.dumps(report, indent=2))
    return not run["errors"] and not run["violations"]


if __name__ == "__main__":
    if not binaries():
        sys.exit(f"{MISSING}.")
    name, *arguments = sys.argv[1:] or ["faults"]
    with Postgres(fsync=True) as private:
        runs = {"faults": faults, "tournament": tournament, "cost": cost}
        sys.exit(not asyncio.run(runs[name](private, *arguments)))
