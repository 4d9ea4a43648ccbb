"""The house options. Validation, the form, `/rules`, `--help` and the manual all read this."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec

from holecard_protocol.options import (
    Option,
    OptionError,
    about,
    bare,
    find_option,
    fold,
    nearest,
    option_named,
    options_of,
    read_switch,
    unquoted,
)
from holecard_protocol.shorthand import add_rules, opposite, terms, usual_spelling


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


RulesLike = Rules | Mapping[str, object] | str
"""Rules, a map such as `{"preset": "vegas", "decks": 2}`, or words such as `"vegas 2D H17"`."""

_MAX_WORDS_CHARS = 500
_MAX_KEYS = 100
_HANDS = Option("max_hands", "", "", 2, int, about("", "", also=("hands", "split_to"), ge=2, le=4))
_PEEK = Option("peek", "", "", False, bool, about("", "", also=("peeks", "dealer_peeks")))
_KEYS = RULE_KEYS | {"max_hands": _HANDS, "peek": _PEEK}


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


def as_rules(rules: RulesLike | None, base: Rules = PRESETS["classic"]) -> Rules:
    """`Rules`, from any of the ways in which a program may name them. Raises `OptionError`.

    A map may use the players' words. But it comes from JSON or a program, so a rule that is a
    number or a switch must be given as one: `{"decks": true}` is a mistake.
    """
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str):
        return make_rules(read_shorthand(rules), base)
    if rules is not None and not isinstance(rules, Mapping):
        raise TypeError(f"Rules are a Rules, a map or a string, and not {type(rules).__name__}.")
    exact: dict[str, Any] = {}
    for key, value in _few(rules or {}).items():
        option = RULE_KEYS.get(key)
        if option and (not isinstance(option.default, str) or value in option.values or not value):
            add_rules(exact, {key: option.check(value)})
        else:
            add_rules(exact, _read_rule(str(key), value))
    return make_rules(exact, base)


def read_rules(typed: Mapping[str, object]) -> dict[str, Any]:
    """Exact keys and values for `make_rules`, from those that a person typed."""
    exact: dict[str, Any] = {}
    for key, value in _few(typed).items():
        add_rules(exact, _read_rule(key, value))
    return exact


def read_shorthand(text: str) -> dict[str, Any]:
    """The same, from text that is all rules: `vegas 2D H17`, `decks = 2` or `DAS, peek=no`."""
    if len(text) > _MAX_WORDS_CHARS:
        raise OptionError(f"Rules in words may have at most {_MAX_WORDS_CHARS} characters.")
    text = unquoted(text).replace("＝", "=").removesuffix(".")
    if (apart := re.fullmatch(r"([^=:]+?)[: ]+([^= ]+)", text)) and option_named(apart[1], _KEYS):
        with suppress(OptionError):  # `decks: 2`, unless it is two rules, as `peek H17` is
            return _read_rule(apart[1], apart[2])
    key, equals, value = text.partition("=")
    if equals and "=" not in value and is_rule(key):
        try:
            return _read_rule(key, value)
        except OptionError:
            if len(list(terms(value))) < 2:  # or else more rules may follow the value
                raise
    pair = re.compile(r"([\w-]+) ?= ?([^\s,;]+(?:, ?\d+\b(?![:/]))*)")
    exact: dict[str, Any] = {}
    for key, value in pair.findall(text):
        add_rules(exact, _read_rule(key, value))
    add_rules(exact, _read_words(pair.sub(" ", text)))
    return exact


def is_rule(key: str) -> bool:
    """Whether `key` names a rule, by its own key, another name or shorthand."""
    if len(key) > _MAX_WORDS_CHARS:
        return False
    words = [term.values or fold(term.text) in PRESETS for term in terms(key)]
    return fold(key) == "rules" or bool(option_named(key, _KEYS)) or bool(words and all(words))


def _few(rules: Mapping[str, object]) -> Mapping[str, object]:
    if len(rules) > _MAX_KEYS:
        raise OptionError(f"Rules may have at most {_MAX_KEYS} keys.")
    return rules


def _read_words(text: str) -> dict[str, Any]:
    """Shorthand, presets, and switches by their bare names: `insurance`, `no-insurance`."""
    if switch := _named_switch(text):
        return switch
    exact: dict[str, Any] = {}
    for term in terms(text):
        preset = {"preset": fold(term.text)} if fold(term.text) in PRESETS else {}
        values = term.values or preset or _named_switch(term.text)
        if not values:
            hint = "" if option_named(term.text, _KEYS) else nearest(term.text, _KEYS | PRESETS)
            raise OptionError(
                f"Write a rule as KEY=VALUE, such as decks=2, or in shorthand, such as H17, "
                f"and not as {term.text!r:.60}.{hint}"
            )
        add_rules(exact, {key: RULE_KEYS[key].check(value) for key, value in values.items()})
    return exact


def _named_switch(text: str) -> dict[str, Any]:
    name = fold(text).removeprefix("no_")
    option = option_named(name, OPTIONS)
    if option and option.type is bool and bare(name) == bare(option.key):
        return {option.key: name == fold(text)}
    return {}


def _read_rule(key: str, value: object) -> dict[str, Any]:
    """One key and its value. A few keys stand for more than one rule."""
    if fold(key) == "rules":
        if isinstance(value, Mapping):
            if "rules" in map(fold, value):
                raise OptionError("rules cannot stand inside rules.")
            return read_rules(value)
        return read_shorthand(" ".join(map(str, value if isinstance(value, list) else [value])))
    if not option_named(key, _KEYS) and is_rule(key):
        return _switched(key, value)
    option = find_option(key, _KEYS, "rule")
    if option is _HANDS:
        return {"resplits": option.read(value) - 2}
    if option is _PEEK:
        if (card := bare(str(value)).removesuffix("s")) in ("ace", "ten"):
            return {"peek_on_ace": card == "ace", "peek_on_ten": card == "ten"}
        return dict.fromkeys(("peek_on_ace", "peek_on_ten"), option.read(value))
    try:
        return {option.key: option.read(usual_spelling(option.key, value))}
    except OptionError:
        # The value may be shorthand: surrender=LS, or preset="vegas H17".
        if isinstance(value, str) and value.strip() and is_rule(value):
            with suppress(OptionError):
                named = _read_words(value)
                if option is _PRESET or named.keys() == {option.key}:
                    return named
        raise


def _switched(shorthand: str, value: object) -> dict[str, Any]:
    """`H17 = true`, or `DAS = no`."""
    named = _read_words(shorthand)
    on = read_switch(value)
    if on is None:
        raise OptionError(f"{shorthand} cannot be {value!r:.60}: it takes true or false.")
    if on:
        return named
    if len(named) == 1 and (off := opposite(named)):
        return off
    raise OptionError(f"{shorthand} cannot be turned off. Set {' and '.join(named)} instead.")


def changes(rules: Rules) -> dict[str, Any]:
    """The options in which `rules` differ from Classic."""
    values = msgspec.structs.asdict(rules)
    return {key: value for key, value in values.items() if value != OPTIONS[key].default}


def preset_name(rules: Rules) -> str | None:
    return next((name for name, preset in PRESETS.items() if preset == rules), None)
