"""Every screen at many sizes, with as much in it as a game can hold: nothing needed is cut."""

import re

import pytest
from msgspec.structs import replace

from holecard_client import replies
from holecard_client.console import commands
from holecard_client.console.displays import screen_layout
from holecard_client.console.displays.screen_layout import draw
from holecard_client.console.draw.frame import Size
from holecard_client.console.input.intents import Command
from holecard_client.console.lobby.form import Form, value_name
from holecard_client.console.lobby.invitation import Invitation
from holecard_client.console.pages import (
    LEARN,
    Page,
    report_page,
    round_blocks,
    rules_page,
    standings_page,
)
from holecard_client.console.table.narration import Note
from holecard_client.console.table.status import choices, headline
from holecard_client.console.text import spans
from holecard_client.console.text.spans import length, unstyled
from holecard_client.console.tournament.form import TournamentForm
from holecard_client.console.tournament.pages import results_page, tournament_page
from holecard_client.console.tournament.room import Room
from holecard_client.fairness.checks import Verdict
from holecard_protocol import events as e
from holecard_protocol.rules import Rules
from holecard_protocol.table import Listing, Player, Stakes, TableSettings
from holecard_protocol.tournament import (
    Entrant,
    Rank,
    SeasonRow,
    TournamentListing,
    TournamentSettings,
    TournamentTable,
)
from tests.client.console.tables import deal, show, table_of, text_of

SIZES = [
    Size(width, height)
    for width in (40, 45, 59, 70, 79, 80, 100, 200)
    for height in (20, 23, 24, 30, 40)
]
NAMES = ("Ana", "Bartholomew Fitzgerald I", "山田太郎" * 6, "🎲" * 24, "Eve", "Fay (bot)")
STARTS = ("(You|Ana)", "Bar", "山田", "🎲🎲", "Eve", "Fay")
HANDS = ("8s 8h", "Ts 9h", "As Kh", "2s 3h", "9s 9d", "As 6h")
FIVE = ("hit", "stand", "double", "split", "surrender")
GREETING = Note("good luck, all", speaker="Eve")


@pytest.fixture
async def ana(sign_in):
    ana = await sign_in("Ana")
    await ana.sees("No tables yet")
    await ana.controller.stop_work()  # so that the server's empty lobby replaces nothing
    return ana


def frames(console):
    """The text at each size. A line that had to be cut to fit its window fails the test."""
    for size in SIZES:

        def whole(line, width, style="", size=size):
            assert length([("", unstyled(line).rstrip())]) <= width, (size, unstyled(line))
            return spans.fit(line, width, style)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(screen_layout, "fit", whole)
            lines = draw(console.screen, size)
        assert [length(line) for line in lines] == [size.width] * size.height
        yield text_of(lines)


def has(text, *wanted):
    """Each is there, though it may be wrapped."""
    flat = "".join(text.split())
    for words in wanted:
        assert "".join(words.split()) in flat, f"No {words!r} in\n{text}"


def has_row(text, pattern):
    assert re.search(pattern, text, re.M), f"No {pattern!r} in\n{text}"


def has_prompt(text, sentence, offered):
    has(text, sentence, *(key + words.partition(" (")[0] for key, words in offered))
    has_row(text, r"^ [^>]*>( |$)")


def cards(hand):
    return "[ ,/]*".join("(10|T).?" if card[0] == "T" else f"{card[0]}.?" for card in hand.split())


def contest(**changes):
    ranks = [
        Rank(s, name, s + 1, 125_000 - 10_005 * s, decided=True) for s, name in enumerate(NAMES)
    ]
    table = TournamentTable(
        code="K7QXM", table="K7QXM-1", stage=1, number=1, tables=216, go_on=2, hands=12, hand=12,
        button=1, playing=tuple(range(6)), ranking=tuple(ranks),
    )  # fmt: skip
    return replace(table, **changes)


