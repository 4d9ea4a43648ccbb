"""Plays a written deal through the dealer that the tables use. See docs/reference/histories.md."""

import functools
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, Literal

import msgspec

from holecard_common.typed.rule_names import as_rules
from holecard_protocol import events as e
from holecard_protocol.cards import POINTS, Card, parse_card
from holecard_protocol.credits import TENTHS, as_credits
from holecard_protocol.errors import Refusal
from holecard_protocol.options import OptionError, fold
from holecard_protocol.rules import Rules
from holecard_protocol.table import MAX_SEATS, Player, TableSettings
from holecard_protocol.view import Seat, TableView, new_view
from holecard_server.engine import dealer
from holecard_server.engine.game import Game
from holecard_server.engine.state import State

Watch = Callable[[TableView, e.Asked, str], None]
"""Is shown each decision and its answer, before that is played."""

_MAX_AMOUNT = 10**24
_NUMBERS = (int, float, Decimal)


class BadDeal(Exception):
    def __init__(
        self,
        code: Literal["invalid_rules", "invalid_deal", "illegal_action", "incomplete"],
        message: str,
    ) -> None:
        super().__init__(message)
        self.code = code


class _StackedGame(Game):
    def refill(self) -> None:
        raise BadDeal("incomplete", f"The cards ran out after {len(self.state.cards)}.")


class _WrittenSeat(msgspec.Struct):
    bet: Any = None
    credits: Any = None
    actions: list[Any] | None = None
    seat: Any = None


class _WrittenSeats(msgspec.Struct):
    """msgspec studies a struct once, but a bare `list[...]` at every call."""

    seats: list[_WrittenSeat]


def replay(deal: object, base: Rules) -> dict[str, Any]:
    """The result of one deal, whose own rules are laid over `base`. Raises `BadDeal`."""
    view = play(deal, base)
    return {"dealer": view.dealer, "seats": [_result(seat) for seat in view.in_round()]}


def play(deal: object, base: Rules, watch: Watch | None = None) -> TableView:
    """The table once that deal is settled, with its seats numbered in the order written."""
    if not isinstance(deal, dict):
        raise BadDeal("invalid_deal", "A deal must be a JSON object.")
    rules = _rules(deal.get("rules"), base)
    cards = _cards(deal.get("cards"))
    seats = _seats(deal.get("seats"))
    view = new_view("", "", TableSettings(seats=len(seats), decision_s=0), rules)
    game = _StackedGame(State(view, cards=cards))
    game.button = _button(deal.get("button"), seats)
    for number, written in enumerate(seats):
        bet, stack_tenths = _stake(number, written)
        game.emit(e.Sat(number, Player(str(number), "", stack_tenths=stack_tenths)))
        game.emit(e.BetPlaced(number, bet))
    _play(game, [iter(seat.actions or ()) for seat in seats], watch)
    return view


def _play(game: Game, scripts: list[Iterator[Any]], watch: Watch | None) -> None:
    dealer.deal(game)
    in_turn = dealer.in_turn(game)
    while seat := next((seat for seat in in_turn if seat.decision), None):
        for word in scripts[seat.number]:
            asked = seat.decision
            assert asked
            action = word if word in asked.actions else fold(str(word)).removesuffix(".")
            if watch:
                watch(game.view, asked, action)
            try:
                dealer.answer(game, seat, action)
            except Refusal as refusal:
                raise BadDeal("illegal_action", f"Seat {seat.number + 1}: {refusal}") from None
            break
        else:
            raise BadDeal("incomplete", f"Seat {seat.number + 1} ran out of actions.")
    for number, script in enumerate(scripts, 1):
        for word in script:
            raise BadDeal("illegal_action", f"Seat {number} has {word!r:.20} left over.")


def _result(seat: Seat) -> dict[str, Any]:
    hands = {"hands": [{"cards": hand.cards, "outcome": hand.outcome} for hand in seat.hands]}
    return hands if seat.net_tenths is None else {"net": as_credits(seat.net_tenths), **hands}


