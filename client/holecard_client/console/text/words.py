"""The game's things in a player's words: cards, totals, amounts, names and rules."""

import functools
import math
import re
from collections.abc import Sequence

from holecard_protocol.cards import SUIT_SIGNS, Card, count
from holecard_protocol.credits import TENTHS, format_credits
from holecard_protocol.rules import Rules, preset_name
from holecard_protocol.table import Outcome, TableSettings
from holecard_protocol.tournament import TournamentSettings

CHEAT_WARNING = "WARNING: second chances is on. The dealer throws away cards that would bust."
OUTCOMES: dict[Outcome, str] = {
    "blackjack": "BLACKJACK",
    "bonus": "BONUS",
    "charlie": "CHARLIE",
    "even_money": "even money",
    "win": "WIN",
    "push": "push",
    "lose": "lose",
    "bust": "bust",
    "surrender": "surrender",
}
SUIT_LETTERS = str.maketrans({sign: letter for letter, sign in SUIT_SIGNS.items()})
_SUIT_OF_CARD = re.compile("(?<=[0-9AJQK])[♠♥♦♣]")


def rank(card: Card) -> str:
    return "10" if card[0] == "T" else card[0]


def card_name(card: Card) -> str:
    return rank(card) + SUIT_SIGNS[card[1]]


def card_names(cards: Sequence[Card]) -> str:
    return " ".join(map(card_name, cards))


def in_ascii(text: str) -> str:
    """`text` with its cards written as `Ks 10h`."""
    return _SUIT_OF_CARD.sub(lambda sign: sign[0].translate(SUIT_LETTERS), text)


def total_name(cards: Sequence[Card]) -> str:
    points, soft = count(cards)
    return f"soft {points}" if soft and points < 21 else str(points)


def up_name(card: Card) -> str:
    return {"A": "Ace", "J": "10", "Q": "10", "K": "10"}.get(card[0], rank(card))


@functools.lru_cache(maxsize=1024)
def brief_credits(tenths: int, *, signed: bool = False) -> str:
    """An amount for a narrow column: exact below a million."""
    for unit, size in (("T", 10**12), ("B", 10**9), ("M", 10**6)):
        if abs(tenths) >= size * TENTHS:
            return f"{tenths / TENTHS / size:{'+' if signed else ''}.2f}{unit}"
    return format_credits(tenths, signed=signed)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def time_left(seconds: float) -> str:
    """Rounded up, in at most 11 columns."""
    minutes = math.ceil(seconds / 60)
    if seconds < 60:
        return f"{max(math.ceil(seconds), 0)} s"
    if minutes <= 60:
        return f"{minutes} min"
    if minutes < 48 * 60:
        return f"{minutes // 60} h {minutes % 60} min".removesuffix(" 0 min")
    return counted(round(minutes / (24 * 60)), "day")


def either(choices: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))


def all_of(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"


def mode_name(settings: TableSettings) -> str:
    return f"Table Credits, min {settings.stakes.min_bet:,}" if settings.stakes else "Free Play"


def rules_name(rules: Rules) -> str:
    return f"{(preset_name(rules) or 'custom').capitalize()}, {counted(rules.decks, 'deck')}"


def rule_sentences(rules: Rules) -> list[str]:
    """The rules in short sentences, those that matter most first."""
    peeks = [up for up, on in (("an Ace", rules.peek_on_ace), ("a 10", rules.peek_on_ten)) if on]
    aces = {"one_card": "Split Aces get one card.", "hit_only": "Split Aces cannot double."}
    sentences = [
        rules.spanish_21 and "Spanish 21.",
        f"Blackjack pays {rules.blackjack_pays}.",
        f"Dealer {'hits' if rules.dealer_hits_soft_17 else 'stands on'} soft 17.",
        rules.surrender != "none" and f"{rules.surrender.capitalize()} surrender.",
        rules.charlie and f"{rules.charlie} cards win.",
        rules.bonus_hands and "Bonus hands pay 3:2.",
        f"Dealer checks for blackjack first, when showing {either(peeks)}."
        if peeks
        else "Dealer checks for blackjack only after you play.",
        f"Double on {'any total' if rules.double_on == 'any' else rules.double_on}, "
        f"{'also' if rules.double_after_split else 'not'} after a split.",
        f"Split to {rules.resplits + 2} hands.",
        aces.get(rules.split_aces),
        rules.resplit_aces and "Resplit Aces.",
        rules.split_any_tens and "Split any tens.",
        rules.insurance and "Insurance.",
        rules.even_money and "Even money.",
    ]
    return [sentence for sentence in sentences if isinstance(sentence, str)]


def settings_sentence(settings: TableSettings) -> str:
    clock = f"{settings.decision_s} seconds a decision." if settings.decision_s else "No clock."
    stakes = settings.stakes
    if not stakes:
        return f"Free Play: no bets. {clock}"
    return (
        f"Start with {stakes.starting_credits:,} credits and bet {stakes.min_bet:,} to "
        f"{stakes.top_bet:,}{'' if stakes.rebuys else ', with no rebuys'}. {clock}"
    )


def tournament_terms(settings: TournamentSettings) -> str:
    return (
        f"{counted(settings.hands, 'hand')} a stage, from {settings.chips:,} chips. Bet "
        f"{settings.min_bet:,} to {settings.max_bet:,}. {settings.decision_s} seconds a decision."
    )
