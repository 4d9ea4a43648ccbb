"""Checks a recorded round's results against those that the rules give for its cards and moves."""

from collections.abc import Iterator

import msgspec

from holecard_client.fairness.checks import Observation
from holecard_client.history.reader import RecordedRound, RecordedSeat
from holecard_client.history.replay import replay_round
from holecard_protocol.cards import parse_card
from holecard_protocol.credits import as_credits
from holecard_protocol.rules import Rules, changes
from holecard_protocol.text import clean
from holecard_protocol.view import Seat


class WrongRound(msgspec.Struct, frozen=True):
    table: str  # its id
    code: str
    round: int | None
    line: int
    sentence: str


def check_round(line: int, seen: Observation, recorded: RecordedRound) -> WrongRound | None:
    """None if it was paid as the rules say."""
    try:
        fault = next(_faults(seen, recorded), None)
    except ValueError as error:
        fault = f"its cards and moves do not make a round. {str(error).rstrip('.')}"
    if fault is None:
        return None
    sentence = f"Round {seen.round} was paid wrong: {clean(fault):.300}."
    return WrongRound(seen.table, seen.code, seen.round, line, sentence)


def _faults(seen: Observation, recorded: RecordedRound) -> Iterator[str]:
    view = replay_round(
        {
            "rules": changes(seen.rules or Rules()),
            "cards": seen.cards,
            "seats": [msgspec.structs.asdict(seat) for seat in recorded.seats],
            "button": recorded.button,
        }
    )
    for place, (written, due) in enumerate(zip(recorded.seats, view.in_round(), strict=True), 1):
        yield from _seat_faults(f"{written.name or f'seat {place}':.30}", written, due)
    if _cards(recorded.dealer) != _cards(view.dealer):
        yield _differs("the dealer's hand", _cards(recorded.dealer), _cards(view.dealer))


def _seat_faults(who: str, written: RecordedSeat, due: Seat) -> Iterator[str]:
    # The file's amounts passed through floats, so the last digits of a vast one mean nothing.
    nets = [written.net, None if due.net_tenths is None else as_credits(due.net_tenths)]
    if len({None if net is None else float(net) for net in nets}) > 1:
        yield _differs(f"{who}'s net", *("none" if net is None else f"{net:+,}" for net in nets))
    hands = [
        ", ".join(f"{_cards(hand.cards)} {hand.outcome}" for hand in written.hands),
        ", ".join(f"{_cards(hand.cards)} {hand.outcome}" for hand in due.hands),
    ]
    if hands[0] != hands[1]:
        yield _differs(f"{who}'s hand", *hands)


def _differs(what: str, written: str, due: str) -> str:
    return f"{what} is recorded as {written:.100}, and should be {due}"


def _cards(cards: list[str]) -> str:
    return " ".join(map(parse_card, cards))
