"""What only the host may do, and the ways in which a table ends."""

from msgspec.structs import replace

from holecard_protocol import events as e
from holecard_protocol import requests as r
from holecard_protocol.errors import Refusal
from holecard_protocol.text import name_key
from holecard_server.config.settings import Settings
from holecard_server.config.tables import check_stakes
from holecard_server.engine import betting, seating, shoe
from holecard_server.engine.table import Person, Table

MAX_MUTED = 200  # they are in every snapshot, which must fit a line


def obey(table: Table, person: Person, request: r.HostRequest, present: list[Person]) -> None:
    """`present` is everyone who is connected, spectators included."""
    if table.view.tournament:
        raise Refusal("not_host", "A tournament's table has no host of its own.")
    if person.id not in (table.view.host, table.limits.owner):
        raise Refusal("not_host", "Only the host may do that.")
    if table.view.closing and not isinstance(request, r.CloseTable | r.Kick | r.Mute):
        raise Refusal("table_closing", "The table is closing.")
    match request:
        case r.Pause(paused):
            table.pause(paused)
        case r.Kick(name):
            target = _other(table, person, name, present)
            check_not_owner(target.id, table.limits)
            table.emit(e.Kicked(*target))
            seating.leave(table, target, "kicked")
        case r.Mute(name, muted):
            target = _other(table, person, name, present)
            check_not_owner(target.id, table.limits)
            _mute(table, target, muted)
        case r.HandOver(name):
            table.emit(e.HostChanged(_other(table, person, name, []).id))
            seating.mind_host(table)
        case r.SetMinimum(min_bet):
            _set_minimum(table, min_bet)
        case r.SetBots(count):
            table.emit(e.BotsWanted(min(count, len(table.view.seats) - 1)))
            seating.tidy(table)
        case r.CloseTable():
            start_closing(table, "host")


def check_not_owner(player_id: str, limits: Settings) -> None:
    if player_id == limits.owner:
        raise Refusal("not_now", "They run this server, so they cannot be removed or muted.")


def start_closing(table: Table, reason: str) -> None:
    if not table.view.closing:
        table.pause(False)
        table.emit(e.Closing(reason))


def close(table: Table) -> None:
    """End the table now. No round is in play."""
    if table.view.phase == "shuffling":
        shoe.shuffle(table)
    for seat in table.view.occupied():
        betting.withdraw(table, seat)
    shoe.retire(table)
    standings = [replace(player) for player in table.standings()[: r.PAGE_PLAYERS]]
    table.emit(e.Closed(table.view.closing or "", standings))


def abandon(table: Table) -> None:
    """End a table that cannot go on, asking as little of the game's code as can be."""
    table.emit(e.Closing("fault"))
    table.emit(e.Voided())
    close(table)


def _other(table: Table, host: Person, name: str, present: list[Person]) -> Person:
    seated = [Person(seat.player.id, seat.player.name) for seat in table.people()]
    for person in seated + present:
        if name_key(person.name) == name_key(name):
            if person.id == host.id:
                raise Refusal("not_now", "That is you.")
            return person
    where = "at this table" if present else "in a seat"
    raise Refusal("no_such_player", f"There is no person of that name {where}.")


def _mute(table: Table, target: Person, muted: bool) -> None:
    if muted and len(table.view.muted) >= MAX_MUTED:
        raise Refusal("not_now", f"At most {MAX_MUTED} people can be muted. Kick them instead.")
    table.emit(e.Muted(*target, muted))


def _set_minimum(table: Table, min_bet: int) -> None:
    stakes = table.view.settings.stakes
    if not stakes:
        raise Refusal("not_now", "Free Play has no bets.")
    if table.view.phase == "playing":
        raise Refusal("not_now", "The minimum can change only between rounds.")
    check_stakes(replace(stakes, min_bet=min_bet), table.limits)
    for seat in table.view.occupied():
        betting.withdraw(table, seat)
    table.emit(e.MinimumChanged(min_bet))
