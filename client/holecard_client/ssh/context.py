"""What all of the door's connections share."""

from dataclasses import dataclass

from holecard_client.coach.advisor import Advisor
from holecard_client.ssh.channel import Channel
from holecard_client.ssh.records import Records
from holecard_common.ssh import DoorLimits, Setup


@dataclass
class Context:
    setup: Setup
    limits: DoorLimits  # the latest: a connection keeps those that it began with
    channel: Channel
    records: Records
    advisor: Advisor