def busy_table(kind):
    """Six seats, of which two have split, and one has six cards. It is your turn."""
    table = table_of(*NAMES, credits=kind != "free")
    if kind == "tournament":
        show(table, e.Ranked(contest()))
    deal(table, "9d", *HANDS, bet=125)
    show(table, e.Moved(4, 0, "split", ("Tc", "2d")), e.Moved(0, 0, "split", ("8d", "3c")))
    show(table, *(e.Moved(3, 0, "hit", (card,)) for card in ("2c", "4d", "Ac", "5s")))
    show(table, e.Asked(0, 1, "turn", FIVE, 18))
    table.notes.append(GREETING)
    table.notes.extend(Note(f"Round {n}: dealer busts with 24. You won 125.") for n in range(99))
    return table


def settle(table):
    outcomes = ["lose win", "push", "blackjack", "lose", "win lose", "surrender"]
    nets = {"win": 1250, "lose": -1250, "push": 0, "blackjack": 1875, "surrender": -625}
    results = []
    for seat, words in enumerate(outcomes):
        hands = [e.HandResult(word, nets[word]) for word in words.split()]
        net = sum(hand.net_tenths for hand in hands)
        results.append(e.SeatResult(seat, hands, net, 10_000 + net))
    if not table.view.settings.stakes:
        results = [
            e.SeatResult(r.seat, [e.HandResult(h.outcome) for h in r.hands]) for r in results
        ]
    show(table, e.Moved(0, 0, "stand"), e.HoleTurned("Kd"), e.Settled(1, results))
    show(table, e.BettingOpened(2))
    if table.view.settings.stakes:
        show(table, e.BetPlaced(1, 375), e.Asked(0, 2, "bet", ("bet",), 25, 0, 10, 1000))
    else:
        show(table, e.Asked(0, 2, "ready", ("ready",), 5))


@pytest.mark.parametrize("kind", ["credits", "free", "tournament"])
async def test_a_table_shows_the_dealer_every_seat_the_chat_and_the_whole_prompt(ana, kind):
    table = ana.controller.table = busy_table(kind)
    held = ("8s 8d", *HANDS[1:3], "2 3 2 4 A 5", "9 T", HANDS[5])
    for text in frames(ana):
        has_row(text, "DEALER")
        has(text, "shows 9", str(GREETING))
        has_row(text, "18s$")
        has_row(text, cards("8 3") + " +11")
        has_row(text, cards("9 2"))
        for start, hand in zip(STARTS, held, strict=True):
            has_row(text, f"{start}.*{cards(hand)}")
        has_prompt(text, headline(table)[1], choices(table))
    settle(table)
    ana.screen.changed()
    results = ("(lose|L/W)", "push", "(BLACKJACK|BJ)", "lose", "(WIN|W/L)", "surr")
    for text in frames(ana):
        for start, hand, result in zip(STARTS, held, results, strict=True):
            has_row(text, f"{start}.*{cards(hand)}.*{result}")
        has(text, str(GREETING), *{"credits": ["1,000"], "free": []}.get(kind, ["12,500"]))
        has_prompt(text, headline(table)[1], choices(table))
        if kind == "tournament":  # all that a bet depends on
            has_row(text, r"Bar.*(375.*11,499.5|11,499.5.*375)")
            has(text, "12,500", "10,499", "9,498.5", "8,498", "7,497.5", "LAST HAND")


async def test_four_hands_at_every_seat_leave_the_one_in_play_and_the_prompt(ana):
    table = ana.controller.table = table_of(*NAMES)
    deal(table, "9d", *["8s 8h"] * 6)
    for seat in range(6):
        show(table, *(e.Moved(seat, 0, "split", (f"{n}d", "3c")) for n in "887"))
    show(table, e.Asked(0, 1, "turn", FIVE, 18, hand=3))
    table.notes.append(GREETING)
    for text in frames(ana):
        has_row(text, "^>.*" + cards("8 3"))
        for start in STARTS:
            has_row(text, f"{start}.*{cards('8 7')}")
        has(text, str(GREETING))
        has_prompt(text, headline(table)[1], choices(table))


