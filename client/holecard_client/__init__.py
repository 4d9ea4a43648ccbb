"""Holecard's client library. What this module exports is public; see docs/bots.md."""

from holecard_client.client import Client
from holecard_client.errors import Disconnected, HolecardError, ProtocolError, Refused, Untrusted
from holecard_client.session import Message, Status
from holecard_protocol import events, replies
from holecard_protocol.rules import PRESETS, Rules
from holecard_protocol.table import Stakes, TableSettings

__all__ = [
    "PRESETS",
    "Client",
    "Disconnected",
    "HolecardError",
    "Message",
    "ProtocolError",
    "Refused",
    "Rules",
    "Stakes",
    "Status",
    "TableSettings",
    "Untrusted",
    "events",
    "replies",
]
