"""All that one step did. Nothing in it has any effect until the loop has saved it."""

from msgspec import Struct

from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Reply
from holecard_server.actor.messages import Asking
from holecard_server.actor.outbox import Outbox
from holecard_server.net.connection import Connection


class Result(Struct):
    # Tuples, since most steps are one move and leave them empty.
    outbox: Outbox
    facts: bytes = b""  # a line each
    must_save: bool = False  # even with no facts
    relisted: bool = False  # the lobby must hear of the actor's entry
    progressed: bool = False  # so an earlier fault is forgiven
    answered: tuple[Connection, ...] = ()  # those that were waiting on a request
    refusals: tuple[Refusal, ...] = ()
    for_lobby: tuple[object, ...] = ()
    for_actors: tuple[tuple[str, object], ...] = ()  # each a code and a message
    stop: bool = False
    fault: Exception | None = None  # the state in memory can no longer be trusted

    def answer(self, asking: Asking, reply: Reply) -> None:
        self.outbox.tell(asking.connection, reply)
        if asking.waits:
            self.answered += (asking.connection,)

    def refuse(self, asking: Asking, refusal: Refusal) -> None:
        self.refusals += (refusal,)
        self.answer(asking, refusal.reply(asking.request_id))

    def post(self, code: str, message: object) -> None:
        """To another actor. It is lost in a crash, so say it again on starting if it matters."""
        self.for_actors += ((code, message),)
