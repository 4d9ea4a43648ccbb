"""The directory's indexes always give what a look at every table would."""

import random

from msgspec.structs import replace

from holecard_protocol.requests import ListTables
from holecard_protocol.rules import Rules
from holecard_protocol.table import Listing, Stakes, TableSettings
from holecard_server.lobby.directory import Directory
from holecard_server.storage.entry import Entry

PEOPLE = [f"p{number}" for number in range(12)]


def new_entry(code, choose):
    settings = TableSettings(
        name=choose(["Friday", "Lunch"]),
        seats=choose([2, 6]),
        listed=choose([True, True, False]),
        stakes=choose([None, Stakes()]),
    )
    rules = Rules(second_chances=choose([False, False, False, True]))
    listing = Listing(
        code=code, settings=settings, rules=rules, players=[], round=0, phase="settled"
    )
    return Entry(code, code, choose(PEOPLE), False, False, [], listing)


def changed(entry, rng):
    seated = rng.sample(PEOPLE, rng.randint(0, entry.listing.settings.seats))
    seated = rng.choice([seated, entry.seated])
    listing = replace(
        entry.listing, players=seated, paused=rng.random() < 0.1, round=entry.listing.round + 1
    )
    rare = {key: rng.random() < 0.1 for key in ("closing", "stalled")}
    return replace(entry, seated=seated, listing=listing, **rare)


def test_pages_totals_quick_joins_and_seats_match_a_scan():
    rng = random.Random(1)
    directory = Directory()
    for _ in range(1500):
        code = f"T{rng.randrange(40)}"
        if code not in directory.entries:
            directory.put(new_entry(code, rng.choice))
        elif rng.random() < 0.15:
            directory.remove(code)
        else:
            directory.put(changed(directory.entries[code], rng))

        entries = list(directory.entries.values())
        mode = rng.choice([None, "free", "credits"])
        shown = [
            e
            for e in entries
            if e.shown and mode in (None, "credits" if e.listing.settings.stakes else "free")
        ]
        request = ListTables(rng.choice(["", "LUNCH", "p7"]), mode, rng.random() < 0.5, 2, 5)
        matching = [
            t
            for t in (e.listing for e in shown)
            if not (request.open_only and t.full)
            and request.search.lower() in " ".join([t.settings.name.lower(), *t.players])
        ]
        page = directory.page(request, 0, "", 0)
        assert (page.tables, page.total) == (matching[2:7], len(matching))

        fit = [e.listing for e in shown if not e.stalled]
        fit = [t for t in fit if not (t.full or t.paused or t.rules.second_chances)]
        fullest = max(fit, key=lambda t: len(t.players), default=None)
        assert directory.liveliest(mode, frozenset()) == (fullest and fullest.code)

        player = rng.choice(PEOPLE)
        assert set(directory.seats_of(player)) == {e.id for e in entries if player in e.seated}
        assert directory.made_by(player) == [e for e in entries if e.creator == player]
        assert set(directory.empty()) == {e.id for e in entries if not (e.seated or e.closing)}
