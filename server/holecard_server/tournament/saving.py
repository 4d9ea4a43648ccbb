"""A tournament as the bytes that a store keeps: while it runs, and as results once it has ended."""

import msgspec
from msgspec.structs import replace

from holecard_protocol import replies
from holecard_protocol.requests import PAGE_PLAYERS
from holecard_protocol.tournament import Entrant
from holecard_protocol.wire import by_tag
from holecard_server.storage import codec
from holecard_server.storage.interface import KeptResults, SavedTable
from holecard_server.tournament import reports
from holecard_server.tournament.state import FACTS, State

_FACTS = by_tag(FACTS)


def checkpoint(state: State) -> bytes:
    return codec.save(state, codec.TOURNAMENT)


def restore(saved: SavedTable) -> State:
    """Raises `Unreadable`."""
    with codec.naming_damage(f"tournament {saved.code}"):
        state = codec.read(saved.checkpoint, State, codec.TOURNAMENT)
        for fact in codec.facts(saved, _FACTS):
            state.apply(fact)
    return state


class Results(msgspec.Struct):
    """The entrants stay packed, so that reading a page does not cost what the whole field would."""

    summary: replies.Tournament
    players: list[str]
    entrants: list[msgspec.Raw]  # of those players
    stayed: list[str]  # the people who followed it to the end

    def page(self, offset: int, player_id: str) -> replies.Tournament:
        entrants = [_entrant(raw) for raw in self.entrants[offset : offset + PAGE_PLAYERS]]
        was_in = player_id in self.players
        you = _entrant(self.entrants[self.players.index(player_id)]) if was_in else None
        return replace(self.summary, entrants=entrants, you=you)


def results_to_keep(state: State) -> KeptResults:
    assert state.ended_at is not None
    members = reports.in_order(state)
    results = Results(
        summary=replace(reports.page(state, state.ended_at), entrants=[]),
        players=[member.id for member in members],
        entrants=[msgspec.Raw(msgspec.msgpack.encode(reports.entrant(m))) for m in members],
        stayed=[member.id for member in state.people()],
    )
    finished = state.phase == "finished"
    return KeptResults(
        code=state.code,
        ended_at=state.ended_at,
        listed=finished and state.settings.listed,
        listing=codec.save(reports.listing(state)),
        body=codec.seal(msgspec.msgpack.encode(results)),
        places={m.id: m.place for m in members if finished and m.place and not m.bot},
    )


def read_results(body: bytes) -> Results:
    """Raises `Unreadable`."""
    return msgspec.msgpack.decode(codec.unseal(body), type=Results)


def _entrant(raw: msgspec.Raw) -> Entrant:
    return msgspec.msgpack.decode(raw, type=Entrant)
