"""What all of a server's actors share. A simulation swaps the last two for fakes."""

from collections.abc import Callable
from typing import NamedTuple

from holecard_server.actor.supervisor import Supervisor
from holecard_server.config.settings import Settings
from holecard_server.engine.table import RandomBytes
from holecard_server.storage.journal import Journal
from holecard_server.telemetry.meters import Meters


class Context(NamedTuple):
    limits: Settings
    journal: Journal
    supervisor: Supervisor
    meters: Meters
    random: RandomBytes
    wall_clock: Callable[[], float]
