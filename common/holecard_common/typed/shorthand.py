"""The house rules as blackjack players write them: `6D H17 DAS LS 6:5`.

A term that is meant as a rule is never dropped or guessed at: it has its values, or a fault.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from holecard_common.typed.numerals import NumeralError, read_number
from holecard_common.typed.options import bare, unquoted
from holecard_protocol.options import OptionError
from holecard_protocol.rules import RULE_KEYS

_Values = dict[str, Any]
_Meaning = _Values | Callable[[str], _Values]
_COUNTS = {"single": 1, "one": 1, "double": 2, "two": 2, "four": 4, "six": 6, "eight": 8}
_COUNT = "|".join(_COUNTS)
_SOME = "some"  # a value that says too little, unless it is denied: `surrender`, `no surrender`


def _peeks(on: bool) -> _Values:
    return {"peek_on_ace": on, "peek_on_ten": on}


# A space in a pattern stands for a space, a hyphen, an underscore or nothing.
_TERMS: dict[str, _Meaning] = {
    "h 17|(?:dealer )?hits? (?:on )?soft 17": {"dealer_hits_soft_17": True},
    "s 17|(?:dealer )?stands? (?:on )?(?:soft|all) 17s?": {"dealer_hits_soft_17": False},
    "(?:dealer )?does n[o'’]t hit (?:on )?soft 17": {"dealer_hits_soft_17": False},
    "da?s|doubl(?:e|ing)(?: down)? after split(?:s|ting)?": {"double_after_split": True},
    "lsr?|late surrender": {"surrender": "late"},
    "esr?|early surrender": {"surrender": "early"},
    "nsr?|nes": {"surrender": "none"},
    "surr(?:ender)?": {"surrender": _SOME},
    "rsa|re split(?:ting)?(?: of)? aces": {"resplit_aces": True},
    "hsa dsa|dsa hsa|dsa": {"split_aces": "hit_or_double"},
    "hsa|hit(?:ting)? split aces": {"split_aces": "hit_only"},
    "da2|doa|double (?:on )?any(?: two| 2)?": {"double_on": "any"},
    "d9(?:-11)?|double (?:on )?9-11": {"double_on": "9-11"},
    "d10(?:-11)?|double (?:on )?10-11": {"double_on": "10-11"},
    "(?:dealer )?peek(?:s|ing)?": _peeks(True),
    "e?nhc|no hole card": _peeks(False),
    "csm": {"penetration": 0},
    "sd": {"decks": 1},
    "dd": {"decks": 2},
    f"([0-9]{{1,2}})d|([0-9]{{1,2}}|{_COUNT}) decks?": lambda n: {
        "decks": _COUNTS.get(n) or int(n)
    },
    "sp([2-4])": lambda hands: {"resplits": int(hands) - 2},
    "spl([1-3])": lambda splits: {"resplits": int(splits) - 1},
    "nrsp?": {"resplits": 0},
    "re split(?:s|ting)?": {"resplits": _SOME},
    "rsa([34])": lambda hands: {"resplit_aces": True, "resplits": int(hands) - 2},
    "([0-9]{1,2})%(?: pen(?:etration)?)?": lambda percent: {"penetration": int(percent)},
    "even money": {"even_money": True},
    "insurance": {"insurance": True},
    "spanish 21": {"preset": "spanish"},
    "([0-9]) card charlie": lambda cards: {"charlie": int(cards)},
    "(?:bj |(?:bj |blackjack )?pays )?([1-9](?::| to )[1-9]|6[/-]5|3[/-]2|1/1)": lambda odds: {
        "blackjack_pays": f"{odds[0]}:{odds[-1]}"
    },
    # Rules of other houses, which must not pass for a part of a table's name.
    "(?:[el]sr?|early surrender) (?:vs? )?(?:10|t|a|tens?|aces?)(?: only)?|obo|bb\\+1|obbo|rda|ddr"
    "|d[78](?:-11)?|da[3n]|spl?[5-9]|spl4|p22|push(?:es)? (?:on )?22|21\\+3|side bets?"
    "|double exposure|free bet|re doubl(?:e|ing)"
    "|no (?:split(?:s|ting)?|doubl(?:es?|ing))(?! (?:down )?after)|-(?:das|rsa|ls)": {},
}
_GAP = "[ _-]?"
_END = r"(?:[.:!]?(?![^\s,;/|+&()\]])|(?=[_:-](?:off|no)\b))"
_QUOTE_IT = "If it belongs to the name, put the name in quotes."
_WORD = re.compile(r"(?i:w/o(?:ut)?\b)|[^\s,;/|+()\[\]]+")
_OFFERED = "allowed|offered|permitted|available"
_NO = (
    r"no[nt]?|never|without|w/o(?:ut)?|wo|minus|sans|except|neither|can(?:no|['’])?t"
    r"|excl(?:\.|uding|udes?)?|disable|disallow|forbid|remove|lack(?:s|ing)"
)
_OFF = r"off|disallowed|disabled|forbidden|banned|prohibited|unavailable|false|n/a"
_DENIAL_BEFORE = re.compile(
    rf"(?:and |but |with )*(?:(?:{_NO}|nor|ohne|sin)[ _-]|no(?=das|rsa|ls|peek|[hs]17)"
    r"|(?:n-?|[!~¬])(?=das|rsa|hsa|dsa|ls|peek))",
    re.IGNORECASE,
)
_DENIAL_AFTER = re.compile(
    rf"[ _:(-]*(?:is |are )?(?:(?:no[nt]|never|(?:is|are)n['’]?t)[ _-](?:{_OFFERED})|{_OFF}"
    r"|(?:not?|none)(?=\.? ?(?:[,;/|+)\]]|$)))\b\.?",
    re.IGNORECASE,
)
_ASSENT_BEFORE = re.compile(r"(?:(?:and|but|with|w/|&) )+", re.IGNORECASE)
_ASSENT_AFTER = re.compile(
    rf"[ :(]+(?:is |are )?(?:{_OFFERED}|yes|on(?= ?(?:[,;/|+)\]]|$)))\b", re.IGNORECASE
)
_ANY_DENIAL = re.compile(rf"{_NO}|{_OFF}|nor|none|\w+n['’]t", re.IGNORECASE)
_JOINER = re.compile(r" ?[/+&] ?| and | n?or ", re.IGNORECASE)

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
    r"[hs]17|(bj|blackjack)?(pays)?(6(:|to)5|3(:|to)2)|enhc|da2|[el]s10", re.IGNORECASE
)
# ...and these are rules in capitals, or as its last word. Any other needs a second beside it.
_LIKELY = re.compile(r"DAS|RSA|LS")
_LIKELY_LAST = re.compile(r"das|rsa|ls|[1-8]d(ecks?)?|1:1|d9|d10|sp[2-4]", re.IGNORECASE)
_TIME_OR_DATE = re.compile(r"[\d:.]+(?:[ap]m|h|st|nd|rd|th)", re.IGNORECASE)
_NAME_OR_TIME = re.compile(r"[A-Z][^\WA-Z\d].*|\d.+|[-&–—\0]")


class Term(NamedTuple):
    """A word or phrase of some text. If it is just a word, it has no values and no fault."""

    text: str
    start: int
    values: _Values
    fault: str = ""  # why it cannot be used, though it is written as a rule
    is_denied: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Split(NamedTuple):
    name: str
    rules: _Values  # for `make_rules`
    doubtful: list[str]  # words that stay in the name, though they could have been rules
    unknown: list[str]  # words that stay in the name, and look like rules that we lack


def terms(text: str) -> list[Term]:
    """The words of `text`, with those that make up one rule kept together."""
    plain = "".join(map(_narrow, text))
    found: list[Term] = []
    at = 0
    while word := _WORD.search(plain, at):
        term = _term(plain, word.start()) or Term(word[0], word.start(), {})
        at = term.end
        found.append(term._replace(text=text[term.start : at]))
    return found


def opposite(values: _Values) -> _Values:
    """What turning these rules off means. Nothing, if it could mean several things: `no 6:5`."""
    if all(isinstance(value, bool) for value in values.values()):
        return {key: not value for key, value in values.items()}
    return next((off for on, off in _OPPOSITES if values == on), {})


_OPPOSITES: list[tuple[_Values, _Values]] = [
    *(({"surrender": kind}, {"surrender": "none"}) for kind in ("late", "early", _SOME)),
    ({"resplits": _SOME}, {"resplits": 0}),
    ({"split_aces": "hit_only"}, {"split_aces": "one_card"}),
    ({"preset": "spanish"}, {"spanish_21": False}),
]


def _term(text: str, start: int) -> Term | None:
    """The rule at `start`, with the words that deny it: `LS`, `no LS` or `LS not allowed`."""
    before = None
    rule = _rule(text, start)
    if not rule:
        before = _DENIAL_BEFORE.match(text, start)
        lead = before or _ASSENT_BEFORE.match(text, start)
        if not lead or not (rule := _rule(text, lead.end())):
            return None
    end, values = rule
    after = _DENIAL_AFTER.match(text, end)
    if tail := after or _ASSENT_AFTER.match(text, end):
        end = tail.end()
    words = text[start:end]
    is_unclear = bool(before and tail)  # in `DAS no RSA yes`, the no is for DAS
    is_denied = bool(before or after)
    # In `no DAS/RSA` and `DAS/RSA off`, the denial may be meant for both rules or for one.
    if (before or not after) and (joiner := _JOINER.match(text, end)):
        other_end, other = _rule(text, joiner.end()) or (end, {})
        is_shared = bool(before) != bool(_DENIAL_AFTER.match(text, other_end))
        if is_shared and _can_be_off(values) and _can_be_off(other):
            tail = _DENIAL_AFTER.match(text, other_end)
            words = text[start : tail.end() if tail else other_end]
            fault = f"{words!r:.60} may turn off one rule or both. Part the rules with commas, "
            return Term(words, start, {}, fault + "and put no before each that is off.", True)
    if not values:
        return Term(words, start, {}, f"{words!r:.60} is not a rule here.", is_denied)
    if is_denied and (is_unclear or not (values := opposite(values))):
        return Term(words, start, {}, f"{words!r:.60} does not say what the rule is to be.", True)
    try:
        values = {key: RULE_KEYS[key].check(value) for key, value in values.items()}
    except OptionError as error:
        fault = f"{words!r:.60} is not a rule here: {error}"
        if _SOME in values.values():
            (key,) = values
            fault = f"Write {key} as KEY=VALUE. It takes {RULE_KEYS[key].takes}."
        return Term(words, start, {}, fault)
    return Term(words, start, values, "", is_denied)


def _can_be_off(values: _Values) -> bool:
    """Whether it is something that a table offers. `H17` and `6:5` are choices instead."""
    is_choice = "dealer_hits_soft_17" in values or "preset" in values
    return bool(values and not is_choice and all(values.values()) and opposite(values))


@functools.cache  # off the way to the first hand
def _patterns() -> list[tuple[re.Pattern[str], _Meaning]]:
    return [
        (re.compile(rf"(?:{pattern.replace(' ', _GAP)}){_END}", re.IGNORECASE), meaning)
        for pattern, meaning in _TERMS.items()
    ]


def _rule(text: str, start: int) -> tuple[int, _Values] | None:
    """The end and the values of the longest rule at `start`. One that we lack has no values."""
    matches = [
        (m, meaning) for pattern, meaning in _patterns() if (m := pattern.match(text, start))
    ]
    if not matches:
        return None
    match, meaning = max(matches, key=lambda pair: pair[0].end())
    word = match[match.lastindex or 0].lower()
    return match.end(), meaning(word) if callable(meaning) else meaning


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


def split_shorthand(text: str, *, rules_at: int | None = None) -> Split:
    """Parts a table's name from the shorthand that cannot be a part of it.

    `Fri vegas H17 6:5` is the name `Fri vegas` and two rules, while `Das Boot` and `3D Club` are
    names. `rules_at` is where the line named a rule in another way, if it did. Raises
    `OptionError` for rules that disagree or cannot be used.
    """
    beside_rules = rules_at is not None
    taken: list[Term] = []
    kept: list[str] = []
    at = 0
    words = terms(text)
    for is_rules, group in itertools.groupby(words, _may_be_rule):
        run = list(group)
        is_last = run[-1] is words[-1]
        if is_rules and ((is_last and beside_rules) or _is_unmistakable(run, is_last, text)):
            taken += run
            kept.append(text[at : run[0].start].rstrip(" ,;/|+([").removesuffix(" -"))
            at = run[-1].end + text.startswith((")", "]", ",", ";"), run[-1].end)
    rules: _Values = {}
    for term in taken:
        if term.fault:
            raise OptionError(f"{term.fault} {_QUOTE_IT}")
        add_rules(rules, term.values)
    starts = {term.start for term in taken}
    left = [term for term in words if term.start not in starts]
    # A name may follow the rules. But once it has been given, what follows is meant as a rule.
    first = min(taken[0].start if taken else len(text), len(text) if rules_at is None else rules_at)
    has_name = bool(words) and words[0].start < first
    has_rules = beside_rules or bool(taken)
    _check_no_denial(words, taken, first if has_name else len(text))
    return Split(
        " ".join(" ".join([*kept, text[at:]]).split()),
        rules,
        [term.text for term in left if term.values and _may_be_rule(term)],
        [
            t.text
            for t in left
            if _seems_a_rule(t, has_name and t.start > first, has_rules, t is words[0])
        ],
    )


def _check_no_denial(words: list[Term], taken: list[Term], name_end: int) -> None:
    """`LS is not possible` must not turn LS on. But `No Limit LS` is a name and a rule.

    No list holds every way to say no. So once the name has ended, any word next to such a rule
    is in doubt, unless it has a name's capital: `kein DAS`, `DAS 0`.
    """
    turned_on = [term for term in taken if not term.is_denied and _can_be_off(term.values)]
    for place, word in enumerate(words if turned_on else ()):
        if word in taken:
            continue
        is_a_names = word.text.istitle() and word.start < turned_on[0].start
        is_denial = _ANY_DENIAL.fullmatch(word.text.rstrip(".:!")) and not is_a_names
        is_next = any(each in turned_on for each in words[max(place - 1, 0) : place + 2])
        is_stray = word.start > name_end and not _NAME_OR_TIME.fullmatch(word.text)
        if is_denial or (is_next and is_stray):
            rule = min(turned_on, key=lambda rule: abs(rule.start - word.start)).text
            raise OptionError(
                f"It is not clear whether {word.text!r} turns {rule} off. If it does, write "
                f"no {rule}. {_QUOTE_IT}"
            )


def _may_be_rule(term: Term) -> bool:
    """A capitalised word, such as Das, is a name's."""
    return bool(term.values or term.fault) and not (term.text.isalpha() and term.text.istitle())


