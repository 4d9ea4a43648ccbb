"""The house rules as blackjack players write them: `6D H17 DAS LS 6:5`.

This module only translates into the keys and values of `Rules`, which checks them.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from holecard_common.numerals import NumeralError, read_number
from holecard_common.typed_options import bare, unquoted
from holecard_protocol.options import OptionError

_Values = dict[str, Any]
_COUNTS = {"single": 1, "one": 1, "double": 2, "two": 2, "four": 4, "six": 6, "eight": 8}
_COUNT = "|".join(_COUNTS)


def _peeks(on: bool) -> _Values:
    return {"peek_on_ace": on, "peek_on_ten": on}


# A space in a pattern stands for a space, a hyphen, an underscore or nothing.
_TERMS: dict[str, _Values | Callable[[str], _Values]] = {
    "h 17|(?:dealer )?hits? (?:on )?soft 17": {"dealer_hits_soft_17": True},
    "s 17|(?:dealer )?stands? (?:on )?(?:soft|all) 17s?": {"dealer_hits_soft_17": False},
    "da?s|double after split": {"double_after_split": True},
    "ndas": {"double_after_split": False},
    "lsr?|late surrender": {"surrender": "late"},
    "esr?|early surrender": {"surrender": "early"},
    "nsr?|no surrender": {"surrender": "none"},
    "rsa|resplit aces": {"resplit_aces": True},
    "nrsa": {"resplit_aces": False},
    "hsa dsa|dsa hsa|dsa": {"split_aces": "hit_or_double"},
    "hsa|hit split aces": {"split_aces": "hit_only"},
    "(?:n|no )hsa": {"split_aces": "one_card"},
    "da2|doa|double (?:on )?any(?: two| 2)?": {"double_on": "any"},
    "d9(?:-11)?|double (?:on )?9-11": {"double_on": "9-11"},
    "d10(?:-11)?|double (?:on )?10-11": {"double_on": "10-11"},
    "peek": _peeks(True),
    "e?nhc|no hole card": _peeks(False),
    "csm": {"penetration": 0},
    "sd": {"decks": 1},
    "dd": {"decks": 2},
    f"([0-9]{{1,2}})d|([0-9]{{1,2}}|{_COUNT}) decks?": lambda n: {
        "decks": _COUNTS.get(n) or int(n)
    },
    "sp([2-4])": lambda hands: {"resplits": int(hands) - 2},
    "spl([1-3])": lambda splits: {"resplits": int(splits) - 1},
    "nrsp?|no resplits?": {"resplits": 0},
    "rsa([34])": lambda hands: {"resplit_aces": True, "resplits": int(hands) - 2},
    "([0-9]{1,2})%(?: pen(?:etration)?)?": lambda percent: {"penetration": int(percent)},
    "even money": {"even_money": True},
    "no insurance": {"insurance": False},
    "([0-9]) card charlie": lambda cards: {"charlie": int(cards)},
    "(?:bj |(?:bj |blackjack )?pays )?([1-9](?::| to )[1-9]|6[/-]5|3[/-]2|1/1)": lambda odds: {
        "blackjack_pays": f"{odds[0]}:{odds[-1]}"
    },
}
_GAP = "[ _-]?"
_PATTERNS = [
    (re.compile(rf"(?:{pattern.replace(' ', _GAP)})(?![^\s,;/|+)\]])", re.IGNORECASE), meaning)
    for pattern, meaning in _TERMS.items()
]
_DENIAL_BEFORE = re.compile(r"(?:without|no[nt]?)[ _-]|no(?=das|rsa|ls|peek|[hs]17)", re.IGNORECASE)
_DENIAL_AFTER = re.compile(r" (?:off|no)(?= ?(?:[,;/|+)\]]|$))", re.IGNORECASE)
_WORD = re.compile(r"[^\s,;/|+()\[\]]+")

# Other words for a rule's values, as `bare` spells them.
_SYNONYMS: dict[str, Mapping[str, object]] = {
    "decks": _COUNTS,
    "dealer_hits_soft_17": {"hit": True, "hits": True, "stand": False, "stands": False},
    "blackjack_pays": {"even": "1:1", "evens": "1:1", "evenmoney": "1:1"},
    "double_on": {
        **dict.fromkeys(("all", "anytwo", "any2", "anytwocards", "any2cards"), "any"),
        **dict.fromkeys(("91011", "910or11", "910and11"), "9-11"),
        **dict.fromkeys(("1011", "10or11", "10and11"), "10-11"),
    },
    "split_aces": {"1card": "one_card", "one": "one_card", "hit": "hit_only"},
    "preset": {"lasvegas": "vegas", "euro": "european", "spanish21": "spanish"},
}

# In a table's name, these can be nothing but rules...
_SURE = re.compile(
    r"[hs]17|(bj|blackjack)?(pays)?(6(:|to)5|3(:|to)2)|ndas|nrsa|nhsa|enhc|da2"
    r"|(no[nt]?|without)([hs]17|das|rsa|ls)|([hs]17|das|rsa|ls)(off|no)",
    re.IGNORECASE,
)
# ...and these are rules in capitals, or as its last word. Any other needs a second beside it.
_LIKELY = re.compile(r"DAS|RSA|LS")
_LIKELY_LAST = re.compile(r"das|rsa|ls|[1-8]d(ecks?)?|1:1|d9|d10|sp[2-4]", re.IGNORECASE)


class Term(NamedTuple):
    """A word or phrase of some text, and the rules that it names: none, if it is just a word."""

    text: str
    start: int
    values: _Values

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Split(NamedTuple):
    name: str
    rules: _Values  # for `make_rules`
    doubtful: list[str]  # words that stay in the name, though they could have been rules


def terms(text: str) -> Iterator[Term]:
    """The words of `text`, with those that make up one rule kept together."""
    plain = "".join(map(_narrow, text))
    at = 0
    while word := _WORD.search(plain, at):
        at, values = _rule_or_denial(plain, word.start()) or (word.end(), {})
        yield Term(text[word.start() : at], word.start(), values)


def opposite(values: _Values) -> _Values:
    """What turning these rules off means. Nothing, if it could mean several things: `no 6:5`."""
    if all(isinstance(value, bool) for value in values.values()):
        return {key: not value for key, value in values.items()}
    return {"surrender": "none"} if values.get("surrender") in ("late", "early") else {}


def _rule_or_denial(text: str, start: int) -> tuple[int, _Values] | None:
    """The end and the meaning of `LS`, `no LS` or `LS off`, if such a term is at `start`."""
    if rule := _rule(text, start):
        end, values = rule
        denial = _DENIAL_AFTER.match(text, end)
        return (denial.end(), opposite(values)) if denial else rule
    if (denial := _DENIAL_BEFORE.match(text, start)) and (rule := _rule(text, denial.end())):
        end, values = rule
        return end, opposite(values)
    return None


def _rule(text: str, start: int) -> tuple[int, _Values] | None:
    for pattern, meaning in _PATTERNS:
        if match := pattern.match(text, start):
            word = match[match.lastindex or 0].lower()
            return match.end(), meaning(word) if callable(meaning) else meaning
    return None


def usual_spelling(key: str, value: object) -> object:
    """A rule's value as its option lists it: `1.5` is `3:2`. Any other comes back as it is."""
    word = ",".join(map(str, value)) if isinstance(value, list | tuple) else unquoted(value)
    if key == "double_on":
        word = re.sub(r"[,;&+.()\[\]]", " ", word)
    if key == "penetration" and word.endswith("%"):
        return word.removesuffix("%")
    with suppress(NumeralError):
        if key == "blackjack_pays":
            odds = {"1.5": "3:2", "1.2": "6:5", "1.0": "1:1"}
            return odds.get(str(float(read_number(word.removesuffix("x")))), value)
        if key == "penetration" and 0 < (share := read_number(word)) < 1:
            return float(share * 100)
    return _SYNONYMS.get(key, {}).get(bare(word), value)


