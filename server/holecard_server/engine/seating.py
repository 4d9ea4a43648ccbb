"""Who sits where: arriving, dropping, leaving, the house bots' seats, and who is host."""

from msgspec.structs import replace

from holecard_protocol import events as e
from holecard_protocol.credits import TENTHS
from holecard_protocol.errors import Refusal
from holecard_protocol.table import Player
from holecard_protocol.view import Seat
from holecard_server.engine import betting, house_bots, shoe
from holecard_server.engine.namesakes import told_apart
from holecard_server.engine.state import StackForgotten
from holecard_server.engine.table import Person, Table

HOST_AWAY_S = 15.0  # with the time that a silent drop takes to notice, under half a minute


def admit(table: Table, person: Person) -> None:
    """Refuse someone who may not come in, to play or to watch."""
    if table.view.closing:
        raise Refusal("table_closing", "That table is closing.")
    if person.id in table.state.kicked and person.id != table.limits.owner:
        raise Refusal("kicked", "The host has removed you from that table.")


def is_seated(table: Table, person: Person) -> bool:
    seat = table.view.seat_of(person.id)
    return seat is not None and seat.presence != "left"


def sit(table: Table, person: Person) -> None:
    """Take a seat: your own if it is still there, and else the first that is or comes free."""
    take_name(table, person)
    if not is_seated(table, person):
        admit(table, person)
        if table.view.tournament:
            raise Refusal("table_full", "That table's seats are a tournament's. You may watch it.")
        taken = len(table.people()) + len(table.waiting)
        if person not in table.waiting and taken >= len(table.view.seats):
            raise Refusal("table_full", "That table is full. You may watch it.")
    if seat := table.view.seat_of(person.id):
        _come_back(table, seat)
    elif person not in table.waiting:
        table.waiting.append(person)
    tidy(table)


def take_name(table: Table, person: Person) -> None:
    """They may have been renamed since they came."""
    table.waiting = [person if each.id == person.id else each for each in table.waiting]
    seat = table.view.seat_of(person.id)
    if seat and seat.player.name != person.name:
        _mark_namesakes(table, person)
        table.emit(e.Renamed(seat.number, person.name, seat.player.name))


def _mark_namesakes(table: Table, person: Person) -> None:
    """A seat can outlast its player's name, which now belongs to this person."""
    others = [seat for seat in table.view.occupied() if seat.player.id != person.id]
    _, *names = told_apart([person.name, *(seat.player.name for seat in others)])
    for seat, name in zip(others, names, strict=True):
        if name != seat.player.name:
            table.emit(e.Renamed(seat.number, name, seat.player.name))


def vouch_for(table: Table, person: Person) -> None:
    """After a recovery: this person's link is up, so they need not be waited for."""
    if seat := table.view.seat_of(person.id):
        table.clocks.start("return", seat.number, None)


def drop(table: Table, person: Person, reason: str | None = None) -> None:
    """The seat is held. With no `reason`, it is because the link is gone."""
    if person in table.waiting:
        table.waiting.remove(person)
    seat = table.view.seat_of(person.id)
    if seat and seat.presence == "here":
        table.emit(e.PresenceChanged(seat.number, "away", reason))
        table.clocks.start("hold", seat.number, table.limits.hold_s)
        table.clocks.start("host", seat.number, HOST_AWAY_S)


def leave(table: Table, person: Person, reason: str) -> None:
    table.dismissed.append((person, reason))
    if person in table.waiting:
        table.waiting.remove(person)
    if not is_seated(table, person):
        return
    if table.view.tournament:  # where only withdrawing gives up a place
        drop(table, person, reason)
        sit_out(table, table.seat_of(person), True)
    else:
        table.emit(e.PresenceChanged(table.seat_of(person).number, "left", reason))
        tidy(table)


def sit_out(table: Table, seat: Seat, out: bool) -> None:
    if seat.sitting_out != out:
        table.emit(e.SatOut(seat.number, out))
        table.clocks.start("sit_out", seat.number, table.limits.sit_out_s if out else None)


def tidy(table: Table) -> None:
    """Make every change of seats that the round in play allows."""
    view = table.view
    if view.tournament:  # its seats never change, and it has no host
        return
    for seat in view.occupied():
        if seat.presence == "left" and not table.in_play(seat):
            _free(table, seat)
    while table.waiting and not view.closing and (number := _make_room(table)) is not None:
        person = table.waiting.pop(0)
        past = table.state.past_players.get(person.id)
        player = replace(past, name=person.name) if past else _new_player(table, *person)
        _mark_namesakes(table, person)
        table.emit(e.Sat(number, player))
    people = table.people()
    if view.bots and not people:
        table.emit(e.BotsWanted(0))
    _seat_bots(table)
    mind_host(table)
    if not people:
        _shut_up_shop(table)


def mind_host(table: Table) -> None:
    """A host gives way once they have left, or have gone quiet when the table needs them."""
    view = table.view
    people = table.people()
    present = [seat for seat in people if seat.presence == "here"]
    host = next((seat for seat in people if seat.player.id == view.host), None)
    if host:
        overdue = host.presence == "away" and not table.clocks.left_s("host", host.number)
        if not (overdue and table.needs_host()):
            return
        if not present:
            if table.waiting:  # they cannot host until they have a seat, which the round must free
                table.pause(False)
            return
    elif view.house:
        return
    heir = min(present or people, key=lambda seat: seat.since).player.id if people else None
    if heir != view.host:
        table.emit(e.HostChanged(heir))


def _come_back(table: Table, seat: Seat) -> None:
    table.clocks.start("return", seat.number, None)
    if seat.presence != "here":
        table.emit(e.PresenceChanged(seat.number, "here"))
        sit_out(table, seat, False)


def _free(table: Table, seat: Seat) -> None:
    betting.withdraw(table, seat)
    table.emit(e.SeatFreed(seat.number))
    table.pledges.pop(seat.player.id, None)
    table.clocks.start("return", seat.number, None)
    while len(table.state.past_players) > table.limits.stacks_per_table:
        table.conceal(StackForgotten(next(iter(table.state.past_players))))


def _make_room(table: Table) -> int | None:
    seats = table.view.seats
    if None not in seats:
        for bot in _idle_bots(table)[-1:]:
            _free(table, bot)
    return seats.index(None) if None in seats else None


def _idle_bots(table: Table) -> list[Seat]:
    return [seat for seat in table.view.occupied() if seat.player.bot and not table.in_play(seat)]


def _seat_bots(table: Table) -> None:
    view = table.view
    missing = view.bots - sum(seat.player.bot for seat in view.occupied())
    if missing < 0:
        for bot in _idle_bots(table)[missing:]:
            _free(table, bot)
    for number in [number for number, seat in enumerate(view.seats) if not seat][: max(missing, 0)]:
        player = _new_player(table, f"bot-{number}", house_bots.name(number))
        table.emit(e.Sat(number, replace(player, bot=True)))


def _new_player(table: Table, player_id: str, name: str) -> Player:
    stakes = table.view.settings.stakes
    if not stakes:
        return Player(player_id, name)
    return Player(player_id, name, stack_tenths=stakes.starting_credits * TENTHS, net_tenths=0)


def _shut_up_shop(table: Table) -> None:
    if table.view.paused:
        table.emit(e.Paused(False))
    if table.view.phase == "shuffling":
        shoe.shuffle(table)
    if table.view.phase != "playing":
        shoe.retire(table)  # so that those who left can check it
        table.clocks.start("empty", 0, table.limits.empty_table_s)
