"""What others are shown of a tournament: its pages, its listing, and its entry in the lobby."""

from collections.abc import Mapping

from holecard_protocol import replies
from holecard_protocol import requests as r
from holecard_protocol.tournament import Entrant, TournamentListing, TournamentTable
from holecard_server.storage.entry import TournamentEntry
from holecard_server.tournament import draw
from holecard_server.tournament.state import Member, State

Reading = r.FetchTournament | r.ListTournamentTables


def entrant(member: Member) -> Entrant:
    withdrawn = bool(member.withdrawn)
    table = None if withdrawn else member.table
    return Entrant(
        member.name, member.place, member.bot, member.out, withdrawn, table, member.chips_tenths
    )


def in_order(state: State) -> list[Member]:
    """Those with no place yet, as they entered, and then the rest by place."""
    return sorted(state.members.values(), key=lambda member: member.place or 0)


def page(state: State, now: float, offset: int = 0) -> replies.Tournament:
    """For nobody in particular: it has no `you`."""
    return replies.Tournament(
        code=state.code,
        phase=state.phase,
        stage=state.stage,
        total=len(state.members),
        entrants=[entrant(m) for m in in_order(state)[offset : offset + r.PAGE_PLAYERS]],
        settings=state.settings,
        rules=state.rules,
        host=_host(state),
        remaining=len(state.remaining()),
        tables=len(state.tables),
        ended_at=state.ended_at,
        season=state.counts_towards or None,
        starts_in_s=seconds_until(_starts_at(state), now),
        paused=state.paused and not state.has_ended,
    )


def you(state: State, player_id: str) -> Entrant | None:
    member = state.members.get(player_id)
    return entrant(member) if member else None


def tables_page(
    state: State, live: Mapping[str, TournamentTable], request: r.ListTournamentTables
) -> replies.TournamentTables:
    """`live` has the latest from the tables that are still playing, by their codes."""
    tables = list(state.tables.items())[request.offset : request.offset + r.PAGE_TABLES]
    standings = [t.standing if t.standing.finished else live.get(c, t.standing) for c, t in tables]
    return replies.TournamentTables(standings, len(state.tables), id=request.id)


def listing(state: State) -> TournamentListing:
    winners = (member.name for member in state.members.values() if member.place == 1)
    return TournamentListing(
        code=state.code,
        phase=state.phase,
        stage=state.stage,
        total=len(state.members),
        settings=state.settings,
        rules=state.rules,
        host=_host(state),
        winner=next(winners, None),
        ended_at=state.ended_at,
        season=state.counts_towards or None,
        starts_at=_starts_at(state),
    )


def entry(state: State) -> TournamentEntry:
    people = state.people()
    is_open = state.phase == "open"
    return TournamentEntry(
        id=state.id,
        key=state.key,
        listing=listing(state),
        still_in=[member.id for member in people if not member.out],
        out=[member.id for member in people if member.out],
        tables=0 if is_open else len(state.tables) or draw.tables_for(len(state.remaining())),
        rematch_of=state.rematch_of,
        invited=state.invited if is_open else [],
        muted=list(state.muted),
    )


def seconds_until(moment: float | None, now: float) -> float | None:
    return None if moment is None else round(max(moment - now, 0.0), 2)


def _starts_at(state: State) -> float | None:
    return state.starts_at if state.phase == "open" else None


def _host(state: State) -> str | None:
    host = state.members.get(state.host or "")
    return host.name if host else None
