"""The best move for a decision that is open at a table."""

from holecard_protocol.events import Asked
from holecard_protocol.view import TableView


def best_answer(view: TableView, asked: Asked) -> str:
    """The best of `asked.actions`, for any decision but a bet. Raises `ValueError`."""
    from holecard_client.odds import best_move  # loads numpy

    seat = view.seats[asked.seat]
    if asked.kind == "bet":
        raise ValueError("A bet has no best answer. Choose from asked.min_bet to asked.max_bet.")
    if asked.kind == "ready":
        return "ready"
    if not seat or seat.decision != asked:
        # The clock ran out while the bot was busy. The server ignores whatever it says now.
        return "decline" if asked.kind == "offer" else "stand"
    cards = seat.hands[asked.hand].cards
    return best_move(view.rules, cards, view.dealer[0], asked.actions, hands=len(seat.hands)).action
