"""The life of a shoe: commit to a seed, gather the players' entropy, shuffle, and retire it."""

from holecard_protocol import events as e
from holecard_protocol.errors import Refusal
from holecard_protocol.shuffle import SECRET_BYTES, digest, shuffled
from holecard_protocol.table import Share
from holecard_server.engine.state import CardsStacked, SeedChosen
from holecard_server.engine.table import Person, Table

ENTROPY_WAIT_S = 1.0


def pledge(table: Table, person: Person, hashed: str) -> None:
    table.seat_of(person)
    table.pledges[person.id] = hashed


def commit(table: Table) -> None:
    seed = table.random(SECRET_BYTES).hex()
    shares = [
        Share(seat.number, table.pledges.pop(seat.player.id))
        for seat in table.people()
        if seat.presence == "here" and seat.player.id in table.pledges
    ]
    table.conceal(SeedChosen(seed))
    table.emit(e.ShoeCommitted(table.view.shoe.number + 1, digest(seed), shares))
    table.clocks.start("entropy", 0, ENTROPY_WAIT_S)


def reveal(table: Table, person: Person, number: int, entropy: str, pledged: str | None) -> None:
    """Too late is no fault: the shoe already shows that this share was left out."""
    table.seat_of(person)
    shoe = table.view.shoe
    hashed = digest(entropy)
    if table.view.phase == "shuffling" and number == shoe.number:
        if all(share.pledge != hashed for share in shoe.shares):
            raise Refusal("bad_entropy", "That is not the entropy that you pledged.")
        table.entropy[hashed] = entropy
    if pledged:
        table.pledges[person.id] = pledged


def all_revealed(table: Table) -> bool:
    return all(share.pledge in table.entropy for share in table.view.shoe.shares)


def shuffle(table: Table) -> None:
    view = table.view
    shares = [Share(s.seat, s.pledge, table.entropy.get(s.pledge)) for s in view.shoe.shares]
    table.entropy.clear()
    cards = shuffled(view.rules, table.state.seed, shares)
    table.conceal(CardsStacked(cards))
    table.emit(e.Shuffled(view.shoe.number, len(cards), shares))


def is_spent(table: Table) -> bool:
    shoe = table.view.shoe
    return bool(shoe.refills) or 100 * shoe.dealt > table.view.rules.penetration * shoe.size


def retire(table: Table) -> None:
    if table.view.shoe.in_play:
        table.emit(e.ShoeRetired(table.view.shoe.number, table.state.seed))
        table.retired.append(table.view.shoe)
