"""Tables made from events, as a console would have seen them."""

from msgspec.structs import replace

from holecard_client.console.table.clocks import Clocks
from holecard_client.console.table.model import Table
from holecard_client.console.text.spans import unstyled
from holecard_protocol import events as e
from holecard_protocol.replies import Snapshot
from holecard_protocol.rules import Rules
from holecard_protocol.table import Player, Stakes, TableSettings
from holecard_protocol.view import new_view

MOVES = ("hit", "stand", "double")


def table_of(*names, me=None, rules=None, credits=True):
    settings = TableSettings(name="Friday Night", stakes=Stakes() if credits else None)
    view = new_view("f00d", "K7QM", settings, rules or Rules())
    table = Table(Snapshot(view, [None] * 6), me or names[0], Clocks(lambda: 0.0))
    purse = {"stack_tenths": 10_000, "net_tenths": 0} if credits else {}
    show(table, *(e.Sat(seat, Player(name, name, **purse)) for seat, name in enumerate(names)))
    show(table, e.BettingOpened(1), e.Shuffled(1, 312, []))
    return table


def show(table, *events):
    for event in events:
        event = replace(event, seq=table.view.seq + 1)
        table.clocks.hear(event)
        table.show(event)


def deal(table, up, *hands, bet=20):
    amount = bet if table.view.settings.stakes else None
    show(table, *(e.BetPlaced(seat, amount) for seat in range(len(hands))))
    dealt = [e.DealtHand(seat, tuple(hand.split())) for seat, hand in enumerate(hands)]
    show(table, e.Dealt(dealt, up))


def text_of(lines):
    return "\n".join(unstyled(line).rstrip() for line in lines)
