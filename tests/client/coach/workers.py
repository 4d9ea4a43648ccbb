"""A worker that shares this process, and so its warm calculator."""

import asyncio
import contextlib
import socket
import threading

from holecard_client.coach import worker


@contextlib.asynccontextmanager
async def worker_in_a_thread():
    ours, theirs = socket.socketpair()

    def serve():
        with theirs, theirs.makefile("rb") as questions, theirs.makefile("wb", 0) as answers:
            worker.serve(questions, answers)

    threading.Thread(target=serve, daemon=True).start()
    reader, writer = await asyncio.open_connection(sock=ours)
    with contextlib.closing(writer):
        yield reader, writer
