"""Checks each shoe while you play, and asks for the seeds that you were not there to hear."""

import asyncio
import contextlib
from collections.abc import Callable

from holecard_client.client import Client
from holecard_client.errors import HolecardError, Refused
from holecard_client.evidence import Sighting, Verdict, judge
from holecard_client.session import Message, Status
from holecard_client.witness import Witness
from holecard_protocol.replies import Left, Snapshot

__all__ = ["Auditor", "Verdict"]

_KEPT_SHOES = 32  # awaiting their seeds, and as many again that have had their verdict
_RETRY_S = 30.0  # a table that we left may play on from its shoe for a long time
_FINISH_S = 2.0

_Key = tuple[str, int]


class Auditor:
    """Calls `on_verdict` once for each shoe, and again if the server then contradicts itself."""

    def __init__(self, client: Client, on_verdict: Callable[[Verdict], object]) -> None:
        self._client, self._on_verdict = client, on_verdict
        self._witness = Witness(client)
        self._open: dict[_Key, list[Sighting]] = {}
        self._judged: dict[_Key, list[Sighting] | None] = {}  # None once it has failed
        self._chasing: asyncio.Task[None] | None = None
        self._stop = client.listen(self._heard)
        self._weigh(self._witness.look())

    async def finish(self) -> None:
        """Give every shoe its verdict, and stop. Call it after leaving and before closing."""
        self._stop_chasing()
        try:
            self._weigh(self._witness.end_round())
            if self._client.status.state == "online":
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._fetch_seeds(), _FINISH_S)
        finally:
            self._stop()
            self._stop_chasing()
            for key in list(self._open):
                self._decide(key)

    def _heard(self, message: Message) -> None:
        if sightings := self._witness.see(message):
            self._weigh(sightings)
        if isinstance(message, Snapshot | Left):
            self._stop_chasing()
            if self._missed():
                self._chasing = asyncio.create_task(self._chase())
        elif isinstance(message, Status) and message.state == "closed":
            self._stop_chasing()

    def _weigh(self, sightings: list[Sighting]) -> None:
        due: dict[_Key, None] = {}
        for sighting in sightings:
            key = sighting.key
            if key not in self._judged:
                self._open.setdefault(key, []).append(sighting)
                if sighting.seed or sighting.breach:
                    due[key] = None
            elif earlier := self._judged[key]:
                earlier.append(sighting)
                due[key] = None
        for key in due:
            self._decide(key)
        while len(self._open) > _KEPT_SHOES:
            self._decide(next(iter(self._open)))

    def _decide(self, key: _Key) -> None:
        first = key in self._open
        sightings = self._open.pop(key) if first else self._judged[key]
        verdict = judge(sightings) if sightings else None
        failed = verdict is not None and verdict.status == "FAILED"
        self._judged[key] = None if failed else sightings
        if len(self._judged) > _KEPT_SHOES:
            del self._judged[next(iter(self._judged))]
        if verdict and (first or failed):
            self._on_verdict(verdict)

    def _missed(self) -> list[_Key]:
        """The shoes whose retirement we will not hear of."""
        view = self._client.view
        return [key for key in self._open if not view or key != (view.id, view.shoe.number)]

    async def _chase(self) -> None:
        while await self._fetch_seeds():
            await asyncio.sleep(_RETRY_S)

    async def _fetch_seeds(self) -> bool:
        """True if some are still missing. A seed that comes is heard like any other message."""
        for key in self._missed():
            try:
                await self._client.fetch_shoe(*key)
            except HolecardError as error:
                view = self._client.view
                replaced = view is not None and view.id == key[0] and view.shoe.number > key[1]
                lost = isinstance(error, Refused) and error.code == "no_such_shoe"
                if replaced and lost and key in self._open:
                    self._decide(key)
        return bool(self._missed())

    def _stop_chasing(self) -> None:
        if self._chasing:
            self._chasing.cancel()
