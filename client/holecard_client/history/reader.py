"""Reads a hand history back, as the observations of each shoe."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from holecard_client.fairness.checks import UNSEEN, Observation
from holecard_client.history.writer import FORMAT
from holecard_protocol.cards import parse_card
from holecard_protocol.files import decode_text
from holecard_protocol.text import clean

_S = TypeVar("_S", bound=msgspec.Struct)


class _Versioned(msgspec.Struct):
    format: int


@dataclass
class HistoryFile:
    shoes: dict[tuple[str, int], list[Observation]] = field(default_factory=dict)
    damaged: dict[int, str] = field(default_factory=dict)  # what is wrong, by line
    cut_off: list[int] = field(default_factory=list)  # lines whose writer was stopped


def read_history(data: bytes) -> HistoryFile:
    history = HistoryFile()
    for number, line in enumerate(decode_text(data).split("\n"), 1):
        if line := line.strip().strip("\ufeff\x1a\0"):
            try:
                observation = _observation(_fields(line))
            except EOFError:
                history.cut_off.append(number)
            except ValueError as error:
                history.damaged[number] = f"{clean(str(error)):.200}"
            else:
                history.shoes.setdefault(observation.key, []).append(observation)
    return history


def _fields(line: str) -> dict[str, object]:
    try:
        # A cut just after a number's sign or point would pass for a malformed number.
        return msgspec.json.decode(line.rstrip("-."), type=dict[str, object])
    except (msgspec.DecodeError, RecursionError) as error:
        if line.startswith("{") and "truncated" in str(error):
            raise EOFError from None
        raise ValueError("It is not one JSON object.") from None


def _observation(fields: dict[str, object]) -> Observation:
    if "format" not in fields:
        raise ValueError("It has no `format`, so it is not from a hand history.")
    if not 1 <= (version := _convert(fields, _Versioned).format) <= FORMAT:
        raise ValueError(f"It is in format {version}, and this Holecard reads format {FORMAT}.")
    if "seats" in fields or fields.get("record") != "shoe":
        for key in ("cards", "round", "position", "rules"):
            if key not in fields:
                raise ValueError(f"It is a round without its `{key}`.")
        fields["finished"] = True
    observation = _convert(fields, Observation)
    if observation.cards and (observation.round is None or observation.rules is None):
        raise ValueError("It has cards without their `round` and `rules`.")
    observation.cards = _cards(observation.cards)
    observation.loose = _cards(observation.loose)
    return observation


def _convert(fields: dict[str, object], kind: type[_S]) -> _S:
    try:
        return msgspec.convert(fields, kind, strict=False)  # other tools may write 1 as 1.0
    except msgspec.ValidationError as error:
        raise ValueError(f"{error}.") from None


def _cards(text: str) -> str:
    return " ".join(word if word == UNSEEN else parse_card(word) for word in text.split())
