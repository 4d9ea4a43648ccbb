"""Things to read: the rules, the standings, past hands, help."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from holecard_client.console.draw.frame import paragraph
from holecard_client.console.lobby.form import value_name
from holecard_client.console.table.draw import note_lines
from holecard_client.console.table.draw_seats import net_span, seat_table
from holecard_client.console.table.narration import Note, dealer_result, seat_result
from holecard_client.console.table.status import NAME_COLUMNS
from holecard_client.console.text.spans import Line, left, right, shorten, wrap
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
from holecard_protocol.table import MAX_SEATS, Player, TableSettings
from holecard_protocol.text import clean
from holecard_protocol.tournament import TournamentSettings
from holecard_protocol.view import TableView

Term = tuple[str, str]
_TERM_COLUMNS = 20


@dataclass(frozen=True)
class Page:
    title: str
    body: Sequence[str | Term | Note | Line]
    """Paragraphs, terms with their meanings, chat, and lines that are laid out already."""
    edge_of: Rules | None = None  # their house edge heads the page, once it is known

    def lines(self, width: int, edge: str = "") -> list[Line]:
        lines = paragraph(edge, width, "strong") if edge else []
        for block in self.body:
            if isinstance(block, str):
                lines += paragraph(block, width)
            elif isinstance(block, Note):
                lines += note_lines([block], width)
            elif isinstance(block, list):
                lines.append(block)
            elif width < 3 * _TERM_COLUMNS:
                lines += paragraph(": ".join(block), width)
            else:
                term = block[0]
                for part in wrap(block[1], width - _TERM_COLUMNS - 3):
                    lines.append([("key", f"  {term:<{_TERM_COLUMNS - 1}} "), ("", part)])
                    term = ""
        return lines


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
    body: list[str | Term | Line] = [CHEAT_WARNING] if rules.second_chances else []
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
        body += [[("dim", f"    {part}")] for part in wrap(option.description, 75)]
    return Page(f"The rules of {clean(settings.name)}", body, rules)


def standings_page(title: str, players: Sequence[Player], me: str) -> Page:
    credits = any(player.stack_tenths is not None for player in players)
    names = 2 * NAME_COLUMNS + 1
    heading = f"  {'#':>2} {'Player':<{names}}"
    heading += f"{'Net':>11}{'Credits':>11}{'Rebuys':>8}" * credits
    body: list[Line] = [[("dim", f"{heading}{'Won':>6}{'Lost':>6}{'Pushed':>7}")]]
    for place, player in enumerate(players, 1):
        tag = " (you)" * (player.id == me)
        name = left(shorten(clean(player.name), names - len(tag)) + tag, names)
        line = [("dim", f"  {place:>2} "), ("you" if tag else "", name)]
        if credits:
            style, net = net_span(player.net_tenths or 0)
            stack = right(format_credits(player.stack_tenths or 0), 10)
            line += [(style, right(net, 11)), ("", f" {stack}{player.rebuys:>8}")]
        body.append([*line, ("", f"{player.won:>6}{player.lost:>6}{player.pushed:>7}")])
    return Page(title, body)


def chat_page(notes: Iterable[Note]) -> Page:
    return Page("Chat history", [note for note in notes if not note.drawn])


def round_lines(view: TableView, me: str) -> list[Line]:
    """A settled round, with every hand."""
    lines = seat_table(view, me, 80, set(range(MAX_SEATS)))
    if view.discards:
        lines.append([("loss", f"  The dealer threw away {card_names(view.discards)}.")])
    return lines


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
