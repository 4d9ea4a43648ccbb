"""Index plays: the moves that turn on the count, and the lists in which people keep them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from holecard_client.counting.counts import RANK_NAMES, checked_count, plain, signed
from holecard_protocol.options import OptionError

MOVES = ("surrender", "split", "double", "stand")
"""An index is for one of these. A hand that wants none of them hits."""

_TOTALS = {"hard": range(4, 21), "soft": range(12, 21)}
_CARD = r"(?:10|1|[2-9tjqka]|ace|ten)"
_AT = (
    r"(?:(?:at|if|when|tc|rc|>=|≥|@) ?)*(?P<at>[-+]? ?\d{1,9})(?:\.0+)?"
    r"(?: ?\+| (?:or|and) (?:more|higher|above|up))?"
)
_INSURANCE = re.compile(rf"(?:take )?ins(?:urance|ure)? {_AT}")
_PLAY = re.compile(
    rf"(?:(?P<kind>hard|soft|pair(?: of)?|[hsp]) ?)?(?P<hand>\w\w?|ace|ten|{_CARD}[ -]?{_CARD})s?"
    rf"(?: ?(?:vs?|versus|against)\.? ?| )(?P<up>{_CARD}|11) "
    rf"(?:(?P<move>[a-z]+)(?: down)? )?{_AT}(?(move)| (?P<move_last>[a-z]+)(?: down)?)"
)
_SHORT_MOVES = {
    **dict.fromkeys(("r", "u", "sur", "surr"), "surrender"),
    **dict.fromkeys(("p", "sp"), "split"),
    **dict.fromkeys(("d", "dbl"), "double"),
    "s": "stand",
    "h": "hit",
}
_LIKE_AN_INDEX = re.compile(
    rf"\b{_CARD} ({'|'.join(MOVES)}|hit)\b|\w vs? {_CARD}\b|^(hard|soft|pair) (\d|{_CARD}\b)"
    rf"|\b{_CARD}+ ?vs?\.? ?{_CARD}\b|^insur\w*( \S+){{0,2}}$|^(take )?ins.* \W*\d\W*$"
    rf"|^\w\w? {_CARD} |\s[-+]\d+$"
)
_COLUMNS = ("hand|player", "up|dealer", "move|play$|action", "at$|index|count|true count|tc$")
_KINDS = {"h": "hard", "s": "soft", "p": "pair"}
_EXAMPLE = 'such as "hard 16 v T stand 0", "pair T v 5 split +5" or "insurance +3"'


class Index(NamedTuple):
    """The move is wanted exactly when the count is `at` or more, whatever the chart says."""

    row: tuple[str, int]
    """`hard` or `soft` and a total, or `pair` and a value. An Ace is 1."""
    up: int
    move: str
    at: int

    @property
    def hand(self) -> str:
        kind, number = self.row
        return f"{kind} {RANK_NAMES[number - 1] if kind == 'pair' else number}"

    @property
    def up_card(self) -> str:
        return RANK_NAMES[self.up - 1]

    @property
    def play(self) -> tuple[tuple[str, int], int, str]:
        """The hand, the up card and the move, without the count."""
        return self.row, self.up, self.move

    def __str__(self) -> str:
        return f"{self.hand} v {self.up_card} {self.move} {signed(self.at)}"


class IndexList(NamedTuple):
    insurance_at: int | None = None
    """Insurance, or even money, is taken at this count or more. None is never."""
    plays: tuple[Index, ...] = ()

    def insures(self, count: int) -> bool:
        return self.insurance_at is not None and count >= self.insurance_at

    def overrides(self, count: int) -> dict[tuple[tuple[str, int], int, str], bool]:
        """What the list wants at this count, as `chart_move` takes it."""
        return {index.play: count >= index.at for index in self.plays}

    def __str__(self) -> str:
        """What `read_indices` reads."""
        insurance = [] if self.insurance_at is None else [f"insurance {signed(self.insurance_at)}"]
        return "\n".join([*insurance, *map(str, self.plays)])


def read_indices(text: str) -> IndexList:
    """A list with an index on each line, perhaps under a title. Raises `OptionError`."""
    found: dict[object, tuple[int, Index | int]] = {}
    for number, words, is_row in _lines(text):
        try:
            index = _read_line(words, may_be_title=not found and not is_row)
        except OptionError as error:
            raise OptionError(f"Line {number}: {error}") from None
        if index is not None:
            play = index.play if isinstance(index, Index) else "insurance"
            before, same = found.setdefault(play, (number, index))
            if same != index:
                raise OptionError(f"Lines {before} and {number} give one play two indices.")
    if not found:
        raise OptionError(f"It holds no index. Write one on each line, {_EXAMPLE}.")
    listed = [index for _, index in found.values()]
    insurance_at = next((at for at in listed if isinstance(at, int)), None)
    return IndexList(insurance_at, tuple(each for each in listed if isinstance(each, Index)))


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line's number, its plain words, and whether a spreadsheet's header has come.

    Under a header, only the named columns are taken.
    """
    places: list[int] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = plain(re.sub(r"['`*•\ufeff\u200b\x1a]", " ", line.split("#")[0]))
        line = re.sub(r"^(-|\d+[.)]) ", "", line)  # a bullet, or a place in the list
        cells = [cell.strip(' "') for cell in re.split(r'[,;\t|](?!\w+")', line)]
        named = [place for name in _COLUMNS for place, c in enumerate(cells) if re.match(name, c)]
        if len(named) == len(_COLUMNS):
            places = named
        elif places and len(cells) > max(places):
            line = " ".join(cells[place] for place in places)
        words = (word.rstrip(".") for word in re.findall(r'[^\s,;:|"()]+', line))
        yield number, " ".join(words), bool(places)


