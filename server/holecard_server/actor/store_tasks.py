"""The lobby never waits. Each call on the store is a task, which posts back what it found."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext

from holecard_protocol.replies import Reply
from holecard_protocol.requests import RequestId
from holecard_server.actor.context import Context
from holecard_server.actor.mailbox import Recipient
from holecard_server.lobby.messages import Failed, ToLobby
from holecard_server.net.connection import Connection

_AT_ONCE = 16  # so that a crowd signing in does not keep commits waiting behind it

Work = Callable[[], Awaitable[ToLobby | Reply]]
"""It gives a message for the lobby, or the connection's reply. It must not touch the lobby."""


class StoreTasks:
    def __init__(self, context: Context, lobby: Recipient[ToLobby]) -> None:
        self._context = context
        self._lobby = lobby
        self._slots = asyncio.Semaphore(_AT_ONCE)

    def start(
        self,
        connection: Connection,
        request_id: RequestId | None,
        work: Work,
        *,
        urgent: bool = False,
    ) -> None:
        self._context.meters.store_tasks += 1
        self._context.supervisor.start(self._run(connection, request_id, work, urgent))

    async def _run(
        self, connection: Connection, request_id: RequestId | None, work: Work, urgent: bool
    ) -> None:
        outcome: ToLobby | Reply
        try:
            async with nullcontext() if urgent else self._slots:
                if connection.closed:
                    raise ConnectionAbortedError
                outcome = await work()
        except Exception as error:
            outcome = Failed(connection, request_id, error)
        if isinstance(outcome, Reply):
            connection.answered(outcome)
        else:
            self._lobby.post(outcome)
