"""Bots that play through the engine, and the hand histories that they would have written."""

import random

from holecard_client import best_move, house_edge
from holecard_protocol import events as e
from holecard_protocol.cards import DECK, POINTS, count
from holecard_protocol.rules import changes
from holecard_protocol.table import Player, TableSettings
from holecard_protocol.view import new_view
from holecard_server.engine import dealer
from holecard_server.engine.game import Game
from holecard_server.engine.state import State

MOVES = {"h": "hit", "s": "stand", "d": "double", "p": "split", "u": "surrender"}


def best(rules, cards, up, actions, hands):
    return best_move(rules, cards, up, actions, hands=hands).action


def by_the_chart(rules, cards, up, actions, hands):
    """The printed chart on two cards, as a person would read it, and the best move after."""
    if len(cards) > 2 or ("decline" in actions and "surrender" not in actions):
        return best(rules, cards, up, actions, hands)
    chart = house_edge(rules).chart
    points, soft = count(cards)
    if POINTS[cards[0]] == POINTS[cards[1]]:
        row = chart["pair"]["A" if soft else str(points // 2)]
    else:
        row = chart["soft" if soft else "hard"][str(points)]
    moves = [MOVES[letter] for letter in row.split()[(POINTS[up] - 2) % 10].lower()]
    if "decline" in actions:
        return "surrender" if moves[0] == "surrender" else "decline"
    return next((move for move in moves if move in actions), "stand")


def never_doubling(rules, cards, up, actions, hands):
    return best(rules, cards, up, [action for action in actions if action != "double"], hands)


class _Game(Game):
    def refill(self):
        raise AssertionError("The cards ran out.")


def rounds(rules, bot, number, *, seats=1, seed=1):
    """History lines in which `bot` has the first of the seats."""
    chance = random.Random(seed)
    shoe = [card for card in DECK if not (rules.spanish_21 and card[0] == "T")] * rules.decks
    for round_number in range(1, number + 1):
        cards = chance.sample(shoe, min(len(shoe), 30 + 10 * seats))
        view = new_view("", "", TableSettings(seats=seats, decision_s=0), rules)
        game = _Game(State(view, cards=cards))
        lines = []
        for place in range(seats):
            game.emit(e.Sat(place, Player(str(place), "", stack_tenths=10_000)))
            game.emit(e.BetPlaced(place, 10))
            lines.append({"seat": place, "name": "Ana", "bet": 10, "credits": 1000, "actions": []})
        lines[0]["you"] = True
        dealer.deal(game)
        while seat := next((seat for seat in view.in_round() if seat.decision), None):
            hand = seat.hands[seat.decision.hand].cards
            action = bot(rules, hand, view.dealer[0], seat.decision.actions, len(seat.hands))
            lines[seat.number]["actions"].append(action)
            dealer.answer(game, seat, action)
        for seat, line in zip(view.in_round(), lines, strict=True):
            line["net"] = seat.net_tenths / 10
            line["hands"] = [{"cards": hand.cards, "outcome": hand.outcome} for hand in seat.hands]
        yield {
            "format": 1,
            "time": "2026-01-01T00:00:00Z",
            "table": "3c344c4189eb2f1e7bd5d47e",
            "round": round_number,
            "rules": {"preset": "classic", **changes(rules)},
            "cards": " ".join(cards[: view.shoe.dealt]),
            "seats": lines,
            "dealer": view.dealer,
        }
