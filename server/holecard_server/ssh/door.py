"""Starts the ssh door, starts it again if it dies, and ends it with the server."""

import asyncio
import os
import socket
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path

import msgspec

from holecard_common import ssh
from holecard_server.actor.context import Context
from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.net.listener import bind
from holecard_server.ssh.channel import Accept, Channel
from holecard_server.ssh.files import load_host_key, open_records
from holecard_server.telemetry.logs import log

_COMMAND = (sys.executable, "-P", "-X", "utf8", "-m", "holecard_client.ssh")
_START_S = 60.0
_UNWELL_S = 3 * ssh.READY_S  # without a `Ready`, after which /healthz fails
_STUCK_S = 60.0  # and after which the door is started again
_STOP_S = ssh.GOODBYES_S + 1
_RESTART_S = (0.1, 10.0)  # the first wait, and the longest
_STEADY_S = 30.0  # a door that lasted this long starts the waits again


class Door:
    """The server keeps the listening sockets, so visitors queue while the door is restarting."""

    def __init__(
        self,
        context: Context,
        accept: Accept,
        listeners: list[socket.socket],
        tls_fingerprint: str,
    ) -> None:
        self.fingerprint = ""  # of the host key, once the door is open
        self.process: Process | None = None
        self._context = context
        self._closing = False
        self._clock = asyncio.get_running_loop().time
        self._ready_at = float("-inf")
        settings = context.limits
        store = context.journal.store
        self._channel = Channel(accept)
        self._setup = ssh.Setup(
            listeners=[listener.fileno() for listener in listeners],
            channel=self._channel.doors_end.fileno(),
            host_key=b"",  # `open` finds these two
            records=None,
            secret=store.secret,
            node=store.node,
            certificate=settings.tls_cert and str(Path(settings.tls_cert).absolute()),
            fingerprint=tls_fingerprint,
            limits=_door_limits(settings),
        )

    async def open(self) -> None:
        """Raises `StartupError`."""
        supervisor = self._context.supervisor
        supervisor.at_stop.push_async_callback(self._close)
        settings, store = self._context.limits, self._context.journal.store
        records = await open_records(settings, store, self._context.wall_clock())
        self._setup = msgspec.structs.replace(
            self._setup,
            host_key=await load_host_key(settings, store),
            records=str(records) if records else None,
        )
        await self._start()
        supervisor.start(self._keep_running())

    @property
    def admits(self) -> bool:
        """Whether a visitor who came now would be greeted."""
        return self._clock() - self._ready_at < _UNWELL_S

    def set_limits(self, settings: Settings) -> None:
        """For connections that are made from now on."""
        self._setup = msgspec.structs.replace(self._setup, limits=_door_limits(settings))
        self._write(self._setup.limits)

    async def _start(self) -> None:
        setup = self._setup
        try:
            self.process = await asyncio.create_subprocess_exec(
                *_COMMAND,
                stdin=PIPE,  # never closed while we live, so its end tells the door to stop
                stdout=PIPE,
                stderr=DEVNULL,  # it may be the host's screen
                env=_environment(),
                cwd="/",
                pass_fds=[*setup.listeners, setup.channel],
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )
            self._write(self._setup)  # its limits may have changed meanwhile
            first = await asyncio.wait_for(self._read(), _START_S)
        except OSError as error:
            first = ssh.Fault(error.strerror or "it hung")
        if isinstance(first, ssh.Ready):
            self.fingerprint = first.fingerprint
            self._ready_at = self._clock()
            return
        await self._stop()
        raise StartupError(
            f"Cannot start the ssh door: {first.reason}."
            if isinstance(first, ssh.Fault)
            else f"The ssh door ended as it started. To see why, run: {' '.join(_COMMAND)}"
        )

    async def _keep_running(self) -> None:
        clock = self._clock
        wait_s = _RESTART_S[0]
        while True:
            began_at = clock()
            with suppress(TimeoutError):
                await self._follow_reports()
            self._ready_at = float("-inf")
            status = await self._stop()
            if self._closing:
                return
            log.error("ssh_door_died", status=status)
            if clock() - began_at > _STEADY_S:
                wait_s = _RESTART_S[0]
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, _RESTART_S[1])
            if self._closing:
                return
            try:
                await self._start()
                log.info("ssh_door_restarted")
            except StartupError as error:
                log.error("ssh_door_failed", reason=str(error))

    async def _follow_reports(self) -> None:
        """Until the door ends. Raises `TimeoutError` if it stops greeting visitors."""
        async with asyncio.timeout(_STUCK_S) as patience:
            while report := await self._read():
                if isinstance(report, ssh.Ready):
                    self._ready_at = self._clock()
                    patience.reschedule(self._ready_at + _STUCK_S)
                elif isinstance(report, ssh.LimitMet):
                    self._context.meters.refusals[report.limit] += 1
                else:
                    log.error("ssh_door_fault", reason=report.reason)

    async def _read(self) -> ssh.Report | None:
        """None once the door has ended."""
        assert self.process and self.process.stdout
        try:
            line = await self.process.stdout.readline()
            report: ssh.Report = msgspec.json.decode(line, type=ssh.Report)
        except ValueError:
            return None
        return report

    def _write(self, message: ssh.Setup | ssh.DoorLimits) -> None:
        if self.process and self.process.stdin and not self.process.stdin.is_closing():
            self.process.stdin.write(msgspec.json.encode(message) + b"\n")

    async def _close(self) -> None:
        self._closing = True
        await self._stop()
        self._channel.close()

    async def _stop(self) -> int | None:
        """The door's exit status."""
        process = self.process
        if not process or not process.stdin:
            return None
        process.stdin.close()
        try:
            return await asyncio.wait_for(process.wait(), _STOP_S)
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill()
            return await process.wait()


def check() -> None:
    """Raises `StartupError`."""
    if sys.platform == "win32":
        raise StartupError("The ssh door needs Linux or macOS. Visitors can use any system.")


async def listen(settings: Settings) -> list[socket.socket]:
    """Sockets for the door to accept from, at the game's own addresses. Raises `StartupError`."""
    listener = await bind(settings.host, settings.ssh_port)
    try:
        listener.listen()
    except StartupError:
        listener.close()
        raise
    return listener.sockets


def _environment() -> dict[str, str]:
    """Only what finds our code and the time zone. HOLECARD_PASSWORD must not reach a visitor."""
    needed = ("PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "TZ", "TZDIR")
    return {name: os.environ[name] for name in needed if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "HOME": "/",  # asyncssh needs one, and a container's user may have no entry in passwd
    }


def _door_limits(settings: Settings) -> ssh.DoorLimits:
    limits = msgspec.convert(settings, ssh.DoorLimits, from_attributes=True)
    # A record lasts as long as its name.
    return msgspec.structs.replace(limits, name_s=max(settings.name_s, settings.results_s))
