"""A table's settled rounds as the hand log keeps them, and the keys that they are found by."""

from collections.abc import Iterable

import msgspec

from holecard_common.history import Round
from holecard_protocol.text import name_key
from holecard_protocol.tournament import tournament_of
from holecard_server.storage.interface import KeptRound

_encode = msgspec.msgpack.Encoder().encode
read_round = msgspec.msgpack.Decoder(Round).decode


def by_code(code: str) -> str:
    return f"t {code}"


def by_player(player_id: str) -> str:
    return f"p {player_id}"


def by_name(name: str) -> str:
    """The name that they played under, which finds them even once it has expired."""
    return f"n {name_key(name)}"


class RoundKeeper:
    __slots__ = ("_keys", "_people")

    def __init__(self) -> None:
        self._people: list[tuple[str, str]] = []
        self._keys: list[str] = []  # for those people, who seldom change

    def keep(self, rounds: Iterable[Round], now: float) -> list[KeptRound]:
        """Those that a person played."""
        kept: list[KeptRound] = []
        for played in rounds:
            if people := [(seat.player, seat.name) for seat in played.seats if not seat.bot]:
                if people != self._people:
                    self._people = people
                    self._keys = _keys(played.code, people)
                played.at = now
                kept.append((now, self._keys, _encode(played)))
        return kept


def _keys(code: str, people: list[tuple[str, str]]) -> list[str]:
    keys = [by_code(each) for each in (code, tournament_of(code)) if each]
    return keys + [key for who, name in people for key in (by_player(who), by_name(name))]
