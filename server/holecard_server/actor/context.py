"""What all of a server's actors share. A simulation swaps `random` and `wall_clock` for fakes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from holecard_server.actor.mailbox import Mailbox
from holecard_server.actor.messages import Ref
from holecard_server.actor.supervisor import Supervisor
from holecard_server.config.settings import Settings
from holecard_server.engine.table import RandomBytes
from holecard_server.net.rates import Rates
from holecard_server.storage.interface import Kept
from holecard_server.storage.journal import Journal
from holecard_server.telemetry.meters import Meters


class Context(Struct, frozen=True):
    limits: Settings
    journal: Journal
    supervisor: Supervisor
    meters: Meters
    rates: Rates
    random: RandomBytes
    wall_clock: Callable[[], float]
    lobby: Mailbox[Any]
    running: dict[str, Ref]  # the saved actors on this node, by code. Only the lobby changes it.
    # Each takes a tournament's last state, and gives more to save in the commit that ends it.
    with_results: Sequence[Callable[[Any], Iterable[Kept]]] = ()

    def find(self, kind: str, code: str) -> Ref | None:
        """For a code that a client gave, which may be that of another kind of actor."""
        actor = self.running.get(code)
        return actor if actor and actor.kind == kind else None

    def post(self, code: str, message: object) -> bool:
        """Straight to the mailbox of the actor with that code. False unless it runs here."""
        if actor := self.running.get(code):
            actor.mailbox.post(message)
        return actor is not None