async def test_a_lone_player_has_the_hint_and_a_message_whole(ana):
    table = ana.controller.table = table_of("Ana")
    deal(table, "6d", "Ts 3h")
    show(table, e.Asked(0, 1, "turn", FIVE[:3]))
    table.hint = (
        1,
        "Hint: STAND. A dealer showing 6 busts 42% of the time, so let the dealer draw.",
    )
    ana.screen.tell("There is no /stnadings. Did you mean /standings? /help lists the commands.")
    for text in frames(ana):
        has(text, table.hint[1], ana.screen.message, "DEALER", "13")
        has_prompt(text, headline(table)[1], choices(table))


async def test_the_tables_own_news_is_seen_however_much_is_said(ana):
    table = ana.controller.table = busy_table("credits")
    table.notes.extend(Note(f"line {n}", speaker=NAMES[2]) for n in range(50))
    table.notes.append(Note("Eve is the host."))
    for text in frames(ana):
        has(text, "* Eve is the host.", "line 49")


async def test_what_is_drawn_anyway_takes_no_place_in_the_chats_history(ana):
    ana.controller.table = table_of("Ana")
    ana.controller.note(GREETING)
    for _ in range(600):
        ana.controller.note(Note("Eve bet 10.", drawn=True))
    assert list(ana.controller.table.notes) == [GREETING]


def listings():
    rules = Rules()
    tables = [
        Listing(
            code=f"AB{n}D", settings=TableSettings(name=name, stakes=Stakes()), rules=rules,
            players=list(NAMES[:5]), round=1234, phase="playing", host=name,
        )
        for n, name in enumerate(NAMES)
    ]  # fmt: skip
    tournament = TournamentListing(
        code="K7QXM", phase="open", stage=0, total=1296, settings=TournamentSettings(name="Cup"),
        rules=rules, winner=NAMES[2], place=1234, ended_at=1e9,
    )  # fmt: skip
    return [tournament, *tables]


@pytest.mark.parametrize("hosting", [False, True])
async def test_the_lobby(ana, hosting):
    command = "holecard join a-long-name-for-a-laptop.example.org:7021"
    if hosting:
        invitation = Invitation("Friends on your network can join you.", [command] * 4, ["A note."])
        object.__setattr__(ana.controller.launch, "invitation", invitation)
    lobby = ana.controller.lobby
    lobby.tables, lobby.total, lobby.index, lobby.loaded = listings()[:3], 1000, 2, ""
    lounge = ana.controller.lounge
    lounge.people = replies.People([replies.Someone(n, "table", "AB1D", n) for n in NAMES], 5000)
    lounge.notes.append(GREETING)
    for text in frames(ana):
        has(text, "Online: ", "/who", str(GREETING))
        has_row(text, r"1 Cup .*TOURNAMENT +1,296")
        has_row(text, r"> 3 Barthol.*Credits.* 5/6")
        has(text, "c Create a table", "t Tournament", "j Quick join", "p Play solo", "w Watch")
        has(text, "1-3 of 1,000", "Seated: Ana", "/learn", *[command] * hosting)


@pytest.mark.parametrize("kind", [Form, TournamentForm])
async def test_each_field_of_a_form_has_its_label_value_and_description(ana, kind, monkeypatch):
    monkeypatch.setattr(
        f"{__name__}.SIZES", [Size(40, 20), Size(45, 30), Size(79, 23), Size(80, 20)]
    )
    form = ana.screen.form = kind("Ours", Rules(decks=8, surrender="early", penetration=50), None)
    for key in form.keys:
        form.key = key
        field, value = form.fields[form.key], form.value(form.key)
        shown = value_name(form.key, value) if form.choices(form.key) else "["
        for text in frames(ana):
            has_row(text, f"> {field.label}.*{re.escape('[' if field.type is bool else shown)}")
            has(text, field.description, "Enter create", "Esc cancel", "Space change")


def tournament(phase, total, tables=0):
    places = [n + 1 if phase == "finished" else None for n in range(total)]
    names = [*NAMES[::-1], *(f"Player {n}" for n in range(total))]
    entrants = [Entrant(name, place) for name, place in zip(names, places, strict=False)]
    settings = TournamentSettings(name="The Friday Night Invitational 26")
    return replies.Tournament(
        "K7QXM",
        phase,
        1,
        total,
        entrants[:100],
        settings,
        Rules(),
        "Ana",
        entrants[5],
        total,
        tables,
    )