def _read_line(words: str, *, may_be_title: bool) -> Index | int | None:
    """A play, the count at which to insure, or None for a line that says nothing."""
    if insurance := _INSURANCE.fullmatch(words):
        return _read_at(insurance["at"])
    if play := _PLAY.fullmatch(words):
        return _read_play(play)
    is_heading = may_be_title or words == "fab 4" or not re.search(r"\d", words)
    if _LIKE_AN_INDEX.search(words) or not is_heading:
        raise OptionError(f"{words!r:.50} is not an index, {_EXAMPLE}.")
    return None


def _read_play(play: re.Match[str]) -> Index:
    word = play["move"] or play["move_last"]
    move = _SHORT_MOVES.get(word, word)
    if move == "hit":
        raise OptionError(
            "An index for a hit may mean at that count or below it. "
            'Give the lowest count at which to stand or double: "hard 13 v 2 stand -1".'
        )
    if move not in MOVES:
        raise OptionError(f"{move!r:.20} is not one of the moves: {', '.join(MOVES)}.")
    row = _read_row(_KINDS.get((play["kind"] or " ")[0]), play["hand"], move)
    return Index(row, _value(play["up"]), move, _read_at(play["at"]))


def _read_row(kind: str | None, hand: str, move: str) -> tuple[str, int]:
    two = re.fullmatch(rf"({_CARD})[ -]?({_CARD})", hand)
    cards = sorted(map(_value, two.groups())) if two else []
    if kind == "pair" and move in ("double", "stand"):
        raise OptionError(f"A pair that is not split plays as its total, so give that to {move}.")
    if kind == "pair" or move == "split":
        if kind in (None, "pair") and re.fullmatch(_CARD, hand):
            return "pair", _value(hand)
        if kind in (None, "pair") and cards and cards[0] == cards[1] and hand != "11":
            return "pair", cards[0]
        raise OptionError('Only a pair splits. Name it by one of its cards: "pair 8".')
    if hand.isdecimal() and int(hand) in _TOTALS[kind or "hard"]:
        return kind or "hard", int(hand)
    if not kind and cards and cards[0] == cards[1] and move == "surrender":
        return "pair", cards[0]
    if kind != "hard" and hand.startswith("a") and cards and cards[1] < len(RANK_NAMES):
        return "soft", 11 + cards[1]
    raise OptionError(f"{hand!r} is no hand. Write hard 4 to 20, soft 12 to 20, or a pair.")


def _value(card: str) -> int:
    if card in ("a", "ace", "11"):
        return 1
    return int(card) if card.isdecimal() else 10


def _read_at(text: str) -> int:
    return checked_count(int(text.replace(" ", "")))


# Don Schlesinger's numbers, for Hi-Lo, several decks and a dealer who stands on soft 17.
_ILLUSTRIOUS_18 = """
    insurance +3
    hard 16 v T stand 0
    hard 15 v T stand +4
    pair T v 5 split +5
    pair T v 6 split +4
    hard 10 v T double +4
    hard 12 v 3 stand +2
    hard 12 v 2 stand +3
    hard 11 v A double +1
    hard 9 v 2 double +1
    hard 10 v A double +4
    hard 9 v 7 double +3
    hard 16 v 9 stand +5
    hard 13 v 2 stand -1
    hard 12 v 4 stand 0
    hard 12 v 5 stand -2
    hard 12 v 6 stand -1
    hard 13 v 3 stand -2
"""
_FAB_4 = """
    hard 14 v T surrender +3
    hard 15 v T surrender 0
    hard 15 v 9 surrender +2
    hard 15 v A surrender +1
"""
PUBLISHED = {
    "none": IndexList(),
    "i18": read_indices(_ILLUSTRIOUS_18),
    "i18+fab4": read_indices(_ILLUSTRIOUS_18 + _FAB_4),
}
LIST_NAMES = (*PUBLISHED, "auto")
"""What `index_finder.named_indices` takes."""


def list_named(text: str) -> str | None:
    """The one of `LIST_NAMES` that this spells, such as `I-18, Fab 4`."""
    name = re.sub(r"[\s-]", "", text[:60].lower()).replace("illustrious", "i")
    name = re.sub(r"[,&]|and", "+", name)
    return name if name in LIST_NAMES else None