def _rules(written: object, base: Rules) -> Rules:
    if written is None:
        return base
    if not isinstance(written, dict | str):
        raise BadDeal("invalid_rules", '`rules` must be a JSON object, or text such as "2D H17".')
    try:
        if isinstance(written, str):
            return as_rules(written, base)
        try:
            return _read_rules(base, **written)
        except TypeError:  # a list or a map among the values, which the cache cannot hold
            return _read_rules.__wrapped__(base, **written)
    except OptionError as error:
        raise BadDeal("invalid_rules", str(error)) from None


@functools.lru_cache(maxsize=64, typed=True)  # typed, since true is not 1 here
def _read_rules(base: Rules, /, **written: object) -> Rules:
    """A hand history repeats its rules on every line."""
    values = {k: float(v) if isinstance(v, Decimal) else v for k, v in written.items()}
    return as_rules(values, base)


def _cards(written: object) -> list[Card]:
    words = written.replace(",", " ").split() if isinstance(written, str) else written
    if not isinstance(words, list):
        raise BadDeal("invalid_deal", 'A deal needs `cards`, such as "As Td 7c 9h".')
    try:
        return [card if card in POINTS else parse_card(card) for card in map(str, words)]
    except ValueError as error:
        raise BadDeal("invalid_deal", str(error)) from None


def _seats(written: object) -> list[_WrittenSeat]:
    if not isinstance(written, list) or not 1 <= len(written) <= MAX_SEATS:
        raise BadDeal("invalid_deal", f"`seats` must list 1 to {MAX_SEATS} seats.")
    try:
        seats = msgspec.convert({"seats": written}, _WrittenSeats).seats
    except msgspec.ValidationError as error:
        raise BadDeal("invalid_deal", f"`seats` is wrong: {error}.") from None
    if len({seat.bet is None for seat in seats}) > 1:
        raise BadDeal("invalid_deal", "Either every seat has a bet, or none has.")
    return seats


def _button(written: Any, seats: list[_WrittenSeat]) -> int:
    """Which of `seats` acts first. A hand history leaves out empty seats, and numbers the rest."""
    if written is None:
        return 0
    numbered = all(_is_amount(seat.seat) for seat in seats)
    numbers = [seat.seat for seat in seats] if numbered else range(len(seats))
    last = MAX_SEATS - 1 if numbered else len(seats) - 1
    if isinstance(written, bool) or written not in range(last + 1):
        raise BadDeal("invalid_deal", f"`button` must be a seat's number, from 0 to {last}.")
    button = int(written)
    return next((index for index, number in enumerate(numbers) if number >= button), 0)


def _stake(number: int, seat: _WrittenSeat) -> tuple[int | None, int | None]:
    if seat.bet is None:
        return None, None
    if not _is_amount(seat.bet) or seat.bet < 1 or seat.bet % 1:
        raise _bad_amount(number, "bet must be a whole number from 1 up", seat.bet)
    if seat.credits is None:
        return int(seat.bet), None
    if not _is_amount(seat.credits) or seat.credits < seat.bet:
        raise _bad_amount(number, "credits must be a number, at least its bet", seat.credits)
    # Every cost is whole tenths, so a finer fraction never changes what the seat can pay.
    return int(seat.bet), math.floor(seat.credits * TENTHS)


def _bad_amount(number: int, rule: str, value: object) -> BadDeal:
    shown = f"the text {value!r:.30}" if isinstance(value, str) else f"{value!s:.30}"
    return BadDeal("invalid_deal", f"Seat {number + 1}'s {rule}, and not {shown}.")


def _is_amount(value: object) -> bool:
    number = isinstance(value, _NUMBERS) and not isinstance(value, bool)
    return number and -_MAX_AMOUNT < value < _MAX_AMOUNT  # type: ignore[operator]