@pytest.mark.parametrize(
    ("phase", "total", "tables", "shown"),
    [
        ("open", 6, 0, ["6 entrants", "Eve", "/join K7QXM"]),
        ("open", 1296, 0, ["1,296 entrants", "/standings", "Ana (you, host)"]),
        ("playing", 12, 2, ["2 tables", "You", "12,500"]),
        ("playing", 1296, 216, ["216 tables", "Up/Down", "You 12,500"]),
        ("playing", 432, 0, ["432 of 432 entrants go on"]),
        ("finished", 1296, 0, ["Fay (bot) wins", "2nd Eve"]),
    ],
)
async def test_a_tournaments_room(ana, phase, total, tables, shown):
    room = ana.controller.tournaments.shown = Room(tournament(phase, total, tables), lambda: 0)
    room.tables = [contest(number=n + 1, tables=tables) for n in range(min(tables, 30))]
    room.notes.extend([GREETING, *[Note("Somebody entered.")] * 30])
    for text in frames(ana):
        has(text, "The Frid", str(GREETING), *shown)
        has_prompt(text, room.headline(), room.choices())


async def test_a_countdown_shows_in_the_lobby_and_the_waiting_room(ana):
    lobby = ana.controller.lobby
    lobby.tables = [replace(listings()[0], starts_in_s=5400), replace(listings()[1], lasts_s=600)]
    for text in frames(ana):
        has_row(text, "1 Cup .*in 1 h 30 min")
        has_row(text, "2 Ana .*10 min left")
    scheduled = replace(tournament("open", 6), host=None, starts_in_s=59, season="Autumn")
    room = ana.controller.tournaments.shown = Room(scheduled, lambda: 0)
    for text in frames(ana):
        has_prompt(text, "It starts by itself in 59 s.", room.choices())


async def test_results_have_the_finalists_chips_and_your_row_of_the_season(ana):
    ended = tournament("finished", 6)
    entrants = [replace(each, chips_tenths=125_005 * (6 - each.place)) for each in ended.entrants]
    room = ana.controller.tournaments.shown = Room(replace(ended, entrants=entrants), lambda: 0)
    table = [SeasonRow(name, 120 - n, 26, 3, n + 1, 6, -2) for n, name in enumerate(NAMES[1:] * 8)]
    room.season = replies.Season("Autumn", table, 200, SeasonRow("Ana", 7, 2, 0, 150, 1, 12))
    for text in frames(ana):
        has(text, "Fay (bot) wins", "Autumn: the table", "/season")
        has_row(text, "1st Fay.*62,502.5")
        has_row(text, r"150 Ana +7 +2 +0 +\+1")
        has_prompt(text, room.headline(), room.choices())


def read(console, size):
    """All of the page that is up, a screenful at a time."""
    text = text_of(draw(console.screen, size))
    seen = [text]
    while "Down" in text.partition("\n")[0]:
        console.screen.reader.to_scroll = console.screen.reader.height
        seen.append(text := text_of(draw(console.screen, size)))
    return "\n".join(seen)


