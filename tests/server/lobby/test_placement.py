"""Where a player belongs, as plain calls."""

import pytest

from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.rules import Rules
from holecard_protocol.table import Listing, TableSettings
from holecard_protocol.tournament import TournamentListing, TournamentSettings, TournamentTable
from holecard_server.lobby.directory import Directory
from holecard_server.lobby.placement import place
from holecard_server.storage.entry import Entry, Progress, TournamentEntry
from holecard_server.tournament.registry import Registry

HELLO = r.Hello(1, "")


def table(code, seated, progress=None):
    settings = TableSettings(listed=not progress)
    listing = Listing(
        code=code, settings=settings, rules=Rules(), players=seated, round=1, phase="betting"
    )
    return Entry(code, code, "", False, False, seated, listing, progress=progress)


def tournament(code, phase, still_in, out=()):
    listing = TournamentListing(
        code=code, phase=phase, stage=1, total=9, settings=TournamentSettings(), rules=Rules()
    )
    return TournamentEntry(code, code, listing, still_in, list(out), 1, None, [])


def where(player, wish):
    standing = TournamentTable(
        code="GAME", table="GAME-1", stage=1, number=1, tables=2, go_on=2, hands=1, hand=1,
        button=0, playing=(), ranking=(),
    )  # fmt: skip
    tables, tournaments = Directory(), Registry()
    tables.put(table("HERE", ["seated", "waiting and seated"]))
    tables.put(table("FAR", ["other"]))
    tables.put(table("GAME-1", ["playing"], Progress(standing, [], ["broke"])))
    tournaments.put(tournament("GAME", "playing", ["playing", "broke", "through"], ["out"]))
    tournaments.put(tournament("ROOM", "open", ["waiting", "waiting and seated"]))
    try:
        return place(player, wish, tables, tournaments, {"HERE"})
    except Refusal as refusal:
        return refusal.code


@pytest.mark.parametrize(
    ("player", "wish", "expected"),
    [
        ("new", HELLO, ("", "")),
        ("seated", HELLO, ("HERE", "")),
        ("seated", r.Hello(1, "", table=""), ("", "")),
        ("seated", r.Hello(1, "", table="far"), ("FAR", "")),
        ("seated", r.Hello(1, "", table="ROOM"), ("", "")),
        ("seated", r.QuickJoin(), ("HERE", "")),
        ("seated", r.Join("room"), "is_tournament"),
        ("seated", None, ("", "")),
        ("waiting", HELLO, ("", "ROOM")),
        ("waiting", r.Create(), ("", "")),
        ("waiting and seated", HELLO, ("HERE", "")),
        ("playing", None, ("GAME-1", "GAME")),
        ("playing", r.Hello(1, "", table="HERE"), ("GAME-1", "GAME")),
        ("playing", r.Join("game-1"), ("GAME-1", "")),
        ("playing", r.Join("HERE"), "not_now"),
        ("playing", r.Join("HERE", watch=True), ("HERE", "")),
        ("playing", r.Join("GAME-2", watch=True), ("GAME-2", "")),
        ("playing", r.Join("FAR", watch=True), "not_now"),
        ("playing", r.QuickJoin(), "not_now"),
        ("through", HELLO, ("", "GAME")),
        ("through", r.Join(""), "not_now"),
        ("through", r.Create(), "not_now"),
        ("broke", HELLO, ("GAME-1", "GAME")),
        ("broke", None, ("GAME-1", "")),
        ("broke", r.Join("FAR"), ("FAR", "")),
        ("out", HELLO, ("", "")),
    ],
)
def test_where_a_player_belongs(player, wish, expected):
    assert where(player, wish) == expected


def test_someone_who_has_gone_out_of_two_follows_the_later():
    tournaments = Registry()
    for code in ("FIRST", "LATER", "FIRST"):
        tournaments.put(tournament(code, "playing", [], ["ana"]))
    assert tournaments.followed_by("ana") == "LATER"
