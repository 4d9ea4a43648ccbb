"""A whole table on one line, as `/create` takes it: `Friday Night mode=free H17 6:5`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from holecard_common.typed.options import QUOTES, find_option, option_named, read_value, unquoted
from holecard_common.typed.rule_names import is_rule, read_rules
from holecard_common.typed.shorthand import add_rules, split_shorthand, terms
from holecard_common.typed.starts import TIME_WORD
from holecard_common.typed.table_options import TABLE_OPTIONS
from holecard_protocol.options import Option, fold
from holecard_protocol.rules import PRESETS, RULE_KEYS
from holecard_protocol.text import clean

_KEYS = TABLE_OPTIONS | RULE_KEYS
_END = r"(?![^\s,;])"
_QUOTED = rf"[{QUOTES}].+?[{QUOTES}]{_END}"
_SPACED_KEYS = "|".join(key.replace("_", " ") for key in [*_KEYS, "max_hands"] if "_" in key)
# A value ends at a space, but for these: 1 000, 9, 10, 11, 3 to 2, 2 million, 1m 30s, free play.
_GOES_ON = (
    r"\d{3}(?:[.,]\d+)?[k$€£]?|(?<=[,$€£] )\d+|to \d+|[$€£%]|k|thousand|grand|million|credits|chips"
    r"|(?<=\d )(?:s|m|h|secs?|seconds?|mins?|minutes?|hours?)|(?<=free )play|(?<=spanish )21"
    r"|(?:(?<=m )|(?<=min )|(?<=minute ))(?:and )?\d+ ?(?:s|secs?|seconds?)|[千万천만]"
)
_PAIR = re.compile(
    rf"(?<![\w-])-*(?P<key>(?P<start>starts?)|{_SPACED_KEYS}|[\w-]+) ?[=＝] ?"
    rf"(?P<value>{_QUOTED}|\S+(?: (?(start){TIME_WORD}|(?:{_GOES_ON})){_END}(?! ?=),?)*)",
    re.IGNORECASE,
)
# `6 hands` or `decks: 2`, at every word, since only some words are keys.
_LOOSE_PAIR = re.compile(
    r"\b(?=(?P<phrase>(?P<count>\d+) (?P<counted>hands|bots|chips|seats)\b"
    rf"|(?P<key>{_SPACED_KEYS}|\w+)(?:: ?| )(?P<value>\d\S*)))",
    re.IGNORECASE,
)
_QUOTED_NAME = re.compile(rf"(?<!\S){_QUOTED}")


class TableLine(NamedTuple):
    options: dict[str, Any]  # with the name if it has one
    rules: dict[str, Any]  # with `preset` if it names one
    advice: str  # on words that stay in the name, though they could have been meant as options


def read_table_line(
    text: str, own: Mapping[str, Option] = TABLE_OPTIONS, command: str = "create"
) -> TableLine:
    """`own` has the options that `command` takes besides the rules. Raises `OptionError`."""
    options: dict[str, Any] = {}
    rules: dict[str, Any] = {}
    text = clean(text)
    rules_at = None  # in what is left for the name
    for pair in _PAIR.finditer(text):
        key, value = pair["key"], pair["value"].rstrip(",;")
        if is_rule(key) and not option_named(key, own):
            add_rules(rules, read_rules({key: value}))
            if rules_at is None:
                rules_at = len(_QUOTED_NAME.sub("\0", _PAIR.sub(" ", text[: pair.start()])))
        else:
            option = find_option(key, {**own, **RULE_KEYS}, "option")
            add_rules(options, {option.key: read_value(option, unquoted(value))})
    rest = _PAIR.sub(" ", text)
    quoted = [words[1:-1] for words in _QUOTED_NAME.findall(rest)]  # a name, whatever it holds
    words, shorthand, doubtful, unknown = split_shorthand(
        _QUOTED_NAME.sub("\0", rest), rules_at=rules_at
    )
    add_rules(rules, shorthand)
    name = clean(re.sub("\0", lambda _: quoted.pop(0), words)).strip(",; ")
    if name:
        add_rules(options, {"name": name})
    advice = _advice(words, doubtful, options | rules, own, command)
    if lacking := [word for word in unknown if word not in advice]:
        advice = f"{' '.join(lacking)} is not a rule here, so it is a part of the name. {advice}"
    return TableLine(options, rules, advice.strip())


def _advice(
    name: str, doubtful: list[str], given: dict[str, Any], own: Mapping[str, Option], command: str
) -> str:
    meanings = {word: terms(word)[0].values for word in doubtful}
    for word in re.findall(r"\w+", name):
        if fold(word) in PRESETS and {"preset": fold(word)} not in meanings.values():
            meanings[word] = {"preset": fold(word)}
        elif fold(word) == "free" and "mode" in own:
            meanings[word] = {"mode": "free"}
    used_to = 0  # from the left, so that `6 hands 3 bots` is not also read as `hands 3`
    for pair in _LOOSE_PAIR.finditer(name):
        option = option_named(pair["key"] or pair["counted"], {**own, **RULE_KEYS})
        if option and pair.start() >= used_to:
            meanings[pair["phrase"]] = {option.key: pair["value"] or pair["count"]}
            used_to = pair.end("phrase")
    unset = {word: values for word, values in meanings.items() if not values.keys() & given.keys()}
    pairs = [f"{key}={value}".lower() for values in unset.values() for key, value in values.items()]
    if not pairs:
        return ""
    thing = "table" if command == "create" else command
    return (
        f"The {thing}'s name has {' and '.join(unset)} in it, which set nothing. "
        f"To play that way, add {' '.join(pairs)} to /{command}."
    )
