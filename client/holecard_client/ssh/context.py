"""What all of the door's connections share."""

import ipaddress
from dataclasses import dataclass

from holecard_client.ssh.channel import Channel
from holecard_client.ssh.odds import Calculator
from holecard_client.ssh.records import Records
from holecard_common.ssh import DoorLimits, Setup


@dataclass
class Context:
    setup: Setup
    limits: DoorLimits  # the latest: a connection keeps those that it began with
    channel: Channel
    records: Records
    calculator: Calculator


def origin_of(address: str) -> bytes:
    """What limits and turns are counted by. An IPv6 /64 is one address, as it is in the server."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return (getattr(parsed, "ipv4_mapped", None) or parsed).packed[:8]
