"""Things to read: the rules, the standings, past hands, help."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from holecard_client.console.draw.frame import paragraph
from holecard_client.console.draw.space import Column, grid
from holecard_client.console.lobby.form import value_name
from holecard_client.console.table.draw_chat import note_lines
from holecard_client.console.table.draw_seats import net_span, seat_table
from holecard_client.console.table.narration import Note, dealer_result, seat_result
from holecard_client.console.text.spans import Line, length, shorten, unstyled, wrap
from holecard_client.console.text.words import (
    CHEAT_WARNING,
    card_names,
    rule_sentences,
    settings_sentence,
    total_name,
    tournament_terms,
)
from holecard_protocol.credits import format_credits
from holecard_protocol.rules import OPTIONS, Rules
from holecard_protocol.table import Player, TableSettings
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentSettings
from holecard_protocol.view import TableView

Term = tuple[str, str]
Block = str | Term | Note | Line | Callable[[int], list[Line]]
"""A paragraph, a term with its meaning, chat, a line, or what draws itself in a given width."""
_TERM_COLUMNS = 20


@dataclass(frozen=True)
class Page:
    title: str
    body: Sequence[Block]
    edge_of: Rules | None = None  # their house edge heads the page, once it is known

    def lines(self, width: int) -> list[Line]:
        return [line for block in self.body for line in block_lines(block, width)]


def block_lines(block: Block, width: int) -> list[Line]:
    if isinstance(block, str):
        return paragraph(block, width) or [[]]
    if isinstance(block, Note):
        return note_lines(block, width)
    if isinstance(block, list):
        return [block] if length(block) <= width else _wrapped(block, width)
    if not isinstance(block, tuple):
        return block(width)
    term, meaning = block
    indent = max(_TERM_COLUMNS, len(term) + 1)
    if width < 3 * _TERM_COLUMNS:
        first, *rest = wrap(f"{term}: {meaning}", width - 5)
        opening = [("key", f"  {first[: len(term)]}"), ("", first[len(term) :])]
        return [opening, *([("", f"    {part}")] for part in rest)]
    return [
        [("key", f"  {'' if row else term:<{indent}}"), ("", part)]
        for row, part in enumerate(wrap(meaning, width - indent - 3))
    ]


def _wrapped(line: Line, width: int) -> list[Line]:
    """A line that was laid out for a wider window. It keeps its words, and loses its columns."""
    style = max(line, key=lambda span: len(span[1]))[0]
    text = unstyled(line)
    indent = min(len(text) - len(text.lstrip()), 4)
    words = text.split()
    if any(len(word) > width - indent - 2 for word in words):  # such as an address to type
        return [[(style, part)] for part in wrap(" ".join(words), width)]
    first, *rest = wrap(" ".join(words), width - indent - 2)
    return [[(style, " " * indent + part)] for part in (first, *(f"  {part}" for part in rest))]


def report_page(title: str, lines: Sequence[str]) -> Page:
    """Lines that were laid out for printing. The first of each paragraph stands out."""
    groups = itertools.groupby(lines, key=bool)
    return Page(title, [partial(_report, list(group)) if full else "" for full, group in groups])


def _report(lines: list[str], width: int) -> list[Line]:
    tabular = [line for line in lines if "  " in line.strip()]
    if max(map(len, lines)) >= width and len(tabular) > 1:
        lines = [*_narrowed(tabular, width - 1), *(line for line in lines if line not in tabular)]
    heads = [not before for before in ["", *lines]]
    styled = [[("strong" * head, f" {line}")] for line, head in zip(lines, heads, strict=False)]
    return [part for line in styled for part in block_lines(line, width)]


def _narrowed(rows: list[str], width: int) -> list[str]:
    """A table with its gaps closed up. Columns that still do not fit go below, with the first."""
    rows = [row.ljust(max(map(len, rows))) for row in rows]
    ink = "".join("#" if "".join(place).strip() else " " for place in zip(*rows, strict=True))
    spans = [slice(*column.span()) for column in re.finditer("#+( #+)*", ink)]
    tables = [[row[spans[0]] for row in rows]]
    for span in spans[1:]:
        if len(tables[-1][0]) + 1 + span.stop - span.start > width and span is not spans[1]:
            tables.append([row[spans[0]] for row in rows])
        tables[-1] = [f"{start} {row[span]}" for start, row in zip(tables[-1], rows, strict=True)]
    return [line.rstrip() for table in tables for line in ["", *table]][1:]


LEARN = Page(
    "Blackjack in one screen",
    [
        "Get nearer to 21 than the dealer does, without going over.",
        "",
        ("Cards", "2 to 10 count their number. J, Q and K count 10."),
        ("Aces", "11 (a soft hand), or 1 when 11 is too much."),
        ("Blackjack", "An Ace and a ten-value as first cards. It pays extra."),
        ("Bust", "Over 21. You lose, whatever the dealer does next."),
        ("The dealer", "Plays last, and must draw to 17. A tie is a push."),
        "",
        ("h  Hit", "Take a card."),
        ("s  Stand", "Keep what you have."),
        ("d  Double", "Double your bet, take exactly one card, and stop."),
        ("p  Split", "Play a pair as two hands, each with a bet."),
        ("r  Surrender", "Give up for half your bet, where the table allows it."),
        "",
        "Type the letter, then Enter.",
        "From now on you get hints, and mistakes are explained. /learn off stops it.",
    ],
)


def rules_page(settings: TableSettings | TournamentSettings, rules: Rules) -> Page:
    body: list[Block] = [CHEAT_WARNING] if rules.second_chances else []
    terms = (
        settings_sentence(settings)
        if isinstance(settings, TableSettings)
        else tournament_terms(settings)
    )
    body += [terms, " ".join(rule_sentences(rules)), ""]
    body += ["Every option, with + where it differs from Classic:"]
    for key, option in sorted(OPTIONS.items(), key=lambda o: getattr(rules, o[0]) == o[1].default):
        value = getattr(rules, key)
        mark = "+" if value != option.default else " "
        body.append([("", f"{mark} {option.label}: "), ("strong", value_name(key, value))])
        body.append(partial(_description, option.description))
    return Page(f"The rules of {clean(settings.name)}", body, rules)


def _description(text: str, width: int) -> list[Line]:
    return [[("dim", f"    {part}")] for part in wrap(text, width - 5)]


def standings_page(title: str, players: Sequence[Player], me: str) -> Page:
    return Page(title, [partial(_standings, players, me)])


def _standings(players: Sequence[Player], me: str, width: int) -> list[Line]:
    def numbers(heading: str, values: Iterable[object]) -> Column:
        return Column(f" {heading}", [("", str(value)) for value in values], numbers=True)

    room = 25 if width >= 70 else 13
    names = [
        ("you", f"{shorten(p.name, room - 6)} (you)") if p.id == me else ("", shorten(p.name, room))
        for p in players
    ]
    columns = {
        "place": numbers("#", range(1, len(players) + 1)),
        "name": Column("Player", names),
        "net": Column(" Net", [net_span(p.net_tenths or 0) for p in players], numbers=True),
        "credits": numbers("Credits", [format_credits(p.stack_tenths or 0) for p in players]),
        "rebuys": numbers("Rebuys", [player.rebuys for player in players]),
        "won": numbers("Won", [player.won for player in players]),
        "lost": numbers("Lost", [player.lost for player in players]),
        "pushed": numbers("Pushed", [player.pushed for player in players]),
    }
    credits = ("net", "credits", "rebuys") * any(p.stack_tenths is not None for p in players)
    wants = ("place", "name", *credits[:2], "won", "lost", *credits[2:], "pushed")
    return grid(columns, width, *wants, ("name", 0, 26))


def chat_page(notes: Iterable[Note]) -> Page:
    return Page("Chat history", list(notes))


def round_blocks(view: TableView, me: str) -> list[Block]:
    """A settled round, with every hand."""
    blocks: list[Block] = [lambda width: seat_table(view, me, min(width, 80))]
    if view.discards:
        blocks.append([("loss", f"  The dealer threw away {card_names(view.discards)}.")])
    return blocks


def history_page(rounds: Iterable[TableView], me: str, file: str | None) -> Page:
    body: list[str | Term] = []
    for view in rounds:
        seat = view.seat_of(me)
        text = f"Dealer {dealer_result(view)} ({card_names(view.dealer)})."
        if seat and seat.hands:
            hands = " and ".join(
                f"{card_names(hand.cards)} ({total_name(hand.cards)})" for hand in seat.hands
            )
            text = f"You {seat_result(seat)} with {hands}. {text}"
        body.insert(0, (f"Round {view.round}", text))
    opening = ["/last 12 shows every hand of round 12.", *([f"Kept in {file}"] if file else [])]
    return Page("Hand history", [*opening, "", *(body or ["No round has ended yet."])])
