"""The real server and client library on a fake clock, network and disk, repeatable from a seed."""

import asyncio
import contextvars
import functools
import inspect
import math
import random
from contextlib import contextmanager

import pytest
import structlog
from msgspec.structs import replace

from holecard_client import Client, HolecardError
from holecard_server.config.settings import Settings
from holecard_server.net.listener import Listener
from holecard_server.server import Server
from tests.sim.disk import Disk, FlakyStore
from tests.sim.ledger import Ledger
from tests.sim.loop import MACHINE, Machine, VirtualLoop
from tests.sim.network import Network
from tests.sim.peer import Peer
from tests.support import stack_shoe

HOST, PORT = "127.0.0.1", 2121
_EPOCH = 1_800_000_000
_FAULTS = {"table_fault", "table_lost", "table_moved", "lobby_fault", "task_fault"}
_FAULTS |= {"tournament_fault", "tournament_lost", "tournament_moved"}


class Player(Client):
    """A client on a machine of its own, which remembers all that it heard."""

    def __init__(self, world, name, address, server=f"{HOST}:{PORT}", **options):
        super().__init__(server, name, **options)
        self.machine, self.heard = Machine(address), []
        self.listen(self.heard.append)
        if world.network.tap:
            self.listen(functools.partial(world.ledger.seen, self))

    async def connect(self):
        with on(self.machine):
            await super().connect()

    @property
    def link(self):
        return self.machine.sockets[-1]

    @property
    def asked(self):
        return self.seat.decision if self.seat else None

    def all(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]


@contextmanager
def on(machine):
    token = MACHINE.set(machine)
    try:
        yield
    finally:
        MACHINE.reset(token)


class World:
    """In any test, a fault in the log or a byte that the ledger objects to is a failure."""

    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.loop = VirtualLoop()
        self.loop.expected_errors = (HolecardError,)
        self.network = Network(self.loop, self.random)
        self.loop.create_server = self.network.create_server
        self.loop.sock_accept = self.network.sock_accept
        self.loop.connect_accepted_socket = self.network.connect_accepted_socket
        self.loop.create_connection = self.network.create_connection
        self.ledger = Ledger()
        self.disk = Disk(self.random, self.ledger)
        self.logs, self.expects_faults = [], False
        self.settings = Settings(
            host=HOST, port=PORT, operator_key="none", plain_from=("0.0.0.0/0", "::/0")
        )
        self.server = self.machine = None
        self.crashes = 0
        self.skipped_s = 0.0  # by the calendar alone
        self._writes_left = math.inf  # before a crash

    def run(self, main):
        with (
            pytest.MonkeyPatch.context() as self.patch,
            structlog.testing.capture_logs() as self.logs,
        ):
            # The client library takes its entropy and its jitter from these.
            self.patch.setattr("os.urandom", self.random.randbytes)
            self.patch.setattr("holecard_client.session.random", self.random)
            self.patch.setattr("holecard_server.net.operator_socket.bind", lambda *_: Listener([]))
            self.patch.setattr("holecard_server.net.entrance.first_byte", self.network.first_byte)
            try:
                result = contextvars.Context().run(self.loop.run_until_complete, main)
            finally:
                self.network.tap = None
                faults = [line for line in self.logs if line["event"] in _FAULTS]
                self.loop.close()
                self.disk.db.close()
                assert self.expects_faults or not faults, f"the server logged {faults[0]}"
        return result

    # Time

    @property
    def now(self):
        return self.loop.time()

    def set_calendar(self, timestamp):
        self.skipped_s = timestamp - _EPOCH - self.now

    async def wait(self, seconds=0.25):
        """By default, long enough for anything that has been sent to have had its effect."""
        await asyncio.sleep(seconds)

    async def until(self, condition, within_s=60.0):
        """Returns how long it took."""
        began = self.now
        while not condition():
            assert self.now - began < within_s, f"it did not happen within {within_s} s"
            await asyncio.sleep(0.01 + (self.now - began) / 100)
        return self.now - began

    # The server

    async def start(self, **settings):
        """Start a server on the same disk, with the last one's settings and these."""
        self.settings = replace(self.settings, **settings)
        self.network.tap, self._writes_left = self._tap, math.inf
        self.disk.on_commit.clear()
        self.machine, self._stop, ready = Machine(HOST), asyncio.Event(), asyncio.Event()
        with on(self.machine):
            self._serving = asyncio.create_task(self._serve(ready))
        await ready.wait()

    async def _serve(self, ready):
        self.server = Server(
            self.settings,
            store=FlakyStore(self.disk),
            random=self.random.randbytes,
            wall_clock=lambda: _EPOCH + self.now + self.skipped_s,
            block=self.loop.block,
        )
        async with self.server:
            ready.set()
            await self._stop.wait()

    async def stop(self):
        """As SIGTERM does."""
        self._stop.set()
        await self._serving
        self.machine.alive = False

    def crash(self, *, silently=False):
        """As `kill -9` does, or silently, as a power cut does."""
        if self.machine.alive:
            self.machine.alive = False
            self.crashes += 1
            for socket in self.machine.sockets:
                if silently:
                    socket.go_silent()
                socket.close()

    def crash_at_commit(self, moment):
        """`after` lets one write out first, so that one client sees the step and others do not."""
        self.disk.on_commit[moment] = self._allow_one_write if moment == "after" else self.crash

    def _allow_one_write(self):
        self._writes_left = 1

    def _tap(self, socket, data):
        if socket.machine is self.machine:
            self.ledger.sent(data)
            self._writes_left -= 1
            if self._writes_left == 0:
                self.crash()

    def stack_shoe(self, cards):
        """Every new shoe starts with these cards, so the ledger cannot check it by its seed."""
        stack_shoe(self.patch, cards)
        self.ledger.check_cards = False

    # Clients

    async def player(self, name, address="127.0.0.1", **options):
        player = Player(self, name, address, **options)
        await player.connect()
        return player

    async def scripted_server(self, answer, host=HOST, tls=False):
        """Listens in place of a real server. Returns the list of its ends of links, which grows."""
        peers = []

        def accept():
            peers.append(Peer(answer))
            return peers[-1]

        with on(Machine(host)):
            await self.loop.create_server(accept, host, PORT, ssl=tls)
        return peers

    def saved(self, player):
        """The ledger of the table that this player is at."""
        return self.ledger.tables[player.view.id]

    async def peer(self, name=None, address="127.0.0.1", **hello):
        """A bare socket. With a name, it has said hello."""
        with on(Machine(address)):
            _, peer = await self.loop.create_connection(Peer, HOST, PORT)
        if name:
            peer.welcome = await peer.ask("hello", version=1, name=name, **hello)
        return peer


def simulated(test):
    """Runs `async def test(world, ...)` in a new world."""

    @functools.wraps(test)
    def run(**fixtures):
        world = World()
        world.run(test(world, **fixtures))

    signature = inspect.signature(test)
    run.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])
    return run
