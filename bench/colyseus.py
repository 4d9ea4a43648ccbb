"""Drives rooms.mjs as the load test drives Holecard: the same pace, histogram and CPU gauge.

Usage: colyseus.py game|relay TABLES SEATS RATE WARM_UP_S DURATION_S. It prints one JSON object.
"""

import asyncio
import functools
import gc
import json
import os
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import msgpack

from holecard_loadtest.bots.pace import Lane, Metronome
from holecard_loadtest.results.record import Durations
from holecard_loadtest.run.machine import Gauge, pin, raise_file_limit, run_loop, split_cores

HOST = "127.0.0.1"
# The first byte of a Colyseus frame
JOINED = 10
MESSAGE = 13
STATE = 14
PATCH = 15

MOVE = bytes([MESSAGE]) + msgpack.packb("move")
MOVED = bytes([MESSAGE]) + msgpack.packb("moved")
JOINING_AT_ONCE = 50
HITS = 0.5  # of moves, which gives a round about as many actions as the load test's bots do


class Seat(asyncio.Protocol):
    """Just enough WebSocket for binary frames of under 64 KiB, and for sending short ones."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._unread = b""
        self._upgraded = False
        self.seq = 0
        self.joined: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.table: Table | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(
            f"GET {self._path} HTTP/1.1\r\nHost: {HOST}\r\nConnection: Upgrade\r\n"
            f"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )

    def send(self, payload: bytes) -> None:
        mask = os.urandom(4)
        size = len(payload)
        masked = (int.from_bytes(payload) ^ int.from_bytes((mask * size)[:size])).to_bytes(size)
        if not self._transport.is_closing():  # and then the seat is counted as an error
            self._transport.write(bytes([0x82, 0x80 | size]) + mask + masked)

    def data_received(self, data: bytes) -> None:
        unread = self._unread + data
        if not self._upgraded and b"\r\n\r\n" in unread:
            self._upgraded = True
            unread = unread.partition(b"\r\n\r\n")[2]
        while self._upgraded and len(unread) > 1:
            start, size = (4, int.from_bytes(unread[2:4])) if unread[1] == 126 else (2, unread[1])
            if len(unread) < (end := start + size):
                break
            self._received(unread[start:end])
            unread = unread[end:]
        self._unread = unread

    def _received(self, payload: bytes) -> None:
        if payload[0] == JOINED:
            self.send(payload[:1])
            self.joined.set_result(None)
        elif payload[0] == STATE:
            pass  # the whole state, which the game sends to a seat once, as it joins
        # A patch has no number. Each move makes one, so a seat that misses any ends up short.
        elif self.table and (payload[0] == PATCH or self.table.seq_of(payload) == self.seq + 1):
            self.seq += 1
            if self is self.table.mover and self.seq == self.table.moves:
                self.table.answered()
        else:
            raise ValueError(f"the room sent {payload!r}")


class Table:
    def __init__(self, seats: list[Seat], pace: Metronome, timed: Callable[[float], None]) -> None:
        self.seats = seats
        self.moves = 0
        self.mover = seats[0]
        self._pace = pace
        self._timed = timed
        self._lane = Lane()
        self._due = 0.0
        self._last_event = (b"", 0)
        for seat in seats:
            seat.table = self
        pace.offer(self._lane, self._move)

    def seq_of(self, payload: bytes) -> int:
        """Decodes an event once for all the seats, as the load test does."""
        if payload != self._last_event[0]:
            self._last_event = payload, msgpack.unpackb(payload.removeprefix(MOVED))["seq"]
        return self._last_event[1]

    def answered(self) -> None:
        self._timed(time.monotonic() - self._due)
        self._pace.answered(self._lane)
        self._pace.offer(self._lane, self._move)

    def _move(self, due: float) -> bool:
        self._due = due
        self.moves += 1
        self.mover = self.seats[self.moves % len(self.seats)]
        action = "hit" if random.random() < HITS else "stand"
        self.mover.send(MOVE + msgpack.packb({"decision": self.moves, "action": action}))
        return True


async def fill_rooms(port: int, kind: str, rooms: int, seats: int) -> list[list[Seat]]:
    reader, writer = await asyncio.open_connection(HOST, port)
    loop = asyncio.get_running_loop()
    filled = []
    for _room in range(rooms):
        route = f"create/{kind}"
        room = []
        for number in range(seats):
            body = json.dumps({"seats": seats, "seat": number})
            writer.write(
                f"POST /matchmake/{route} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: "
                f"application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            held = json.loads(await reader.readexactly(length))
            route = f"joinById/{held['roomId']}"
            path = "/{processId}/{roomId}?sessionId={sessionId}".format(**held)
            _, seat = await loop.create_connection(functools.partial(Seat, path), HOST, port)
            await seat.joined
            room.append(seat)
        filled.append(room)
    writer.close()
    return filled


async def drive(
    kind: str, tables: int, seats: int, rate: float, warm_up_s: float, duration_s: float
) -> Any:
    raise_file_limit(tables * seats, "use fewer tables")
    server_cores, driver_cores = split_cores(1)
    pin(os.getpid(), server_cores)  # for Node to inherit, with every thread that it starts
    node = await asyncio.create_subprocess_exec(
        *("node", Path(__file__).with_name("rooms.mjs")),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"NODE_ENV": "production"},
        start_new_session=True,  # as Holecard is started: Linux shares out CPU time by session
    )
    pin(os.getpid(), driver_cores)
    try:
        assert node.stdout
        port = int(await node.stdout.readline())
        server = Gauge(node.pid)
        empty_mb = server.rss_mb()
        shares = [len(range(n, tables, JOINING_AT_ONCE)) for n in range(JOINING_AT_ONCE)]
        filled = await asyncio.gather(*(fill_rooms(port, kind, share, seats) for share in shares))
        gc.disable()
        latencies_s: list[float] = []
        pace = Metronome(rate)
        playing = [Table(room, pace, latencies_s.append) for rooms in filled for room in rooms]
        await asyncio.sleep(warm_up_s)

        latencies_s.clear()
        pace.restart()
        driver = Gauge(os.getpid())
        peak_mb = 0.0
        began_at = time.monotonic()
        server_s = server.cpu_s()
        driver_s = driver.cpu_s()
        while time.monotonic() < began_at + duration_s:
            await asyncio.sleep(0.5)
            peak_mb = max(peak_mb, server.rss_mb())
        server_s = server.cpu_s() - server_s
        driver_s = driver.cpu_s() - driver_s
        actions = len(latencies_s)
        seconds = time.monotonic() - began_at
        latency = Durations()
        latency.add(latencies_s + pace.unsent_s())

        pace.hold()
        await asyncio.sleep(1)  # for the last events
        return {
            "actions": actions,
            "actions_per_s": round(actions / seconds, 1),
            "errors": sum(seat.seq != table.moves for table in playing for seat in table.seats),
            "latency_ms": {"p50": latency.ms(50), "p99": latency.ms(99), "max": latency.ms(100)},
            "generator": {"cpu_percent": round(100 * driver_s / seconds, 1)},
            "server": {
                "cpu_us_per_action": round(1e6 * server_s / actions, 1),
                "cpu_percent": round(100 * server_s / seconds, 1),
                "rss_mb": round(peak_mb, 1),
                "empty_rss_mb": round(empty_mb, 1),
            },
        }
    finally:
        node.kill()
        await node.wait()


if __name__ == "__main__":
    kind, tables, seats, *pace = sys.argv[1:]
    print(json.dumps(run_loop(drive(kind, int(tables), int(seats), *map(float, pace)))))
