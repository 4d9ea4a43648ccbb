"""The servers that a run starts for itself: on loopback, with their files in a temporary folder."""

import asyncio
import contextlib
import json
import os
import random
import socket
import ssl
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from holecard_client import Disconnected
from holecard_client.link import dial
from holecard_client.trust import Trust
from holecard_common.address import Address
from holecard_common.paths import as_written
from holecard_loadtest.plan import CannotRun, Plan
from holecard_loadtest.run.cleanup import Scratch
from holecard_loadtest.run.machine import Gauge, pin
from holecard_protocol.text import clean
from holecard_server.errors import StartupError
from holecard_server.storage import load_test

LOOPBACK = "127.0.0.1"
_SCRIPT = str(Path(__file__).with_name("node.py"))
_START_S = 120.0  # it may have thousands of tables to recover
_STOP_S = 30.0
# Below the ports that the system hands to clients, so no bot takes that of a killed server.
_PORTS = range(10000, 32768)
# These name the files and the address of the user's real server, which a run must leave alone.
_NOT_INHERITED = (
    "HOLECARD_CONFIG",
    "HOLECARD_PASSWORD",
    "HOLECARD_PASSWORD_FILE",
    "HOLECARD_TLS_CERT",
    "HOLECARD_TLS_KEY",
    "HOLECARD_ADVERTISE",
    "HOLECARD_SSH_HOST_KEY",
    "HOLECARD_SSH_RECORDS",
)
_CHURN_RETENTION_S = {"EMPTY_TABLE_S": "5", "GUEST_NAME_S": "5", "HISTORY_S": "5", "HOLD_S": "5"}


class Node:
    def __init__(self, plan: Plan, scratch: Scratch, host: str, cores: set[int] | None) -> None:
        folder = scratch.folder
        self._scratch = scratch
        self.address = Address(host, _free_port(), bool(plan.tls_cert))
        metrics_port = _free_port() if plan.churn_s else 0
        self.metrics = f"http://{LOOPBACK}:{metrics_port}/metrics" if metrics_port else ""
        self._python = plan.server_python
        self._cores = cores
        self._log = folder / f"{self.address.port}.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._spent_s = 0.0  # by the processes before this one
        self.gauge: Gauge | None = None
        self._store = plan.store or str(folder / "load.db")
        self._flags = {
            "--host": LOOPBACK,
            "--port": self.address.port,
            "--operator-key": folder / f"{self.address.port}.key",
            "--metrics-host": LOOPBACK,
            "--metrics-port": metrics_port,
            "--tls-cert": plan.tls_cert,
            "--tls-key": plan.tls_key,
            "--advertise": self.address if host != LOOPBACK and plan.nodes > 1 else None,
        }
        retention = _CHURN_RETENTION_S if plan.churn_s else {}
        # A password, or a URL that holds one, must not show in the list of processes.
        self._environment = {
            **{f"HOLECARD_{name}": value for name, value in retention.items()},
            **{name: value for name, value in os.environ.items() if name not in _NOT_INHERITED},
            "HOLECARD_STORE": as_written(self._store),
            load_test.OWN_SERVER: "1",
            **({"HOLECARD_PASSWORD": plan.password} if plan.password else {}),
        }

    async def start(self) -> None:
        flags = [f"{flag}={as_written(str(v))}" for flag, v in self._flags.items() if v]
        with self._log.open("ab") as log, self._log.open("rb") as said:
            said.seek(0, os.SEEK_END)
            process = self._process = subprocess.Popen(
                [self._python, "-P", _SCRIPT, "run", *flags],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=self._environment,
                start_new_session=True,  # so that Ctrl-C leaves it up while the tables close
            )
            self._scratch.add(process.pid)
            self._spent_s = self.cpu_s()
            self.gauge = Gauge(process.pid)
            if self._cores:
                pin(process.pid, self._cores)
            text = b""
            deadline = asyncio.get_running_loop().time() + _START_S
            while b'"listening"' not in text:
                if process.poll() is not None or asyncio.get_running_loop().time() > deadline:
                    lines = (text + said.read()).decode(errors="replace").strip().splitlines()
                    why = clean(lines[-1]).removeprefix("Error: ") if lines else "It said nothing."
                    raise CannotRun(f"The server did not start. {why}")
                await asyncio.sleep(0.02)
                text += said.read()

    def cpu_s(self) -> float:
        return self._spent_s + (self.gauge.cpu_s() if self.gauge else 0)

    def check_alive(self) -> None:
        if self._process and (status := self._process.poll()) is not None:
            self.kill()
            raise CannotRun(f"The server stopped by itself, with status {status}.")

    def kill(self) -> None:
        self.cpu_s()
        process = self._process
        self._process = None
        if process:
            process.kill()
            process.communicate()
            self._scratch.discard(process.pid)

    def freeze(self, frozen: bool) -> None:
        if self._process:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(self._process.pid)
                process.suspend() if frozen else process.resume()

    async def stop(self) -> list[str]:
        """Returns what went wrong in its life."""
        troubles: list[str] = []
        if process := self._process:
            process.terminate()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_STOP_S):
                    while process.poll() is None:
                        await asyncio.sleep(0.02)
            if process.returncode != 0 and sys.platform != "win32":
                troubles.append("The server did not stop cleanly when asked to.")
            self.kill()
        with self._log.open(errors="replace") as log:
            troubles += exceptions_in(log)
        return troubles

    def store_mb(self) -> float | None:
        """A SQLite store's size, with its write-ahead log."""
        files = [path for path in (self._store, f"{self._store}-wal") if os.path.isfile(path)]
        return sum(map(os.path.getsize, files)) / 2**20 if files else None


async def claim_store(plan: Plan) -> None:
    try:
        if plan.store:
            await load_test.claim(plan.store)
    except StartupError as error:
        raise CannotRun(f"The server did not start. {error}") from None


async def certified_host(plan: Plan) -> str:
    """The name for this machine under which the bots will trust the server's certificate."""
    if not plan.tls_cert:
        return LOOPBACK
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(plan.tls_cert, plan.tls_key, password="")
    except OSError:
        return LOOPBACK  # the server says better what is wrong with it
    loop = asyncio.get_running_loop()
    trial = await loop.create_server(asyncio.Protocol, LOOPBACK, 0, ssl=context)
    with contextlib.closing(trial):
        for host in (LOOPBACK, "localhost"):
            with contextlib.suppress(Disconnected):
                address = Address(host, trial.sockets[0].getsockname()[1], tls=True)
                link = await dial(address, Trust(address, plan.ca), lambda _: None)
                link.end(Disconnected())
                return host
    raise CannotRun(
        f"The bots would not trust {plan.tls_cert}. It must be for 127.0.0.1 or localhost, "
        "and unless it signs itself, --ca must name its issuer."
    )


def _free_port() -> int:
    for port in random.SystemRandom().sample(_PORTS, 100):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port
    raise CannotRun("There is no free port for a server.")


def exceptions_in(log: Iterable[str]) -> Iterator[str]:
    for line in log:
        if line.startswith("Traceback"):
            yield "The server printed a traceback."
        elif '"where"' in line:
            with contextlib.suppress(ValueError, LookupError):
                entry = json.loads(line)
                place = "".join(f" at {frame}" for frame in entry["where"][-1:])
                yield f"The server logged `{entry['event']}`: {entry['error']}{place}."
