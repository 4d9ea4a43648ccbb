"""Rules as people and programs name them, turned into the exact keys and values of `Rules`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from holecard_common.typed.options import (
    bare,
    find_option,
    option_named,
    read_switch,
    read_value,
    unquoted,
)
from holecard_common.typed.shorthand import add_rules, opposite, terms, usual_spelling
from holecard_protocol.options import Option, OptionError, about, fold, nearest
from holecard_protocol.rules import OPTIONS, PRESETS, RULE_KEYS, Rules, make_rules
from holecard_protocol.wire import unboxed

RulesLike = Rules | Mapping[str, object] | str
"""Rules, a map such as `{"preset": "vegas", "decks": 2}`, or words such as `"vegas 2D H17"`."""

_MAX_WORDS_CHARS = 500
_MAX_KEYS = 100
_HANDS = Option("max_hands", "", "", 2, int, about("", "", also=("hands", "split_to"), ge=2, le=4))
_PEEK = Option("peek", "", "", False, bool, about("", "", also=("peeks", "dealer_peeks")))
_KEYS = RULE_KEYS | {"max_hands": _HANDS, "peek": _PEEK}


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
        value = unboxed(value)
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
            if len(terms(value)) < 2:  # or else more rules may follow the value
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
    words = [term.values or term.fault or fold(term.text) in PRESETS for term in terms(key)]
    return fold(key) == "rules" or bool(option_named(key, _KEYS)) or bool(words and all(words))


def _few(rules: Mapping[str, object]) -> Mapping[str, object]:
    if len(rules) > _MAX_KEYS:
        raise OptionError(f"Rules may have at most {_MAX_KEYS} keys.")
    return rules


def _read_words(text: str) -> dict[str, Any]:
    """Shorthand, presets, and switches by their bare names: `insurance`, `no-insurance`."""
    words = terms(text)
    if len(words) > 1 and (switch := _named_switch(text)):
        return switch
    exact: dict[str, Any] = {}
    for term in words:
        if term.fault:
            raise OptionError(term.fault)
        preset = {"preset": fold(term.text)} if fold(term.text) in PRESETS else {}
        values = term.values or preset or _named_switch(term.text)
        if not values:
            hint = "" if option_named(term.text, _KEYS) else nearest(term.text, _KEYS | PRESETS)
            raise OptionError(
                f"Write a rule as KEY=VALUE, such as decks=2, or in shorthand, such as H17, "
                f"and not as {term.text!r:.60}.{hint}"
            )
        add_rules(exact, values)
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
    if value == key:  # a line of a file that stands alone
        return read_shorthand(key)
    if not option_named(key, _KEYS) and is_rule(key):
        return _switched(key, value)
    option = find_option(key, _KEYS, "rule")
    if option is _HANDS:
        return {"resplits": read_value(option, value) - 2}
    if option is _PEEK:
        if (card := bare(str(value)).removesuffix("s")) in ("ace", "ten"):
            return {"peek_on_ace": card == "ace", "peek_on_ten": card == "ten"}
        return dict.fromkeys(("peek_on_ace", "peek_on_ten"), read_value(option, value))
    try:
        return {option.key: read_value(option, usual_spelling(option.key, value))}
    except OptionError:
        # The value may be shorthand: surrender=LS, or preset="vegas H17".
        if isinstance(value, str) and value.strip() and is_rule(value):
            with suppress(OptionError):
                named = _read_words(value)
                if option.key == "preset" or named.keys() == {option.key}:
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
