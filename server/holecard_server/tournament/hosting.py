"""What only a tournament's host may do, or the server's owner."""

from holecard_common.rates import RateLimiter
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.replies import Notice, Ok
from holecard_protocol.wire import encode
from holecard_server.actor.outbox import Outbox, person_of
from holecard_server.actor.result import Result
from holecard_server.config.settings import Settings
from holecard_server.engine.hosting import check_not_owner
from holecard_server.engine.table import Person
from holecard_server.net.connection import Sent
from holecard_server.table.messages import HostsOrders, SentAtTable
from holecard_server.tournament.messages import Reserve
from holecard_server.tournament.rules import Tournament

REQUESTS = (r.StartTournament, r.CancelTournament, r.RemoveEntrant, r.Pause, r.Mute)

_ORDERS_A_MINUTE = 120  # each may cost a look at every entrant, or every table
_REMOVED = Notice("removed", "The host has removed you from the tournament.")


class Hosting:
    def __init__(self, tournament: Tournament, limits: Settings, outbox: Outbox) -> None:
        self._tournament = tournament
        self._state = tournament.state
        self._limits = limits
        self._outbox = outbox
        self._orders = RateLimiter(lambda: _ORDERS_A_MINUTE, 60)
        self.tables_set_aside = 0  # by the lobby

    def obey(self, result: Result, sent: Sent) -> Ok | None:
        """None if the answer must wait for the lobby. Raises `Refusal`."""
        request = sent.request
        person = person_of(sent.connection)
        self._check_host(person, request)
        if not isinstance(request, r.CancelTournament) and not self._orders.spend():
            raise Refusal("not_now", "You are giving orders too fast. Wait a moment.")
        match request:
            case r.StartTournament() if self._state.phase == "open":
                return Ok() if self.start(result, sent) else None
            case r.CancelTournament():
                self._tournament.call_off()
            case r.RemoveEntrant(name):
                member = self._other(person, name, [])
                self._tournament.remove(member, self.longest_here(but=member.id))
                if removed := self._outbox.remove(member.id):
                    self._outbox.tell(removed, _REMOVED)
            case r.Pause(paused):
                self.pause(result, paused)
            case r.Mute(name, muted):
                present = sent.present if isinstance(sent, SentAtTable) else []
                target = self._other(person, name, present + self.orders().muted)
                self._tournament.mute(target, muted)
                self._tell_tables(result)
                if connection := self._outbox.connections.get(target.id):
                    kind = "muted" if muted else "unmuted"
                    self._outbox.tell(connection, Notice(kind, f"The host has {kind} you."))
        return Ok()

    def start(self, result: Result, sent: Sent | None) -> bool:
        """False if the lobby must first set tables aside, or more since someone has entered."""
        needed = self._tournament.check_start()
        if needed > self.tables_set_aside:
            result.for_lobby += (Reserve(self._state.code, sent, needed),)
            return False
        self._tournament.start()
        return True

    def pause(self, result: Result, paused: bool) -> None:
        self._tournament.pause(paused)
        self._tell_tables(result)
        news = "The tournament is paused." if paused else "The tournament goes on."
        self._outbox.tell_all(encode(Notice("paused" if paused else "resumed", news)))

    def orders(self) -> HostsOrders:
        muted = [Person(*each) for each in self._state.muted.items()]
        return HostsOrders(self._state.paused, muted)

    def longest_here(self, but: str = "") -> str | None:
        """Who would take over as host."""
        here = (player for player in self._state.members if player in self._outbox.connections)
        return next((player for player in here if player != but), None)

    def _check_host(self, person: Person, request: r.Request) -> None:
        here = self._outbox.connections
        resumes = isinstance(request, r.Pause) and not request.paused
        host_has_gone = not self._state.house and self._state.host not in here
        if resumes and person.id in here and host_has_gone:
            return  # or a host who has gone would keep everyone waiting
        is_host = person.id == self._state.host and not self._state.members[person.id].gone
        if not (is_host or person.id == self._limits.owner):
            raise Refusal("not_host", "Only the host may do that.")

    def _other(self, host: Person, name: str, spectators: list[Person]) -> Person:
        other = self._tournament.named(name, spectators)
        if other.id == host.id:
            raise Refusal("not_now", "That is you.")
        check_not_owner(other.id, self._limits)
        return other

    def _tell_tables(self, result: Result) -> None:
        orders = self.orders()
        for code in self._state.tables:
            result.post(code, orders)
