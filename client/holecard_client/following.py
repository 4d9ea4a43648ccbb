"""How each message changes what a client knows of the tournament that it has entered."""

from msgspec.structs import replace

from holecard_protocol.replies import Error, Notice, Reply, Tournament, WaitingRoom
from holecard_protocol.requests import PAGE_PLAYERS


def follow(known: Tournament | None, message: Reply) -> Tournament | None:
    if isinstance(message, Tournament):
        if known and known.code == message.code:
            return _with_first_page(known, message) if message.you else None
        unasked = message.id is None
        return message if unasked or is_still_in(message) else known
    if known is None:
        return None
    if isinstance(message, WaitingRoom) and message.code == known.code:
        return replace(known, total=message.total, entrants=message.entrants, host=message.host)
    if isinstance(message, Notice) and message.kind == "removed":
        return None
    if isinstance(message, Notice) and message.kind in ("paused", "resumed"):
        return replace(known, paused=message.kind == "paused")
    if isinstance(message, Error) and message.code == "no_such_tournament":
        return replace(known, phase="cancelled")  # it ended while we were away, and left no results
    return known


def _with_first_page(known: Tournament, message: Tournament) -> Tournament:
    """An answer may hold a later page of entrants, and does not say so."""
    same_stage = (known.phase, known.stage) == (message.phase, message.stage)
    if message.id is not None and message.total > PAGE_PLAYERS and same_stage:
        return replace(message, entrants=known.entrants)
    return message


def is_running(tournament: Tournament | None) -> bool:
    return tournament is not None and tournament.phase in ("open", "playing")


def is_still_in(tournament: Tournament | None) -> bool:
    """Whether a table of this tournament may yet ask something of us."""
    you = tournament.you if tournament else None
    return is_running(tournament) and you is not None and not (you.out or you.withdrawn)
