"""The house options. Validation, the form, `/rules`, `--help` and the manual all read this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from holecard_protocol.options import (
    Option,
    OptionError,
    about,
    nearest,
    options_of,
)


class Rules(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    """The rules of one table. The defaults are the Classic game."""

    decks: Annotated[
        int,
        about(
            "Decks in the shoe",
            "Fewer decks favour the players.",
            also=("deck", "num_decks", "number_of_decks"),
            ge=1,
            le=8,
        ),
    ] = 6
    penetration: Annotated[
        int,
        about(
            "Dealt before a shuffle",
            "The percent of the shoe that is dealt before it is shuffled. 0 shuffles every round.",
            also=("pen",),
            ge=0,
            le=90,
        ),
    ] = 75
    dealer_hits_soft_17: Annotated[
        bool,
        about(
            "Dealer hits soft 17",
            "The dealer draws to a 17 in which an Ace counts 11.",
            also=("soft_17",),
        ),
    ] = False
    blackjack_pays: Annotated[
        Literal["3:2", "6:5", "1:1"],
        about(
            "Blackjack pays",
            "What an Ace and a ten-value win as your first two cards.",
            also=("blackjack", "bj", "bj_pays", "payout", "blackjack_payout"),
        ),
    ] = "3:2"
    surrender: Annotated[
        Literal["none", "late", "early"],
        about(
            "Surrender",
            "Give up your first two cards and lose half your bet. Late surrender fails against "
            "a dealer's blackjack; early surrender comes before the dealer checks for one.",
        ),
    ] = "none"
    even_money: Annotated[
        bool,
        about("Even money", "A blackjack that faces an Ace may take 1:1 at once."),
    ] = False
    insurance: Annotated[
        bool,
        about(
            "Insurance",
            "Against an Ace you may stake half your bet again. It pays 2:1 if the dealer has "
            "blackjack.",
        ),
    ] = False
    peek_on_ace: Annotated[
        bool,
        about(
            "Dealer peeks on an Ace",
            "Showing an Ace, the dealer checks for blackjack before anyone doubles or splits.",
        ),
    ] = False
    peek_on_ten: Annotated[
        bool,
        about(
            "Dealer peeks on a 10",
            "Showing a 10, J, Q or K, the dealer checks for blackjack before anyone plays.",
        ),
    ] = False
    double_on: Annotated[
        Literal["any", "9-11", "10-11"],
        about(
            "Double down on",
            "The totals that may double. A soft hand counts high: A-8 is 19.",
            also=("double",),
        ),
    ] = "any"
    double_after_split: Annotated[
        bool,
        about("Double after split", "A hand that came from a split may double."),
    ] = True
    resplits: Annotated[
        int,
        about(
            "Resplits allowed",
            "How often you may split again: 0 gives at most two hands, and 2 gives four.",
            ge=0,
            le=2,
        ),
    ] = 0
    split_aces: Annotated[
        Literal["hit_or_double", "hit_only", "one_card"],
        about("After splitting Aces", "What a split Ace may do once it has its second card."),
    ] = "hit_or_double"
    resplit_aces: Annotated[
        bool,
        about("Resplit Aces", "A split Ace that draws an Ace may split again, if resplits allow."),
    ] = False
    split_any_tens: Annotated[
        bool,
        about("Split any tens", "Any two ten-values split, such as Q-K. Otherwise ranks match."),
    ] = False
    bonus_hands: Annotated[
        bool,
        about("Bonus hands", "6-7-8, 7-7-7 and a six-card 21 pay 3:2, unless the hand was split."),
    ] = False
    charlie: Annotated[
        Literal[0, 5, 6, 7],
        about("Charlie", "An unsplit hand wins with this many cards and no bust. 0 is off."),
    ] = 0
    spanish_21: Annotated[
        bool,
        about(
            "Spanish 21",
            "No 10s in the deck. Your 21 always wins and some pay a bonus. Double on any number "
            "of cards, and rescue a double. Not with bonus hands, a Charlie or even money.",
        ),
    ] = False
    second_chances: Annotated[
        bool,
        about(
            "Second chances",
            "The dealer cheats, in the open: against your 17 to 21, a card that would bust the "
            "dealer is thrown away. Not at a Table Credits table.",
        ),
    ] = False

    def __post_init__(self) -> None:
        for key in ("bonus_hands", "charlie", "even_money"):
            if self.spanish_21 and getattr(self, key):
                raise OptionError(f"spanish_21 cannot be combined with {key}.")


OPTIONS = options_of(Rules)

PRESETS = {
    "classic": Rules(),
    "vegas": Rules(
        peek_on_ace=True,
        peek_on_ten=True,
        insurance=True,
        even_money=True,
        surrender="late",
        resplits=2,
        split_aces="one_card",
        split_any_tens=True,
    ),
    "european": Rules(decks=2, double_on="9-11", double_after_split=False, split_aces="one_card"),
    "spanish": Rules(
        spanish_21=True,
        peek_on_ace=True,
        peek_on_ten=True,
        insurance=True,
        surrender="late",
        resplits=2,
        resplit_aces=True,
        split_any_tens=True,
    ),
}

_PRESET = Option("preset", "Preset", "", "classic", Literal[tuple(PRESETS)], msgspec.Meta())
RULE_KEYS = {"preset": _PRESET, **OPTIONS}


def make_rules(values: Mapping[str, object], base: Rules = PRESETS["classic"]) -> Rules:
    """Rules from exact keys and values, over their `preset` or else `base`. Raises `OptionError`.

    It reads no other spelling, so it is cheap whatever a stranger sends to a server.
    """
    checked = {}
    for key, value in values.items():
        if key not in RULE_KEYS:
            raise OptionError(f"There is no rule called {key!r:.60}.{nearest(key, RULE_KEYS)}")
        checked[key] = RULE_KEYS[key].check(value)
    start = PRESETS[checked.pop("preset")] if "preset" in checked else base
    return Rules(**msgspec.structs.asdict(start) | checked)


def changes(rules: Rules) -> dict[str, Any]:
    """The options in which `rules` differ from Classic."""
    values = msgspec.structs.asdict(rules)
    return {key: value for key, value in values.items() if value != OPTIONS[key].default}


def preset_name(rules: Rules) -> str | None:
    return next((name for name, preset in PRESETS.items() if preset == rules), None)
