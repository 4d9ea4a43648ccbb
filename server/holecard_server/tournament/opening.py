"""New tournaments: from a request to a first state, which has no id or code yet."""

from msgspec.structs import replace

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_protocol.tournament import TournamentSettings
from holecard_server.actor.context import Context
from holecard_server.config.tables import check_tournament
from holecard_server.table.opening import checked_name, checked_rules, hashed_key
from holecard_server.tournament.saving import Results
from holecard_server.tournament.state import State


def requested(request: r.CreateTournament, creator: str, key: str, context: Context) -> State:
    """It is in no season yet. Raises `Refusal`."""
    settings = request.settings or TournamentSettings()
    settings = replace(settings, name=checked_name(settings.name, creator, "tournament"))
    rules = checked_rules(request.rules)
    check_tournament(settings, rules, context.limits)
    starts_at = context.wall_clock() + request.starts_in_s if request.starts_in_s else None
    return State(id="", code="", key=key, settings=settings, rules=rules, starts_at=starts_at)


def season_for(request: r.CreateTournament, creator_id: str, context: Context) -> str:
    """Only the owner may choose one, or anyone could farm points. Raises `Refusal`."""
    if creator_id == context.limits.owner:
        wanted = context.limits.owners_season if request.season is None else request.season
        return checked_season(wanted)
    if request.season:
        raise Refusal("not_host", "Only whoever runs the server may put a tournament in a season.")
    return ""


def checked_season(asked_for: str) -> str:
    if len(name := clean(asked_for)) > TABLE_NAME_CHARS:
        raise Refusal("invalid_table", f"A season's name may have {TABLE_NAME_CHARS} characters.")
    return name


def rematch(results: Results, context: Context) -> State:
    """It counts towards the same season if the owner enters it. Raises `Refusal`."""
    last = results.summary
    check_tournament(last.settings, last.rules, context.limits)
    owner = context.limits.owner
    return State(
        id="",
        code="",
        # The same for everyone who asks, so that they all enter one rematch.
        key=hashed_key(f"rematch {last.code}".encode()),
        settings=last.settings,
        rules=last.rules,
        rematch_of=last.code,
        invited=results.stayed,
        season=(last.season or "") if owner else "",
        season_needs=owner,
    )
