"""Reads a hand history back, as the observations of each shoe."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, BinaryIO, TypeVar

import msgspec

from holecard_client.fairness.checks import UNSEEN, Observation
from holecard_common.history import FORMAT
from holecard_common.lines import json_lines
from holecard_protocol.cards import parse_card
from holecard_protocol.options import fold
from holecard_protocol.rules import OPTIONS
from holecard_protocol.table import MAX_SEATS
from holecard_protocol.text import clean

_S = TypeVar("_S", bound=msgspec.Struct)
_JSON = msgspec.json.Encoder(decimal_format="number")

# What each key of a line takes, for the message about one that is wrong.
_TAKES = {
    "a whole number": "format shoe size dealt round position button bet",
    "a number": "credits net",
    "text": "table code cards loose breach name outcome",
    "64 hex digits, in lower case": "commitment seed entropy pledge",
    "true or false": "finished",
    "an object": "rules",
    "a list of whole numbers": "refills",
    "a list of words": "actions dealer",
    "a list of objects": "shares seats hands",
}


class _Versioned(msgspec.Struct):
    format: int


class RecordedHand(msgspec.Struct):
    cards: list[str]
    outcome: str

    def __post_init__(self) -> None:
        self.outcome = _keyword(self.outcome)


class RecordedSeat(msgspec.Struct):
    actions: list[str]
    hands: list[RecordedHand]
    seat: int | None = None
    name: str | None = None
    bet: int | None = None
    credits: Decimal | None = None
    net: Decimal | None = None

    def __post_init__(self) -> None:
        self.actions = [*map(_keyword, self.actions)]
        if not all(amount is None or amount.is_finite() for amount in (self.credits, self.net)):
            raise ValueError("an amount is not a number")


class RecordedRound(msgspec.Struct):
    """What a round's line says beside its cards: who played how, and what they were paid."""

    seats: list[RecordedSeat]
    dealer: list[str]
    button: int | None = None


@dataclass
class HistoryFile:
    shoes: dict[tuple[str, int], list[Observation]] = field(default_factory=dict)
    damaged: dict[int, str] = field(default_factory=dict)  # what is wrong, by line
    cut_off: list[int] = field(default_factory=list)  # lines whose writer was stopped


def read_history(
    file: BinaryIO, on_round: Callable[[int, Observation, RecordedRound], object] = lambda *_: None
) -> HistoryFile:
    """`on_round` gets each whole round, after the number of its line. Raises `OSError`."""
    history = HistoryFile()
    for line in json_lines(file):
        if line.cut_off:
            history.cut_off.append(line.number)
            continue
        try:
            if line.fields is None:  # without the parser's own words, which follow a colon
                fault = str(line.fault).replace("The line", "It").partition(":")[0]
                raise ValueError(f"{fault.rstrip('.')}.")
            observation = _observation(line.fields)
            recorded = _convert(line.fields, RecordedRound) if _is_round(line.fields) else None
        except ValueError as error:
            history.damaged[line.number] = f"{clean(str(error)):.200}"
            continue
        history.shoes.setdefault(observation.key, []).append(observation)
        if recorded:
            on_round(line.number, observation, recorded)
    return history


def _is_round(fields: dict[str, Any]) -> bool:
    return "seats" in fields or fields.get("record") != "shoe"


def _observation(fields: dict[str, Any]) -> Observation:
    if "format" not in fields:
        raise ValueError("It has no `format`, so it is not from a hand history.")
    if not 1 <= (version := _convert(fields, _Versioned).format) <= FORMAT:
        raise ValueError(f"It is in format {version}, and this Holecard reads format {FORMAT}.")
    if _is_round(fields):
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


def _convert(fields: dict[str, Any], kind: type[_S]) -> _S:
    try:
        # Other tools may write 1 as 1.0, which msgspec takes from JSON but not from a `Decimal`.
        return msgspec.json.decode(_JSON.encode(fields), type=kind, strict=False)
    except UnicodeError:
        raise ValueError("It holds half of a character.") from None
    except RecursionError:
        raise ValueError("It nests too deeply.") from None
    except msgspec.ValidationError as error:
        raise ValueError(_in_words(str(error), fields)) from None


def _in_words(error: str, fields: dict[str, Any]) -> str:
    """A sentence for msgspec's error, which ends with a path: ``- at `$.seats[0].net` ``."""
    fault, _, path = error.partition(" - at `$")
    steps = re.findall(r"\w+", path)
    value: Any = fields
    for step in steps:
        value = value[int(step) if step.isdigit() else step]
    where = "".join(f"[{step}]" if step.isdigit() else f".{step}" for step in steps).lstrip(".")
    if missing := re.match(r"Object missing required field (`\w+`)", fault):
        return f"{f'Its `{where}`' if where else 'It'} has no {missing[1]}."
    if isinstance(value, dict) and not fault.startswith("Expected"):  # a check of our own
        return f"Its `{where}` cannot be right: {fault.rstrip('.')}."
    if isinstance(value, dict | list):
        shown = "an object" if isinstance(value, dict) else "that list"
    else:
        shown = f"{value if isinstance(value, Decimal) else json.dumps(value)!s:.40}"
    return f"Its `{where}` cannot be {shown}{_what_it_takes(steps)}."


def _what_it_takes(steps: list[str]) -> str:
    key = steps[-1]
    if steps[0] == "rules" and key in OPTIONS:
        return f": it takes {OPTIONS[key].takes}"
    if key == "cards" and len(steps) > 1:
        return ": it takes a list of cards"
    if key == "seat":
        return f": it takes 0 to {MAX_SEATS - 1}"
    return next(
        (f": it takes {takes}" for takes, keys in _TAKES.items() if key in keys.split()), ""
    )


def _keyword(text: str) -> str:
    return fold(text).rstrip(".")


def _cards(text: str) -> str:
    return " ".join(word if word == UNSEEN else parse_card(word) for word in text.split())
