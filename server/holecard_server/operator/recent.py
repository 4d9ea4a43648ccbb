"""`admin chat` and `admin players --recent`: each node's own rows, and how they are merged."""

from datetime import UTC, datetime
from operator import itemgetter

from holecard_protocol.text import name_key, read_code
from holecard_protocol.tournament import tournament_of
from holecard_server.lobby.peers import Row
from holecard_server.net.bans import Bans
from holecard_server.net.connections import Connections


def chat_rows(connections: Connections, who: str, player: str) -> list[Row]:
    """`who` is a name or a code, and `player` is the id of whoever has that name now."""
    recent = connections.admission.recent
    recent.forget_old()
    key = name_key(who)
    code = read_code(who)
    names = {name for name in {said.name for said in recent.chat} if name_key(name) == key}
    places = {
        where
        for where in {said.where for said in recent.chat}
        if code in (where.upper(), tournament_of(where))
    }
    return [
        {
            "time": said.at,
            "where": said.where,
            "name": said.name,
            "address": said.address,
            "text": said.text,
        }
        for said in recent.chat
        if said.player == player or said.name in names or said.where in places
    ]


def merged_chat(rows: list[Row]) -> list[Row]:
    return [row | {"time": in_utc(row["time"])} for row in sorted(rows, key=itemgetter("time"))]


def leaver_rows(connections: Connections) -> list[Row]:
    """With a bare id for each who is connected here, since another node may list them as gone."""
    recent = connections.admission.recent
    recent.forget_old()
    here = [{"id": each.account.id} for each in connections.signed_in() if each.account]
    return here + [
        {"id": player, "name": leaver.name, "address": leaver.address, "left": leaver.at}
        for player, leaver in recent.leavers.items()
    ]


def merged_leavers(rows: list[Row], bans: Bans) -> list[Row]:
    """The latest first."""
    connected = {row["id"] for row in rows if "left" not in row}
    gone = sorted((row for row in rows if row["id"] not in connected), key=itemgetter("left"))
    latest = {row["id"]: row for row in gone}
    return [
        {
            "name": row["name"],
            "address": row["address"],
            "left": in_utc(row["left"]),
            "banned": bool(bans.refusal(row["address"], name_key(row["name"]))),
        }
        for row in reversed(gone)
        if latest[row["id"]] is row
    ]


def in_utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"
