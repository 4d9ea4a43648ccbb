"""Checks each shoe while you play, and asks for the seeds that you were not there to hear."""

import asyncio
import contextlib
from collections.abc import Callable

from holecard_client.client import Client
from holecard_client.errors import HolecardError, Refused
from holecard_client.fairness.checks import Observation, Verdict, check_shoe
from holecard_client.fairness.observer import Observer
from holecard_client.session import Message, Status
from holecard_protocol.replies import Left, Snapshot

_KEPT_SHOES = 32  # awaiting their seeds, and as many again that have had their verdict
_RETRY_S = 30.0  # a table that we left may play on from its shoe for a long time
_FINISH_S = 2.0

_Key = tuple[str, int]


class Auditor:
    """Calls `on_verdict` once for each shoe, and again if the server then contradicts itself."""

    def __init__(self, client: Client, on_verdict: Callable[[Verdict], object]) -> None:
        self._client = client
        self._on_verdict = on_verdict
        self._observer = Observer(client)
        self._open: dict[_Key, list[Observation]] = {}
        self._checked: dict[_Key, list[Observation] | None] = {}  # None once it has failed
        self._fetching: asyncio.Task[None] | None = None
        self._stop = client.listen(self._heard)
        self._record(self._observer.look())

    async def finish(self) -> None:
        """Give every shoe its verdict, and stop. Call it after leaving and before closing."""
        self._stop_fetching()
        try:
            self._record(self._observer.end_round())
            if self._client.status.state == "online":
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._fetch_seeds(), _FINISH_S)
        finally:
            self._stop()
            self._stop_fetching()
            for key in list(self._open):
                self._decide(key)

    def _heard(self, message: Message) -> None:
        if observations := self._observer.see(message):
            self._record(observations)
        if isinstance(message, Snapshot | Left):
            self._stop_fetching()
            if self._missed():
                self._fetching = asyncio.create_task(self._keep_fetching())
        elif isinstance(message, Status) and message.state == "closed":
            self._stop_fetching()

    def _record(self, observations: list[Observation]) -> None:
        due: dict[_Key, None] = {}
        for observation in observations:
            key = observation.key
            if key not in self._checked:
                self._open.setdefault(key, []).append(observation)
                if observation.seed or observation.breach:
                    due[key] = None
            elif earlier := self._checked[key]:
                earlier.append(observation)
                due[key] = None
        for key in due:
            self._decide(key)
        while len(self._open) > _KEPT_SHOES:
            self._decide(next(iter(self._open)))

    def _decide(self, key: _Key) -> None:
        first = key in self._open
        observations = self._open.pop(key) if first else self._checked[key]
        verdict = check_shoe(observations) if observations else None
        failed = verdict is not None and verdict.status == "FAILED"
        self._checked[key] = None if failed else observations
        if len(self._checked) > _KEPT_SHOES:
            del self._checked[next(iter(self._checked))]
        if verdict and (first or failed):
            self._on_verdict(verdict)

    def _missed(self) -> list[_Key]:
        """The shoes whose retirement we will not hear of."""
        view = self._client.view
        return [key for key in self._open if not view or key != (view.id, view.shoe.number)]

    async def _keep_fetching(self) -> None:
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

    def _stop_fetching(self) -> None:
        if self._fetching:
            self._fetching.cancel()
