"""Where a connection is, and every way in which that can change.

A connection begins in GREETING. It passes `hello` to the lobby (ASKED), which either refuses it
(ANSWERED) or gives it a name (WELCOMED). Someone with a seat held is then MOVING to that table, and
anyone else is answered at once and is in the LOBBY.

A `join` makes it MOVING again. The table saves the new seat, tells the connection that it has
ENTERED, and answers. From TABLE, moves go straight to the table's mailbox. A `leave`, or a request
for the lobby, waits in TABLE_WAITING. The table may say at any time that the connection has LEFT.

A tournament seats its entrants unasked. A connection that is summoned makes that request itself
(ASKED), as soon as it waits on no other. If it is at a table, it has LEFT that before it ENTERS.

A connection reads no request while it waits for an answer. So it is never at two tables, a client
may send ahead, and the lobby's mailbox holds at most one request from each connection.
"""

from enum import Enum, auto


class State(Enum):
    GREETING = auto()
    SIGNING_IN = auto()
    LOBBY = auto()
    MOVING = auto()
    TABLE = auto()
    TABLE_WAITING = auto()
    CLOSED = auto()


class Trigger(Enum):
    ASKED = auto()
    ANSWERED = auto()
    WELCOMED = auto()
    ENTERED = auto()
    LEFT = auto()
    ENDED = auto()


TRANSITIONS: dict[State, dict[Trigger, State]] = {
    State.GREETING: {
        Trigger.ASKED: State.SIGNING_IN,
    },
    State.SIGNING_IN: {
        Trigger.ANSWERED: State.GREETING,
        Trigger.WELCOMED: State.MOVING,
    },
    State.LOBBY: {
        Trigger.ASKED: State.MOVING,
    },
    State.MOVING: {
        Trigger.ANSWERED: State.LOBBY,
        Trigger.ENTERED: State.TABLE_WAITING,
    },
    State.TABLE: {
        Trigger.ASKED: State.TABLE_WAITING,
        Trigger.LEFT: State.LOBBY,
    },
    State.TABLE_WAITING: {
        Trigger.ANSWERED: State.TABLE,
        Trigger.ENTERED: State.TABLE_WAITING,  # a spectator takes a seat
        Trigger.LEFT: State.MOVING,
    },
}

WAITING = frozenset({State.SIGNING_IN, State.MOVING, State.TABLE_WAITING})


class IllegalTransition(Exception):
    """A bug in whoever told the connection so."""


def after(state: State, trigger: Trigger) -> State:
    # A link can end at any moment, and the actors hear of it later.
    if trigger is Trigger.ENDED or state is State.CLOSED:
        return State.CLOSED
    try:
        return TRANSITIONS[state][trigger]
    except KeyError:
        raise IllegalTransition(f"{trigger.name} in {state.name}") from None
