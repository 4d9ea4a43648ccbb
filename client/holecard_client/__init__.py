"""Holecard's client library. What this module exports is public; see docs/reference/library.md."""

import importlib
from typing import TYPE_CHECKING

from holecard_client.client import Client
from holecard_client.errors import Disconnected, HolecardError, ProtocolError, Refused, Untrusted
from holecard_client.fairness.auditor import Auditor
from holecard_client.fairness.checks import Verdict
from holecard_client.history.writer import HandHistory
from holecard_client.session import Message, Status
from holecard_client.strategy import best_answer
from holecard_protocol import events, replies
from holecard_protocol.cards import count, total
from holecard_protocol.rules import PRESETS, Rules
from holecard_protocol.table import Hand, Listing, Player, Share, Shoe, Stakes, TableSettings
from holecard_protocol.tournament import (
    Entrant,
    Rank,
    SeasonRow,
    TournamentListing,
    TournamentSettings,
    TournamentTable,
)
from holecard_protocol.view import Seat, TableView

if TYPE_CHECKING:
    from holecard_client.counting.simulation import Simulation, simulate
    from holecard_client.odds import Advice, Odds, best_move, house_edge
else:

    def __getattr__(name: str) -> object:
        """These are loaded when first used, since numpy would delay the first hand."""
        if name in __all__:
            module = "counting.simulation" if name in ("Simulation", "simulate") else "odds"
            return getattr(importlib.import_module(f"holecard_client.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "PRESETS",
    "Advice",
    "Auditor",
    "Client",
    "Disconnected",
    "Entrant",
    "Hand",
    "HandHistory",
    "HolecardError",
    "Listing",
    "Message",
    "Odds",
    "Player",
    "ProtocolError",
    "Rank",
    "Refused",
    "Rules",
    "SeasonRow",
    "Seat",
    "Share",
    "Shoe",
    "Simulation",
    "Stakes",
    "Status",
    "TableSettings",
    "TableView",
    "TournamentListing",
    "TournamentSettings",
    "TournamentTable",
    "Untrusted",
    "Verdict",
    "best_answer",
    "best_move",
    "count",
    "events",
    "house_edge",
    "replies",
    "simulate",
    "total",
]