def add_rules(rules: _Values, more: _Values) -> None:
    """Raises `OptionError` if the two disagree."""
    for key, value in more.items():
        if rules.setdefault(key, value) != value:
            raise OptionError(f"{key} is set twice.")


def split_shorthand(text: str) -> Split:
    """Parts a table's name from the shorthand that cannot be a part of it.

    `Fri vegas H17 6:5` is the name `Fri vegas` and two rules, while `Das Boot` and `3D Club` are
    names. Raises `OptionError` for rules that disagree.
    """
    rules: _Values = {}
    doubtful: list[str] = []
    kept: list[str] = []
    at = 0
    words = list(terms(text))
    for is_rules, group in itertools.groupby(words, _may_be_rule):
        run = list(group)
        if is_rules and _is_unmistakable(run, run[-1] is words[-1], text):
            for term in run:
                add_rules(rules, term.values)
            kept.append(text[at : run[0].start].rstrip(" ,;/|+([").removesuffix(" -"))
            at = run[-1].end + text.startswith((")", "]", ",", ";"), run[-1].end)
        elif is_rules:
            doubtful += [term.text for term in run]
    return Split(" ".join(" ".join([*kept, text[at:]]).split()), rules, doubtful)


def _may_be_rule(term: Term) -> bool:
    """A capitalised word, such as Das, is a name's."""
    return bool(term.values) and not (term.text.isalpha() and term.text.istitle())


def _is_unmistakable(run: list[Term], is_last: bool, text: str) -> bool:
    word = re.sub(_GAP, "", "".join(map(_narrow, run[0].text)))
    return bool(
        len(run) > 1
        or _SURE.fullmatch(word)
        or (_LIKELY.fullmatch(word) and not text.isupper())
        or (is_last and _LIKELY_LAST.fullmatch(word))
    )


def _narrow(char: str) -> str:
    """The plain form of a wide letter, an odd space or a dash. Places in the text stay the same."""
    plain = "-" if "‐" <= char <= "―" else unicodedata.normalize("NFKC", char).replace("∶", ":")
    return plain if len(plain) == 1 else char
