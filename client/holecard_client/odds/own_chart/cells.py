"""What the cells of a chart mean, in the ways that people write them."""

import re

from holecard_client.odds.by_chart import Chart
from holecard_client.odds.edge import ROWS, UP_CARDS, Row, row_of
from holecard_client.odds.shoe import ACE, TEN, value_name
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules

Written = dict[tuple[Row, int], str]
"""By row and up card: a cell as it was written, in lower case."""

CELL = re.compile(
    r"""(?P<surrender>surrender|sur|s[ru]|[ru])? /?
    (?: (?P<split>split|sp|p|y(?:es)?) /? (?P<unsplit>[hsdn])? | (?P<no>no?)
      | (?P<double>double|d[bd]l?|d)? /? (?P<last>hit|h|stand|st?)? ) (?<=[a-z])""",
    re.VERBOSE,
)

# No chart does anything else with these, so many leave them out.
_GOES_WITHOUT_SAYING = {
    **{("hard", total): "h" for total in range(4, 9)},
    **{("hard", total): "s" for total in range(18, 22)},
    ("soft", 12): "h",
    ("soft", 20): "s",
    ("soft", 21): "s",
    ("pair", 5): "n",
    ("pair", TEN): "n",
}


def spell_out(written: Written, rules: Rules) -> Chart:
    """The chart in the letters of `holecard odds`. Raises `OptionError`."""
    reader = _Cells(written, rules)
    chart = {
        kind: {
            value_name(number): " ".join(reader.letters((kind, number), up) for up in UP_CARDS)
            for number in numbers
        }
        for kind, numbers in ROWS.items()
    }
    for kind, total in (("hard", 4), ("soft", 12)):  # these hit, unless the chart says otherwise
        if set(cells := [reader.letters((kind, total), up) for up in UP_CARDS]) != {"H"}:
            chart[kind] = {str(total): " ".join(cells)} | chart[kind]
    return chart


class _Cells:
    def __init__(self, written: Written, rules: Rules) -> None:
        self.written = written
        self.rules = rules
        pairs = [CELL.fullmatch(cell) for (row, _), cell in written.items() if row[0] == "pair"]
        splits = [cell for cell in pairs if cell and cell["split"]]
        self.splits = bool(splits)
        self.has_plain_split = any(not cell["unsplit"] for cell in splits)
        # Aces are split whatever the rules, so only our own charts write Ph for them.
        self.is_ours = written.get((("pair", ACE), 6)) == "ph"

    def letters(self, row: Row, up: int) -> str:
        text = self.written.get((row, up), _GOES_WITHOUT_SAYING.get(row))
        name = f"{row[0]} {value_name(row[1])}"
        if text is None:
            raise OptionError(f"It has no row for {name}.")
        try:
            cell = CELL.fullmatch(text or "n" * (row[0] == "pair"))
            if not cell:
                raise OptionError("is not a move. Write H, S, Dh, Ds, P, Rh, Rs or Rp.")
            letters = self._pair(cell, row, up) if row[0] == "pair" else self._total(cell, row)
        except OptionError as error:
            place = f"Row {name}, column {value_name(up)}"
            shown = f"{text.capitalize()!r:.20}" if text else "an empty cell"
            raise OptionError(f"{place}: {shown} {error}") from None
        return ("u" * bool(cell["surrender"]) + letters).capitalize()

    def _total(self, cell: re.Match[str], row: Row) -> str:
        if cell["split"] or cell["no"]:
            raise OptionError("is for a pair. Write H, S, Dh, Ds, Rh or Rs.")
        # With nothing to fall back on, a double stands on 18 or more, and a surrender on 17.
        stands = row[1] >= (17 if row[0] == "hard" and not cell["double"] else 18)
        return "d" * bool(cell["double"]) + (cell["last"] or ("s" if stands else "h"))[0]

    def _pair(self, cell: re.Match[str], row: Row, up: int) -> str:
        as_total = self.letters(row_of([row[1]] * 2, as_pair=False), up).lower()
        if cell["split"] and self._does_split(cell):
            return "p" + as_total[-1]
        if cell[0] == cell["surrender"] and self.rules.surrender == "none":
            raise OptionError("may mean split or hit, with no surrender. Write Rp or Rh.")
        if cell[0] == "s" and row[1] == ACE and not self.splits:
            raise OptionError("may mean split or stand. Write P to split, or N not to.")
        return as_total.lstrip("u") if cell["surrender"] else as_total

    def _does_split(self, cell: re.Match[str]) -> bool:
        """We write Ph for "split, or else hit". Others mean "split if you may double after"."""
        if self.rules.double_after_split or not cell["unsplit"]:
            return True
        if cell["unsplit"] == "n":
            return False
        if self.is_ours == self.has_plain_split:
            raise OptionError(
                "may mean split, or split only if you may double after, which these rules "
                "do not allow. Write P or N."
            )
        return self.is_ours
