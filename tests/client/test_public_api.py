"""What bot writers are promised: the library's surface, and manuals that leave nothing out."""

import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import msgspec
import pytest

import holecard_client
from holecard_client import (
    Client,
    Hand,
    Player,
    Rules,
    Seat,
    Stakes,
    TableSettings,
    best_answer,
    events,
)
from holecard_protocol import table, wire
from holecard_protocol.errors import Code
from holecard_protocol.events import EVENTS
from holecard_protocol.replies import REPLIES
from holecard_protocol.requests import REQUESTS, Ping
from holecard_protocol.view import TableView, new_view
from tests.support import serving

ROOT = Path(__file__).parents[2]
PAGES = ("guide/bots.md", "reference/library.md", "reference/odds.md", "reference/counting.md")
BOTS = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in PAGES)
PROTOCOL = (ROOT / "docs/reference/protocol.md").read_text(encoding="utf-8")

# These may grow. Nothing in them may go or change.
EXPORTS = """Advice Auditor Client Disconnected Entrant Hand HandHistory HolecardError Listing
    Message Odds PRESETS Player ProtocolError Rank Refused Rules SeasonRow Seat Share Shoe
    Simulation Stakes
    Status TableSettings TableView TournamentListing TournamentSettings TournamentTable
    Untrusted Verdict best_answer best_move count events house_edge replies simulate total"""
CALLS = [
    "Client(address, name=None, *, token=None, password=None, ca=None, fingerprint=None, "
    "reconnect_s=600, temporary=False)",
    "Client.connect()", "Client.close()", "Client.listen(listener)",
    "Client.tables(search='', *, mode=None, open_only=False, offset=0, limit=30)",
    "Client.create(settings=None, rules=None)", "Client.join(code, *, watch=False)",
    "Client.quick_join(mode=None)", "Client.fetch_shoe(table_id, number)",
    "Client.decisions(*, rebuy=True)", "Client.bet(asked, amount)", "Client.move(asked, action)",
    "Client.leave()", "Client.say(text)", "Client.sit_out(out=True)", "Client.rebuy()",
    "Client.standings(offset=0)", "Client.pause(paused=True, *, code=None)", "Client.kick(name)",
    "Client.people(offset=0)", "Client.hear_lobby(hear=True)", "Client.say_in_lobby(text)",
    "Client.mute(name, muted=True, *, code=None)",
    "Client.hand_over(name)", "Client.set_minimum(min_bet)",
    "Client.set_bots(count)", "Client.close_table()",
    "Client.create_tournament(settings=None, rules=None, *, starts_in_s=None, season=None)",
    "Client.enter(code)", "Client.season(name='', offset=0)",
    "Client.rematch(code)", "Client.start_tournament(code=None)",
    "Client.cancel_tournament(code=None)", "Client.remove_entrant(name, code=None)",
    "Client.withdraw()", "Client.fetch_tournament(code, offset=0)",
    "Client.tournament_tables(code, offset=0)",
    "Client.tournaments(offset=0, *, search='', open_only=False)",
    "Client.results(*, mine=False, offset=0)",
    "TableView.occupied()", "TableView.in_round()", "TableView.seat_of(player_id)",
    "HandHistory(client, file)", "HandHistory.close()",
    "Auditor(client, on_verdict)", "Auditor.finish()",
    "total(cards)", "count(cards)", "best_answer(view, asked)", "house_edge(rules, *, seen=())",
    "best_move(rules, cards, up_card, actions=None, *, hands=1, seen=())",
]  # fmt: skip
ATTRIBUTES = {
    "Status": "state error",
    "Verdict": "shoe status sentence table code cards",
    "Advice": "action returns",
    "Odds": "edge_percent estimate chart",
}


def test_the_exports_are_pinned_and_documented():
    assert sorted(holecard_client.__all__) == EXPORTS.split()
    for name in holecard_client.__all__:
        assert getattr(holecard_client, name) and re.search(f"`{name}[`(]", BOTS), name
    assert not hasattr(holecard_client, "anything_else")


def test_every_public_name_has_a_docstring():
    public = [getattr(holecard_client, name) for name in holecard_client.__all__]
    public += [*EVENTS, *REPLIES]
    members = [
        member
        for kind in filter(inspect.isclass, public)
        for name, member in vars(kind).items()
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
    ]
    assert len(members) > 26
    assert [thing for thing in public + members if not thing.__doc__] == []


@pytest.mark.parametrize("call", CALLS)
def test_a_call_is_pinned_and_documented(call):
    path, parameters = call.split("(", 1)
    function = holecard_client
    for name in path.split("."):
        function = getattr(function, name)
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    assert str(inspect.Signature(bare)) == f"({parameters}"
    assert f"{name}({parameters}`" in BOTS


def test_the_attributes_are_pinned_and_documented():
    for record, names in ATTRIBUTES.items():
        assert list(getattr(holecard_client, record).__annotations__) == names.split()
        assert all(f"`{name}`" in BOTS for name in names.split())
    client = Client("127.0.0.1")
    for name in ("view", "seat", "name", "token", "player_id", "status", "tournament"):
        assert hasattr(client, name) and f"`{name}`" in BOTS