def _is_unmistakable(run: list[Term], is_last: bool, text: str) -> bool:
    word = re.sub(r"[ _-]|[.:!]$", "", "".join(map(_narrow, run[0].text)))
    is_a_title = run[0].text.istitle() and not re.search(r"(?i)[hs]-?17", word)  # No Surrender
    return bool(
        len(run) > 1
        or (run[0].is_denied and not is_a_title)
        or _SURE.fullmatch(word)
        or (_LIKELY.fullmatch(word) and not text.isupper())
        or (is_last and _LIKELY_LAST.fullmatch(word))
    )


def _seems_a_rule(term: Term, is_after_rules: bool, has_rules: bool, is_first: bool) -> bool:
    """Whether a word that sets nothing may have been meant to."""
    word = term.text
    if term.values or term.fault:
        return bool(term.fault) and _may_be_rule(term)
    if is_first or not any(map(str.isalpha, word)) or _TIME_OR_DATE.fullmatch(word):
        return False
    is_code = word.isascii() and len(word) <= 6
    if is_code and any(map(str.isdecimal, word)):
        return True
    return (is_code and has_rules and word.isupper()) or (is_after_rules and word.islower())


def _narrow(char: str) -> str:
    """The plain form of a wide letter, an odd space or a dash. Places in the text stay the same."""
    plain = "-" if "‐" <= char <= "―" else unicodedata.normalize("NFKC", char).replace("∶", ":")
    return plain if len(plain) == 1 else char