@pytest.mark.parametrize("size", [Size(40, 20), Size(45, 30), Size(60, 20), Size(80, 24)])
async def test_every_line_of_a_page_fits_and_can_be_scrolled_to(ana, size):
    table = busy_table("credits")
    settle(table)
    players = [Player(n, n, stack_tenths=9_876_545, net_tenths=-1_234_565) for n in NAMES]
    past = replies.Results([listings()[0]], False)
    field = tournament("playing", 30, 5)
    await commands.run(ana.controller, Command("help"))
    token = "0123456789abcdef" * 4
    pages = [
        (ana.screen.page, [slash.about for slash in commands.declared() if slash.scope == "table"]),
        (LEARN, ["Double your bet, take exactly one card, and stop."]),
        (rules_page(TableSettings(), Rules()), ["Dealer peeks on an Ace: No"]),
        (standings_page("Standings", players, "Ana"), ["Ana (you) -123,456.5 987,654.5"]),
        (Page("Round 1", round_blocks(table.view, "Ana")), ["+187.5", "Eve"]),
        (results_page(past, past), ["K7QXM Cup 山田", "1,234th"]),
        (tournament_page(field, field.entrants, [contest()]), ["1st Ana, 12,500"]),
        (Page("A token", [[("strong", f"    {token}")]]), [token]),
    ]  # fmt: skip
    for page, wanted in pages:
        lines = page.lines(size.width)
        assert max(map(length, lines)) <= size.width, text_of(lines)
        has(text_of(lines), *wanted)
        ana.screen.show(Page(page.title, page.body))
        has(read(ana, size), *map(unstyled, lines))


def test_a_reports_table_keeps_its_columns_in_a_narrow_window():
    lines = [
        "Dearest mistakes        You chose   Better    Times        Cost",
        "  16 against 4          hit         stand         1   0.25 bets",
        "  11 against 10         hit         double       12   1.12 bets",
    ]
    page = report_page("Review", lines)
    assert text_of(page.lines(80)).splitlines() == [f" {line}" for line in lines]
    assert text_of(page.lines(40)).splitlines() == [
        " Dearest mistakes You chose Better Times",
        "   16 against 4   hit       stand      1",
        "   11 against 10  hit       double    12",
        "",
        " Dearest mistakes      Cost",
        "   16 against 4   0.25 bets",
        "   11 against 10  1.12 bets",
    ]


async def test_solo_play_leaves_out_what_needs_company(ana):
    shared = ("(K7QM)", "online", "Type to chat", "-- Chat")
    table = ana.controller.table = table_of("Ana")
    assert all(words in ana.text for words in shared)
    object.__setattr__(ana.controller.launch, "bankroll", object())
    ana.controller.report_shoe(Verdict(1, "verified", "Shoe 1 is verified.", table.view.id))
    ana.screen.changed()
    assert [words for words in (*shared, "verified") if words in ana.text] == []


@pytest.fixture
def wrapped(monkeypatch):
    """The lines that each call to wrap text comes to."""
    counts = []

    def counted(text, width):
        counts.append(len(parts := wrap(text, width)))
        return parts

    wrap = spans._wrap
    monkeypatch.setattr(spans, "_wrap", counted)
    return counts


@pytest.mark.parametrize("size", [Size(80, 24), Size(7, 24), Size(240, 100)])
@pytest.mark.parametrize("said", ["山田太郎です" * 50, "🎲" * 300])
async def test_a_frame_wraps_only_about_what_is_on_the_screen(ana, wrapped, size, said):
    table = ana.controller.table = table_of("Ana", "Eve")
    table.notes.extend(Note(f"{n} {said}", speaker="Eve") for n in range(500))
    for keys in ([], ["pageup"], ["pageup"] * 200, [], ["pagedown"] * 200):
        for key in keys:
            ana.screen.press(key)
        wrapped.clear()
        assert "\n  | " in text_of(draw(ana.screen, size))
        assert 0 < sum(wrapped) <= 2 * size.height + 100


async def test_keys_that_come_between_two_frames_all_scroll(ana):
    ana.screen.show(Page("Numbers", [f"line {n}." for n in range(200)]))
    assert "line 0." in ana.text
    for _ in range(5):
        ana.screen.press("pagedown")
    await ana.sees(f"line {5 * (ana.screen.reader.height - 1)}.")


async def test_the_standings_of_a_full_field_lay_out_only_the_rows_in_view(ana, monkeypatch):
    field = tournament("finished", 1296)
    entrants = [Entrant(f"Player {n}", n + 1) for n in range(1296)]
    drawn = []
    label = "holecard_client.console.tournament.pages.entrant_label"
    monkeypatch.setattr(label, lambda entrant, _: drawn.append(entrant) or "")
    ana.screen.show(tournament_page(field, entrants, []))
    assert "Player 10" in ana.text and len(drawn) < 24