def test_each_message_has_the_class_that_the_manual_says():
    for tag, kind in wire.by_tag(EVENTS + REPLIES).items():
        module = "events" if kind in EVENTS else "replies"
        regular = kind.__name__ == tag.title().replace("_", "")
        assert regular or f"| `{tag}` | `{module}.{kind.__name__}` |" in BOTS


def test_the_manuals_bot_is_the_example():
    assert (ROOT / "examples" / "bot.py").read_text() in BOTS


def test_importing_the_library_loads_nothing_heavy():
    heavy = {"numpy", "click", "prompt_toolkit", "holecard_server"}
    code = f"import sys, holecard_client; sys.exit(sorted({heavy} & sys.modules.keys()) or 0)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


async def test_a_new_loop_gets_the_decision_that_the_last_one_left_open():
    async with serving() as server, Client(server.address) as client, asyncio.timeout(30):
        await client.create(TableSettings(stakes=Stakes()))
        assert await anext(client.decisions()) == await anext(client.decisions())


def table_asking(kind, actions, hands, up):
    asked = events.Asked(0, 1, kind, tuple(actions.split()), hand=max(len(hands) - 1, 0))
    view = new_view("", "", TableSettings(), Rules(insurance=True))
    held = [Hand(cards.split()) for cards in hands]
    view.seats[0], view.dealer = Seat(0, Player("", ""), 0, decision=asked, hands=held), [up]
    return view, asked


@pytest.mark.parametrize(
    ("kind", "actions", "hands", "up", "best"),
    [
        ("ready", "ready", [], "6d", "ready"),
        ("offer", "insurance decline", ["Ts 9d"], "Ad", "decline"),
        ("turn", "hit stand double", ["8s Td", "8h 3c"], "6d", "double"),
        ("turn", "hit stand", ["8h 3c"], "6d", "hit"),
    ],
)
def test_best_answer(kind, actions, hands, up, best):
    assert best_answer(*table_asking(kind, actions, hands, up)) == best


def test_best_answer_to_a_decision_that_has_passed_is_harmless():
    view, asked = table_asking("turn", "hit stand", ["8h 3c"], "6d")
    view.seats[0] = None
    assert best_answer(view, asked) == "stand"


def test_a_bet_has_no_best_answer():
    with pytest.raises(ValueError, match="min_bet"):
        best_answer(*table_asking("bet", "bet", [], "6d"))


# docs/reference/protocol.md


def rows(heading):
    """The second cell of each table row under a heading, by its first."""
    section = PROTOCOL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    found = dict(re.findall(r"^\| `?(\w+)`? \|(.*?)\|", section, re.M))
    return {
        name: cell.strip() for name, cell in found.items() if name not in ("Type", "Record", "Code")
    }


def fields_as_written(record):
    def written(field):
        default = [] if field.default_factory is list else field.default
        if field.required:
            return f"`{field.name}`"
        if not isinstance(default, int | str | list | tuple):
            return f"`{field.name}?`"
        return f"`{field.name}={msgspec.json.encode(default).decode()}`"

    common = {"id", "seq"} if record.__struct_config__.tag else ()
    return " ".join(written(f) for f in msgspec.structs.fields(record) if f.name not in common)


def records_in(kinds):
    """Every record that these messages can hold, however deep."""
    found, waiting = {}, list(kinds)
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if inspect.isclass(kind) and issubclass(kind, msgspec.Struct) and kind is not Rules:
            waiting += [field.type for field in msgspec.structs.fields(kind)]
            if kind not in kinds:
                found[kind.__name__] = kind
    return found


@pytest.mark.parametrize(
    ("heading", "kinds"),
    [
        ("Requests", wire.by_tag(REQUESTS)),
        ("Replies", wire.by_tag(REPLIES)),
        ("Events", wire.by_tag(EVENTS)),
        ("Records", records_in(REQUESTS + REPLIES + EVENTS)),
    ],
    ids=["requests", "replies", "events", "records"],
)
def test_the_protocol_page_has_every_type_field_and_default(heading, kinds):
    assert rows(heading) == {name: fields_as_written(kind) for name, kind in kinds.items()}


def test_the_protocol_page_has_every_error_code():
    section = PROTOCOL.split("\n## Errors\n")[1]
    assert set(re.findall(r"`(\w+)`", section)) - {"message", "limit"} == set(get_args(Code))


def test_the_protocol_page_has_every_fixed_word():
    kinds = [*REQUESTS, *EVENTS, TableView, Seat, table.Hand]
    waiting = [field.type for kind in kinds for field in msgspec.structs.fields(kind)]
    words = set()
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if isinstance(kind, str) and len(kind) > 2:  # not a card
            words.add(kind)
    assert {"even_money", "charlie", "shuffling", "away", "backup", "offer"} <= words
    assert [word for word in words if f"`{word}`" not in PROTOCOL] == []


def test_the_protocol_pages_bytes_are_right():
    assert f"`{wire.encode(Ping(id=10)).hex(' ')}`" in PROTOCOL
